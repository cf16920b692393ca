#include "cli/operations/targets.h"

#include "cli/operations/selector_text.h"
#include "lib/base/text.h"

int targets_parse(Targets *targets, Cli *cli, Error *error) {
    AUTO(string_list_clear) StringList selectors = command_line_values(&cli->line, "selector");
    bool has_names = cli->line.arguments.count > 0;
    if (has_names + (selectors.count > 0) + command_line_has(&cli->line, "all") != 1)
        return usage_error(error, "say which hosts in one way: by name, with --selector, or with --all");

    targets->selector = has_names ? NULL : NEW(LabelSelector);
    /* If the last one won, as with kubectl, more hosts would be hit than were meant. */
    FOR_EACH(selector, &selectors)
        if (selector_text_parse(*selector, targets->selector, error) < 0)
            return error_wrap(error, USAGE_ERRNO, "--selector");

    int r = cli_host_arguments(cli, error);
    if (r < 0)
        return r;
    FOR_EACH(name, &cli->line.arguments) {
        if (!host_name_is_valid(*name))
            return usage_error(error, "\"%s\" is not " HOST_NAME_RULE, *name);
        if (!string_list_contains(&targets->names, *name))
            string_list_add(&targets->names, *name);
    }
    return 0;
}

KubeScope targets_scope(const Targets *targets, const Cli *cli) {
    return (KubeScope){&host_kind, cli_namespace(cli), targets->names.count == 1 ? targets->names.items[0] : NULL};
}

static bool is_target(const Targets *targets, const Host *host) {
    if (targets->selector)
        return host->spec.user && label_selector_matches(targets->selector, &host->meta.labels);
    return string_list_contains(&targets->names, host->meta.name);
}

static bool was_found(const Targets *targets, const char *name) {
    FOR_EACH(host, &targets->hosts)
        if (streq(host->meta.name, name))
            return true;
    return false;
}

int targets_find(Targets *targets, const Cli *cli, Error *error) {
    const KubeScope scope = targets_scope(targets, cli);
    json_auto_t *objects = NULL;
    int r = kube_list(cli->client, &scope, &objects, error);
    if (r == -ENOENT)
        return cli_missing_kind(&host_kind, error);
    for (size_t i = 0; r >= 0 && i < json_array_size(objects); i++) {
        AUTO(host_clear) Host host = {0};
        r = schema_decode(&host_schema, json_array_get(objects, i), &host, error);
        if (r >= 0 && is_target(targets, &host))
            *LIST_APPEND(&targets->hosts) = TAKE(host);
    }
    if (r < 0)
        return r;

    FOR_EACH(name, &targets->names)
        if (!was_found(targets, *name))
            return error_set(error, ENOENT, "there is no host %s in the namespace %s", *name, scope.namespace);
    if (targets->hosts.count > 0)
        return 0;
    AUTO(free) char *labels = label_selector_format(targets->selector);
    return error_set(error, ENOENT, "the namespace %s has no approved host%s%s", scope.namespace,
                     labels[0] ? " that matches " : "", labels);
}

void targets_pin(Targets *targets) {
    if (!targets->selector)
        return;
    schema_free(&label_selector_schema, TAKE(targets->selector));
    FOR_EACH(host, &targets->hosts)
        string_list_add(&targets->names, host->meta.name);
}

void targets_clear(Targets *targets) {
    string_list_clear(&targets->names);
    schema_free(&label_selector_schema, TAKE(targets->selector));
    schema_clear_list(&host_schema, &targets->hosts);
}

#include <unistd.h>

#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/api/host.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define MAX_TRIES 10
#define KEY_POLL MILLISECONDS(100)

typedef struct Approval {
    Cli *cli;
    bool replace;
    json_t *approved;
    int status;
} Approval;

static bool has_waiting_key(const Host *host) {
    return host->enrollment && host->enrollment->user && !streq(host->enrollment->user, host->spec.user);
}

static int write_user(Cli *cli, const ObjectMeta *host, const char *user, Error *error) {
    json_auto_t *patch =
        json_pack("{s:{s:s}, s:{s:s}}", "metadata", "resourceVersion", host->resource_version, "spec", "user", user);
    const KubeRequest request = {KUBE_MERGE_PATCH, &host_kind, host->namespace, host->name, .body = patch};
    return kube_request(cli->client, &request, NULL, error);
}

/* A host's status changes by itself, which is no reason to give up; a change of either key is. */
static int set_user(Cli *cli, const Host *seen, Error *error) {
    const char *user = seen->enrollment->user;
    int r = write_user(cli, &seen->meta, user, error);
    for (int tries = 1; r == -EEXIST && tries < MAX_TRIES; tries++) {
        AUTO(host_clear) Host host = {0};
        r = cli_read(cli, &host_kind, seen->meta.name, &host, error);
        if (r < 0 || streq(host.spec.user, user))
            return r;
        if (!has_waiting_key(&host) || !streq(host.enrollment->user, user) || !streq(host.spec.user, seen->spec.user))
            return error_set(error, ESTALE, "its keys have changed meanwhile: look at it again");
        r = write_user(cli, &host.meta, user, error);
    }
    return r;
}

static int approve(const Approval *approval, const Host *host, Error *error) {
    if (host->spec.user && !approval->replace)
        return error_set(error, EEXIST, "another key is approved for it: if the host was reimaged, add --replace");
    int r = set_user(approval->cli, host, error);
    if (r < 0)
        return r;

    const HostEnrollment *key = host->enrollment;
    json_t *entry = json_pack("{s:s, s:s, s:s*}", "namespace", host->meta.namespace, "host", host->meta.name,
                              "replacedUser", host->spec.user);
    json_object_update_new(entry, schema_encode(&host_enrollment_schema, key));
    json_array_append_new(approval->approved, entry);
    if (!approval->cli->json)
        print_line(COLOUR_NONE, "Approved %s: key %s, %s %s, serial %s", host->meta.name, key->fingerprint ?: key->user,
                   key->vendor ?: "unknown", key->product ?: "model", key->serial ?: "unknown");
    return 0;
}

/* One host's trouble does not stop the others. */
static void note_result(Approval *approval, const char *name, int result, const Error *error) {
    if (result >= 0)
        return;
    log_error("%s: %s", name, error->message);
    approval->status = EXIT_FAILURE;
}

static int await_key(Cli *cli, Host *host, Error *error) {
    int r = 0;
    while (r >= 0 && host_seconds_until_key_is_overdue(host, timestamp_now()) > 0) {
        AUTO(host_clear) Host earlier = TAKE(*host);
        usleep(KEY_POLL);
        r = cli_read(cli, &host_kind, earlier.meta.name, host, error);
    }
    return r;
}

static int approve_by_name(const Approval *approval, const char *name, Error *error) {
    AUTO(host_clear) Host host = {0};
    int r = cli_read(approval->cli, &host_kind, name, &host, error) ?: await_key(approval->cli, &host, error);
    if (r < 0)
        return r;
    if (has_waiting_key(&host))
        return approve(approval, &host, error);
    if (!host.spec.user || approval->replace)
        return error_set(error, ENOKEY, "no key waits for approval: `ferrulectl status` on the host says why");
    if (!approval->cli->json)
        print_line(COLOUR_NONE, "%s is approved already.", name);
    return 0;
}

static int approve_selected(Approval *approval, const char *selector, Error *error) {
    Cli *cli = approval->cli;
    json_auto_t *hosts = NULL;
    int r = kube_list(cli->client, &(KubeScope){&host_kind, cli_namespace(cli), NULL, selector}, &hosts, error);
    if (r < 0)
        return r;
    size_t index, waiting = 0;
    json_t *json;
    json_array_foreach(hosts, index, json) {
        AUTO(host_clear) Host host = {0};
        r = schema_decode(&host_schema, json, &host, error) ?: await_key(cli, &host, error);
        if (r < 0)
            return r;
        if (!has_waiting_key(&host))
            continue;
        waiting++;
        if (host.spec.user && !approval->replace)
            log_warning("skipped %s: another key is approved for it; if it was reimaged, add --replace",
                        host.meta.name);
        else if (host.spec.expect && !host.spec.user)
            log_warning("skipped %s: its spec.expect did not approve this key; approve it by name", host.meta.name);
        else if (host.enrollment->without_token)
            log_warning("skipped %s: its key asks with an old certificate; approve it by name", host.meta.name);
        else
            note_result(approval, host.meta.name, approve(approval, &host, error), error);
    }
    if (waiting == 0 && !cli->json)
        print_line(COLOUR_NONE, "No %shost in the namespace %s waits for approval.", selector ? "such " : "",
                   cli_namespace(cli));
    return 0;
}

static int run(Cli *cli, Error *error) {
    const char *selector = command_line_value(&cli->line, "selector");
    bool by_name = cli->line.arguments.count > 0;
    if (by_name + !text_is_empty(selector) + command_line_has(&cli->line, "all") != 1)
        return usage_error(error, "say which hosts, in one way: HOST..., -l SELECTOR or --all");
    int r = cli_host_arguments(cli, error) ?: cli_connect(cli, error);
    if (r < 0)
        return r;

    json_auto_t *document = json_pack("{s:[]}", "approved");
    Approval approval = {cli, command_line_has(&cli->line, "replace"), json_at(document, "approved")};
    FOR_EACH(name, &cli->line.arguments)
        note_result(&approval, *name, approve_by_name(&approval, *name, error), error);
    r = by_name ? 0 : approve_selected(&approval, selector, error);
    if (r >= 0 && cli->json)
        print_json(document);
    return r ?: approval.status;
}

const Command approve_command = {
    .name = "approve",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_FLEET,
    .summary = "Approve pending hosts",
    .details = "Compare the key in `ferrulectl hosts -o wide` with `ferrulectl status` on the host first.",
    .flags =
        (const Flag[]){
            {"selector", 'l', "SELECTOR", "the pending hosts that have these labels"},
            {"all", 0, NULL, "all pending hosts in the namespace"},
            {"replace", 0, NULL, "replace the approved key, as after a host was reimaged"},
            {0},
        },
    .max_arguments = ANY_NUMBER,
    .run = run,
};

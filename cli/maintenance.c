#include "cli/commands.h"
#include "cli/common/interrupts.h"
#include "cli/operations/follower.h"
#include "cli/operations/progress.h"
#include "cli/operations/targets.h"
#include "lib/api/operation.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

typedef struct Maintenance {
    Cli *cli;
    bool starts;
    bool drains;
    Targets targets;
} Maintenance;

static void maintenance_clear(Maintenance *maintenance) {
    targets_clear(&maintenance->targets);
}
DEFINE_AUTO_CLEAR(Maintenance, maintenance_clear)

static int write_host(const Maintenance *maintenance, const Host *host, Error *error) {
    json_auto_t *patch = json_pack("{s:{s:o}}", "spec", "maintenance", maintenance->starts ? json_true() : json_null());
    /* --no-drain does not uncordon a Node that is drained already. */
    if (maintenance->drains || !maintenance->starts || !host->spec.maintenance)
        kube_object_set_annotation(patch, ANNOTATION_DRAIN, maintenance->drains ? "true" : NULL);
    const KubeRequest request = {KUBE_MERGE_PATCH, &host_kind, host->meta.namespace, host->meta.name, .body = patch};
    int r = kube_request(maintenance->cli->client, &request, NULL, error);
    return r < 0 ? error_wrap(error, r, "%s", host->meta.name) : 0;
}

static bool is_done(const Maintenance *maintenance, const Host *host) {
    if (host->status.observed_generation < host->meta.generation)
        return false;
    if (maintenance->drains)
        return host->drain && host->drain->done;
    return maintenance->starts || !host->drain;
}

static void show_host(const Maintenance *maintenance, Progress *progress, const Host *host) {
    const char *name = host->meta.name, *message = maintenance->drains && host->drain ? host->drain->message : NULL;
    if (is_done(maintenance, host))
        progress_show(progress, name, COLOUR_GREEN, maintenance->starts ? "In maintenance" : "Out of maintenance",
                      message);
    else if (host->drain)
        progress_show(progress, name, COLOUR_NONE, maintenance->starts ? "Draining" : "Uncordoning", message);
}

/* Shows what is new. `*ret_awaited` is the name of a host that is not done, or NULL. */
static int look(const Maintenance *maintenance, Follower *follower, Progress *progress, const char **ret_awaited,
                Error *error) {
    progress->done = 0;
    *ret_awaited = NULL;
    FOR_EACH(target, &maintenance->targets.hosts) {
        const Host *host = kube_cache_get(follower->cache, target->meta.namespace, target->meta.name);
        if (!host || host->spec.maintenance != maintenance->starts ||
            (maintenance->drains && !meta_annotation(&host->meta, ANNOTATION_DRAIN)))
            return error_set(error, ESTALE, "somebody has changed or deleted %s meanwhile", target->meta.name);
        if (is_done(maintenance, host))
            progress->done++;
        else
            *ret_awaited = target->meta.name;
    }
    FOR_EACH(target, &maintenance->targets.hosts)
        show_host(maintenance, progress, kube_cache_get(follower->cache, target->meta.namespace, target->meta.name));
    progress_flush(progress, *ret_awaited ? follower->trouble : NULL);
    return 0;
}

static int follow(const Maintenance *maintenance, Usec deadline, Error *error) {
    const Targets *targets = &maintenance->targets;
    const KubeScope scope = targets_scope(targets, maintenance->cli);
    AUTO(progress_clear) Progress progress = {maintenance->cli, .total = (int64_t)targets->hosts.count};
    FOR_EACH(host, &targets->hosts)
        progress_expect(&progress, host->meta.name);

    AUTO(interrupts_clear) Interrupts interrupts = {0};
    AUTO(follower_clear) Follower follower = {0};
    int r = interrupts_catch(&interrupts, maintenance->cli, error);
    r = r ?: follower_start(&follower, maintenance->cli, &scope, error);
    const char *awaited = NULL;
    while (r >= 0 && (r = look(maintenance, &follower, &progress, &awaited, error)) >= 0 && awaited)
        r = follower_wait(&follower, SUBJECT_HOST, awaited, deadline, error);

    if ((r == -EINTR || r == -ETIMEDOUT) && maintenance->drains)
        log_info("the drain carries on; `%s maintenance end` stops it", maintenance->cli->program);
    return r == -ETIMEDOUT ? error_set(error, r, "%s is not done yet", awaited) : r;
}

static void print_result(const Maintenance *maintenance) {
    json_t *hosts = json_array();
    FOR_EACH(host, &maintenance->targets.hosts)
        json_array_append_new(hosts, json_string(host->meta.name));
    json_auto_t *document = json_pack("{s:s, s:o, s:b}", "namespace", cli_namespace(maintenance->cli), "hosts", hosts,
                                      "maintenance", maintenance->starts);
    print_json(document);
}

static int run(Cli *cli, bool starts, Error *error) {
    bool drains = starts && !command_line_has(&cli->line, "no-drain");
    AUTO(maintenance_clear) Maintenance maintenance = {cli, starts, drains};
    bool waits = !command_line_has(&cli->line, "no-wait");
    int64_t timeout = -1;
    int r = targets_parse(&maintenance.targets, cli, error) ?: cli_duration_flag(cli, "timeout", &timeout, error);
    r = r ?: cli_connect(cli, error) ?: targets_find(&maintenance.targets, cli, error);
    FOR_EACH(host, &maintenance.targets.hosts) {
        r = r ?: write_host(&maintenance, host, error);
        if (r >= 0 && !waits && !cli->json)
            print_line(COLOUR_NONE, "%s %s maintenance.", host->meta.name, starts ? "enters" : "leaves");
    }
    if (r >= 0 && waits)
        r = follow(&maintenance, timeout < 0 ? NO_DEADLINE : clock_monotonic() + SECONDS(timeout), error);
    if (r >= 0 && cli->json)
        print_result(&maintenance);
    return r;
}

static int run_start(Cli *cli, Error *error) {
    return run(cli, true, error);
}

static int run_end(Cli *cli, Error *error) {
    return run(cli, false, error);
}

/* clang-format off */
#define WAIT_FLAGS \
    {"timeout", 0, "DURATION", "stop waiting after this long (default: never)"}, \
    {"no-wait", 0, NULL, "return once the hosts are marked"}
/* clang-format on */

const Command maintenance_start_command = {
    .name = "maintenance start",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Keep machines from claiming hosts, and cordon and drain their Nodes",
    .details = "All the hosts are drained at once, as far as disruption budgets allow.",
    .flags =
        (const Flag[]){
            TARGET_FLAGS,
            {"no-drain", 0, NULL, "do not cordon and drain the hosts' Nodes"},
            WAIT_FLAGS,
            {0},
        },
    .max_arguments = ANY_NUMBER,
    .run = run_start,
};

const Command maintenance_end_command = {
    .name = "maintenance end",
    .usage = "[HOST...]",
    .section = COMMAND_FOR_WORK,
    .summary = "Put hosts back into service",
    .details = "A cordon that Ferrule did not set stays.",
    .flags = (const Flag[]){TARGET_FLAGS, WAIT_FLAGS, {0}},
    .max_arguments = ANY_NUMBER,
    .run = run_end,
};

#include "cli/operations/follow.h"

#include <inttypes.h>

#include "cli/operations/follower.h"
#include "cli/operations/progress.h"
#include "cli/operations/view.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

static void show_host(Progress *progress, const OperationHost *host) {
    bool has_ended = host->phase == OPERATION_SUCCEEDED || host->phase == OPERATION_FAILED;
    Reason reason = reason_parse(host->reason);
    if (!has_ended && (!host->reason || reason == REASON_Queued || reason == REASON_Suspended))
        return;
    AUTO(free) char *state = host->phase == OPERATION_FAILED && host->reason
                                 ? xasprintf("Failed (%s)", host->reason)
                                 : xstrdup(has_ended ? operation_phase_names[host->phase] : host->reason);
    progress_show(progress, host->name, has_ended ? colour_of_operation_phase(host->phase) : COLOUR_NONE, state,
                  host->message);
}

static void show_hosts(Progress *progress, const OperationStatus *status) {
    progress->total = status->total;
    progress->done = status->succeeded + status->failed;
    FOR_EACH(host, &status->hosts)
        progress_expect(progress, host->name ?: "");
    /* One host's end comes before the start of the next, which it has made room for. */
    FOR_EACH(host, &status->hosts)
        if (host->name && host->phase >= OPERATION_SUCCEEDED)
            show_host(progress, host);
    FOR_EACH(host, &status->hosts)
        if (host->name && host->phase < OPERATION_SUCCEEDED)
            show_host(progress, host);
}

static char *command_about(const Cli *cli, const char *verb, const char *name) {
    AUTO(free) char *command = xasprintf("ferrulectl -n %s %s operation/%s", cli_namespace(cli), verb, name);
    return cli_adapt_command(cli, command);
}

static int conclude(const Cli *cli, const Operation *operation, Error *error) {
    const OperationStatus *status = &operation->status;
    const char *name = operation->meta.name;
    if (status->phase == OPERATION_SUCCEEDED) {
        if (!cli->json)
            print_line(COLOUR_GREEN, "operation/%s has succeeded on %" PRId64 " host%s.", name, status->succeeded,
                       plural(status->succeeded));
        return 0;
    }
    const Condition *condition = conditions_find(&status->conditions, OPERATION_CONDITION_SUCCEEDED);
    if (status->failed == 0 && condition) {
        AUTO(free) char *message = text_clean_line(condition->message ?: "", sizeof error->message);
        return error_set(error, ECANCELED, "operation/%s has failed: %s", name, message);
    }
    AUTO(free) char *explain = command_about(cli, "explain", name);
    return error_set(error, ECANCELED,
                     "operation/%s has failed on %" PRId64 " of %" PRId64 " host%s (%" PRId64 " succeeded, %" PRId64
                     " not started): see `%s`",
                     name, status->failed, status->total, plural(status->total), status->succeeded,
                     status->total - status->succeeded - status->failed, explain);
}

static void say_that_it_carries_on(const Cli *cli, const char *name, bool is_suspended) {
    AUTO(free) char *wait = command_about(cli, "wait", name);
    AUTO(free) char *patch =
        xasprintf("kubectl -n %s patch ferruleoperation %s --type merge -p '{\"spec\":{\"suspend\":%s}}'",
                  cli_namespace(cli), name, is_suspended ? "false" : "true");
    AUTO(free) char *toggle = cli_adapt_command(cli, patch);
    log_info("operation/%s %s", name, is_suspended ? "is suspended" : "carries on");
    log_info("to follow it again: %s", wait);
    log_info("to %s: %s", is_suspended ? "resume it" : "start no further host", toggle);
}

static const char *find_standstill(const Operation *operation) {
    if (!operation)
        return "there is no such operation yet";
    return operation->status.phase == OPERATION_SUSPENDED && operation->spec.suspend ? "the operation is suspended"
                                                                                     : NULL;
}

static int follow(Follower *follower, const char *name, bool exists, Usec deadline, Error *error) {
    AUTO(progress_clear) Progress progress = {follower->cli};
    for (;;) {
        const Operation *operation = kube_cache_get(follower->cache, cli_namespace(follower->cli), name);
        if (!operation && exists)
            return error_set(error, ENOENT,
                             "operation/%s was deleted before it ended; what a host has begun carries on", name);
        exists = operation;
        if (operation)
            show_hosts(&progress, &operation->status);
        progress_flush(&progress, follower->trouble ?: find_standstill(operation));
        if (operation && operation_has_ended(operation))
            return conclude(follower->cli, operation, error);

        int r = follower_wait(follower, SUBJECT_OPERATION, name, deadline, error);
        if (r == -ETIMEDOUT)
            return error_set(error, r, exists ? "operation/%s has not ended yet" : "there is no operation/%s", name);
        if (r < 0)
            return r;
    }
}

int operation_follow(Cli *cli, const char *name, bool exists, Usec deadline, Error *error) {
    AUTO(follower_clear) Follower follower = {0};
    int r = follower_start(&follower, cli, &(KubeScope){&operation_kind, cli_namespace(cli), name}, error);
    r = r ?: follow(&follower, name, exists, deadline, error);

    const Operation *operation = kube_cache_get(follower.cache, cli_namespace(cli), name);
    if (cli->json && operation) {
        json_auto_t *document = operation_view_encode(operation);
        print_json(document);
    }
    bool carries_on = operation ? !operation_has_ended(operation) : exists && r != -ENOENT;
    if (carries_on)
        say_that_it_carries_on(cli, name, operation && operation->spec.suspend);
    return r;
}

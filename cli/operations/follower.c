#include "cli/operations/follower.h"

#include <sys/param.h>

#include "cli/explain/checkpoints.h"
#include "lib/base/text.h"

#define FIRST_CHECK_AFTER SECONDS(1)
#define CHECK_AFTER_SILENCE SECONDS(10)

static void on_change(const void *before, const void *after, void *userdata) {
    Follower *follower = userdata;
    follower->changed = true;
    if (kube_cache_state(follower->cache)->synced && before && after) {
        follower->failed_checks = 0;
        follower->check_at = clock_monotonic() + CHECK_AFTER_SILENCE;
    }
}

static int run_loop(Follower *follower, Usec until, Error *error) {
    for (Usec now; !follower->changed && !follower->cli->interrupted_by && (now = clock_monotonic()) < until;) {
        int r = sd_event_run(follower->cli->loop, until == NO_DEADLINE ? UINT64_MAX : until - now);
        if (r < 0)
            return error_set_errno(error, r, "the event loop failed");
    }
    follower->changed = false;
    return follower->cli->interrupted_by ? error_set(error, EINTR, "interrupted") : 0;
}

int follower_start(Follower *follower, Cli *cli, const KubeScope *scope, Error *error) {
    *follower = (Follower){cli, kube_cache_new(cli->client, scope), .explainer.client = cli->client,
                           .check_at = clock_monotonic() + FIRST_CHECK_AFTER};
    kube_cache_subscribe(follower->cache, on_change, follower);
    const KubeCacheState *state = kube_cache_state(follower->cache);
    int r = 0;
    while (r >= 0 && !state->synced && !state->problem)
        r = run_loop(follower, NO_DEADLINE, error);
    if (r < 0 || state->synced)
        return r;
    return state->problem_status == 404 ? cli_missing_kind(scope->kind, error)
                                        : error_set(error, EIO, "%s", state->problem);
}

static void check_controller(Follower *follower, SubjectType type, const char *awaited) {
    Explainer *explainer = &follower->explainer;
    explainer->subject = (Subject){type, cli_namespace(follower->cli), awaited};
    bool is_at_fault =
        explainer_run(explainer, NULL) >= 0 && streq(explainer->explanation.stopped_at, controller_checkpoint.name);
    follower->failed_checks = is_at_fault ? follower->failed_checks + 1 : 0;
    follower->check_at = clock_monotonic() + (is_at_fault ? SECOND_LOOK_AFTER : CHECK_AFTER_SILENCE);
}

int follower_wait(Follower *follower, SubjectType type, const char *awaited, Usec deadline, Error *error) {
    if (clock_monotonic() >= deadline)
        return error_set(error, ETIMEDOUT, "the time is up");
    int r = run_loop(follower, MIN(deadline, follower->check_at), error);
    if (r >= 0 && clock_monotonic() >= follower->check_at)
        check_controller(follower, type, awaited);

    const KubeCacheState *state = kube_cache_state(follower->cache);
    if (state->problem && !state->live_since)
        follower->trouble = state->problem;
    else if (follower->failed_checks > 1)
        follower->trouble = explanation_obstacle(&follower->explainer.explanation)->message;
    else
        follower->trouble = NULL;
    return r;
}

void follower_clear(Follower *follower) {
    kube_cache_free(follower->cache);
    explainer_clear(&follower->explainer);
}

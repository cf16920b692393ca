#include "agent/work/run.h"
#include "lib/base/text.h"

static int reboot_for_hook(const Run *run, const char *step, Reason if_failed, Error *error) {
    size_t earlier = 0;
    FOR_EACH(asker, &run->record->reboots)
        earlier += streq(*asker, step);
    if (earlier < HOOK_MAX_REBOOTS)
        return run_ask_for_reboot(run, step, error);
    error_format(error, 0, "the hook still asks for a reboot after %d of them", HOOK_MAX_REBOOTS);
    return run_save_error(run, if_failed, step, error);
}

static void on_hook_done(const HookResult *result, void *userdata) {
    *(const HookResult **)userdata = result;
}

char *run_hook_step(HookStage stage, const char *path) {
    return xasprintf("%s.d/%s", hook_stage_names[stage], basename(path));
}

/* The last line of the hook's output that starts with "error: ", masked; or NULL. Allocated. */
static char *find_stated_cause(const Run *run) {
    static const char start[] = "\nerror: ";
    AUTO(free) char *tail = run_log_tail(run, 0);
    const char *cause = NULL;
    for (const char *line = tail; (line = strstr(line, start)); line++)
        cause = line + strlen(start);
    return cause ? xstrndup(cause, strcspn(cause, "\n")) : NULL;
}

/* A hook is never cut short by a request to stop: it may be flashing firmware. */
int run_hook(const Run *run, HookStage stage, const char *path, Reason if_failed, Error *error) {
    const Job *job = run->job;
    HookRequest request = {path,
                           stage,
                           &job->hook_settings,
                           job->variables.host_name,
                           job->inventory,
                           job->variables.assignment.id ? &job->variables.assignment : NULL,
                           .log_fd = &run->log_fd,
                           .order = &job->order};
    run_log(run, "running %s", path);
    const HookResult *result = NULL;
    AUTO(hook_run_free) UNUSED HookRun *hook = hook_run(&run->executor, &request, on_hook_done, &result);
    for (int r; !result;)
        if ((r = sd_event_run(run->executor.loop, UINT64_MAX)) < 0)
            return error_set_errno(error, r, "cannot wait for %s", path);

    if (result->outcome != HOOK_FAILED)
        return (int)result->outcome;
    WorkResult outcome = {
        .reason = xstrdup(reason_name(if_failed)),
        .message = (stage == HOOK_KUBERNETES && result->exit_status.known ? find_stated_cause(run) : NULL)
                       ?: xstrdup(result->message),
        .step = run_hook_step(stage, path),
        .exit_status = result->exit_status,
    };
    return run_save_failure(run, outcome, 0, error) ?: HOOK_FAILED;
}

/* Returns 1 to go on. */
static int run_hook_of_stage(const Run *run, HookStage stage, const char *path, Reason if_failed, Error *error) {
    AUTO(free) char *step = run_hook_step(stage, path);
    int r = stage == HOOK_PREPARE ? run_save(run, RECORD_PREPARING, (WorkResult){.step = xstrdup(step)}, error) : 0;
    r = r ?: run_hook(run, stage, path, if_failed, error);
    if (r == HOOK_WANTS_REBOOT)
        return reboot_for_hook(run, step, if_failed, error);
    return r < 0 ? r : r != HOOK_FAILED;
}

/* After a reboot all of them run again, since the reboot may have undone what an earlier one did. */
int run_hooks(const Run *run, HookStage stage, Reason if_failed, Error *error) {
    AUTO(string_list_clear) StringList paths = {0};
    if (hooks_find(run->job->hooks_dir, &run->job->profile_hooks, stage, &paths, error) < 0)
        return run_save_error(run, if_failed, NULL, error);
    FOR_EACH(path, &paths) {
        int r = run_stop_requested() ? 0 : run_hook_of_stage(run, stage, *path, if_failed, error);
        if (r <= 0)
            return r;
    }
    return !run_stop_requested();
}

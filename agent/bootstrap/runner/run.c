#include "agent/bootstrap/runner/run.h"

#include "lib/api/condition.h"
#include "lib/base/text.h"

#define MAX_STEP_BYTES 256

int run_save(const Run *run, RecordStage stage, AssignmentReport outcome, Error *error) {
    Record *record = run->record;
    record->stage = stage;
    string_set(&record->boot_id, run->job->boot_id);
    assignment_report_clear(&record->outcome);
    record->outcome = outcome;
    if (outcome.step)
        string_take(&record->outcome.step, text_clean_line(outcome.step, MAX_STEP_BYTES));
    if (outcome.message)
        string_take(&record->outcome.message, text_clean_line(outcome.message, OUTCOME_MAX_MESSAGE_BYTES));
    return record_save(run->records_folder, record, error);
}

int run_save_failure(const Run *run, AssignmentReport outcome, off_t log_size, Error *error) {
    if (run->job->settings.report_output)
        outcome.output = workplace_log_tail(run->workplace, log_size);
    workplace_log(run->workplace, "failed%s%s: %s", outcome.step ? " at " : "", outcome.step ?: "", outcome.message);
    workplace_save_log_tail(run->workplace, log_size);
    RecordStage stage =
        run->choose_stage_after_failure ? run->choose_stage_after_failure(run, outcome.step) : RECORD_FAILED;
    return run_save(run, stage, outcome, error);
}

int run_save_error(const Run *run, const char *reason, const char *step, Error *error) {
    AssignmentReport outcome = {.reason = xstrdup(reason), .step = xstrdup(step), .message = xstrdup(error->message)};
    return run_save_failure(run, outcome, 0, error);
}

static int save_reboot_request(const Run *run, const char *step, Error *error) {
    size_t earlier = 0;
    FOR_EACH(asker, &run->record->reboots)
        earlier += streq(*asker, step);
    if (earlier >= HOOK_MAX_REBOOTS) {
        error_format(error, 0, "the hook still asks for a reboot after %d of them", HOOK_MAX_REBOOTS);
        return run_save_error(run, REASON(PrepareHookFailed), step, error);
    }
    string_list_add(&run->record->reboots, step);
    workplace_log(run->workplace, "%s asks for a reboot", step);
    return run_save(run, RECORD_WANTS_REBOOT, (AssignmentReport){.step = xstrdup(step)}, error);
}

static const char *hook_failure_reason(HookStage stage) {
    return stage == HOOK_PREPARE ? REASON(PrepareHookFailed) : REASON(ReleaseHookFailed);
}

static void on_hook_done(const HookResult *result, void *userdata) {
    *(const HookResult **)userdata = result;
}

/* Returns 1 to go on. A hook is never cut short by a request to stop: it may be flashing firmware. */
static int run_hook(const Run *run, HookStage stage, const char *path, Error *error) {
    AUTO(free) char *step = xasprintf("%s.d/%s", hook_stage_names[stage], basename(path));
    int r =
        stage == HOOK_PREPARE ? run_save(run, RECORD_PREPARING, (AssignmentReport){.step = xstrdup(step)}, error) : 0;
    if (r < 0)
        return r;

    const Job *job = run->job;
    HookRequest request = {path,
                           stage,
                           &job->hook_settings,
                           job->variables.host_name,
                           job->inventory,
                           &job->variables.assignment,
                           .log_fd = &run->workplace->log_fd};
    workplace_log(run->workplace, "running %s", path);
    const HookResult *result = NULL;
    AUTO(hook_run_free) UNUSED HookRun *hook = hook_run(run->loop, &request, on_hook_done, &result);
    while (!result)
        if ((r = sd_event_run(run->loop, UINT64_MAX)) < 0)
            return error_set_errno(error, r, "cannot wait for %s", path);

    if (result->outcome == HOOK_WANTS_REBOOT)
        return save_reboot_request(run, step, error);
    if (result->outcome != HOOK_FAILED)
        return 1;
    AssignmentReport outcome = {
        .reason = xstrdup(hook_failure_reason(stage)),
        .message = xstrdup(result->message),
        .step = TAKE(step),
        .exit_status = result->exit_status,
    };
    return run_save_failure(run, outcome, 0, error);
}

/* After a reboot all of them run again, since the reboot may have undone what an earlier one did. */
int run_hooks(const Run *run, Error *error) {
    HookStage stage = run->job->kind == JOB_RELEASE ? HOOK_RELEASE : HOOK_PREPARE;
    AUTO(string_list_clear) StringList paths = {0};
    if (hooks_find(run->job->hooks_dir, stage, &paths, error) < 0)
        return run_save_error(run, hook_failure_reason(stage), NULL, error);
    FOR_EACH(path, &paths) {
        int r = workplace_stop_requested() ? 0 : run_hook(run, stage, *path, error);
        if (r <= 0)
            return r;
    }
    return !workplace_stop_requested();
}

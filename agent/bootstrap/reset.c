/* The reset: a release's cleanup on a host that holds no assignment. Unlike a release, it is not tried until it works.
 */
#include "agent/bootstrap/cleanup.h"
#include "agent/bootstrap/snapshot_steps.h"
#include "agent/bootstrap/work.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

Reason refuse_unless_free(const Job *job, const char *records_folder, Error *error) {
    AUTO(free) char *state = file_folder_of(records_folder), *folder = xasprintf("%s/" ASSIGNMENTS_FOLDER, state);
    const char *assigned = job->variables.assignment.id;
    AUTO(records_clear) Records records = records_load_held(folder, assigned);
    if (records.problem) {
        error_format(error, 0, "cannot tell whether the host holds an assignment: %s", records.problem);
        return REASON_StateUnreadable;
    }
    const char *held = records.held.id ?: records.released ? NULL : assigned;
    if (!held)
        return REASON_NONE;
    error_format(error, 0, "the host holds the assignment %s: only its release knows what to undo", held);
    return REASON_HostNotFree;
}

RecordStage reset_stage_after_failure(const Run *run, const char *step) {
    return cleanup_claim_reboot(run, step, false) ? RECORD_WANTS_REBOOT : RECORD_FAILED;
}

static int finish(const Run *run, const char *why_reboot, Error *error) {
    if (!why_reboot)
        return run_save_success(run, error);
    if (run->job->settings.reboot_if_needed)
        return run_ask_for_reboot(run, REBOOT_AFTER_CLEANING, error);
    error_format(error, 0,
                 "the host is reset but for a reboot (%s), and its agent.yaml says \"rebootIfNeeded: false\": "
                 "reboot it",
                 why_reboot);
    return run_save_error(run, REASON_RebootRequired, NULL, error);
}

int reset_run(Run *run, Error *error) {
    const StringList *reboots = &run->record->reboots;
    bool is_cleaned = reboots->count > 0 && streq(reboots->items[reboots->count - 1], REBOOT_AFTER_CLEANING);
    int r = run_save(run, RECORD_STARTED, (WorkResult){0}, error);
    if (r < 0)
        return r;

    cleanup_await_boot(run);
    AUTO(snapshot_clear) Snapshot snapshot = {0};
    if (snapshot_infer(run, &snapshot, error) < 0)
        return run_save_error(run, REASON_UndoFailed, NULL, error);
    AUTO(free) char *why_reboot = NULL;
    r = is_cleaned ? 1 : cleanup_host(run, &snapshot, error);
    r = r <= 0 ? r : cleanup_verify(run, &snapshot, false, &why_reboot, error);
    return r <= 0 ? r : finish(run, why_reboot, error);
}

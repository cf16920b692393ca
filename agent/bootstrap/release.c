/* The release. It ends well only once nothing of the cluster has been seen to run or to be left; where that takes
 * a reboot, the agent starts it again afterwards. docs/bootstrap.md lists the steps. */
#include "agent/bootstrap/cleanup.h"
#include "agent/bootstrap/release_disks.h"
#include "agent/bootstrap/snapshot_steps.h"
#include "agent/bootstrap/undo.h"
#include "agent/bootstrap/work.h"
#include "agent/leftovers/processes.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

static bool reboot_is_ordered(const Run *run) {
    const ReleaseOrder *order = run->job->variables.assignment.release;
    return order && order->cleanup == CLEANUP_REBOOT;
}

RecordStage release_stage_after_failure(const Run *run, const char *step) {
    return cleanup_claim_reboot(run, step, reboot_is_ordered(run)) ? RECORD_RELEASE_WANTS_REBOOT
                                                                   : RECORD_RELEASE_FAILED;
}

int release_run(Run *run, Error *error) {
    setenv(ASSIGNMENT_VARIABLE, run->record->id, true);
    bool is_reset = run->record->stage == RECORD_CLEANED;
    if (is_reset && !streq(run->record->boot_id, run->job->boot_id))
        string_list_add(&run->record->reboots, REBOOT_AFTER_CLEANING);
    AUTO(undo_log_clear) UndoLog undo_log = {0};
    if (undo_load(run, &undo_log, error) < 0) /* reported when it is to be undone */
        run_log(run, "%s", error->message);
    /* An earlier failure stands until this try ends. A full disk does not stop it, as it may well make room. */
    if (run->record->stage != RECORD_RELEASE_FAILED && run_save(run, RECORD_RELEASING, (WorkResult){0}, error) < 0)
        log_warning("%s", error->message);

    cleanup_await_boot(run);
    AUTO(snapshot_clear) Snapshot snapshot = {0};
    if (snapshot_recall(run, DEFAULT_BOOTSTRAP_SECONDS, &snapshot, error) < 0)
        return run_save_error(run, REASON_UndoFailed, STEP_UNDO, error);
    char *why_reboot = NULL;
    int r = is_reset ? 1 : cleanup_host(run, &snapshot, error);
    r = r <= 0 ? r : cleanup_verify(run, &snapshot, reboot_is_ordered(run), &why_reboot, error);
    r = r <= 0 || why_reboot ? r : release_disks(run, error);
    if (r <= 0)
        return r;
    return run_save(run, why_reboot ? RECORD_CLEANED : RECORD_VERIFIED, (WorkResult){.message = why_reboot}, error);
}

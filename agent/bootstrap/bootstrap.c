/* Bootstrap: the prepare hooks, Kubernetes' programs, and then the data's steps. */
#include "agent/bootstrap/disks.h"
#include "agent/bootstrap/files.h"
#include "agent/bootstrap/format.h"
#include "agent/bootstrap/kubelet_errors.h"
#include "agent/bootstrap/mounts.h"
#include "agent/bootstrap/ntp.h"
#include "agent/bootstrap/shell.h"
#include "agent/bootstrap/snapshot_steps.h"
#include "agent/bootstrap/undo.h"
#include "agent/bootstrap/units.h"
#include "agent/bootstrap/users.h"
#include "agent/bootstrap/work.h"
#include "agent/cloud_config/parse.h"
#include "agent/leftovers/processes.h"
#include "agent/work/kubernetes_hooks.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"

#define LONGEST_TIME_LIMIT_SECONDS (30 * 24 * 3600)
#define DIAGNOSIS_SECONDS 10

static int run_step(Run *run, UndoLog *undo_log, StringList *formatted, const BootstrapStep *step, RunSummary *summary,
                    Error *error) {
    run_log(run, "%s %s", step->name, step->file.path ?: step->user.name ?: step->mount.target ?: "starts");
    bool is_quick = step->kind == STEP_FILE || step->user.name || step->kind == STEP_NTP;
    int r = is_quick ? 0 : run_save(run, RECORD_STARTED, (WorkResult){.step = xstrdup(step->name)}, error);
    if (r < 0)
        return r;
    switch (step->kind) {
    case STEP_FILE:
        return files_apply_step(run, undo_log, step, error);
    case STEP_TABLE:
        return format_apply_table(run, &step->table, error);
    case STEP_FILE_SYSTEM:
        return format_apply_file_system(run, &step->file_system, formatted, error);
    case STEP_MOUNT:
        return mounts_apply(run, undo_log, &step->mount, error);
    case STEP_USER:
        return users_apply(run, undo_log, &step->user, error);
    case STEP_KEYS:
        return users_apply_keys(run, undo_log, &step->user, error);
    case STEP_NTP:
        return ntp_apply(run, undo_log, &step->ntp, error);
    default:
        return shell_run_step(run, step, run->job->settings.report_output, summary, error);
    }
}

static RunSummary run_steps(Run *run, const BootstrapData *data) {
    RunSummary summary = {.names_sentinel = data->names_sentinel};
    AUTO(undo_log_clear) UndoLog undo_log = {0};
    AUTO(string_list_clear) StringList formatted = {0};
    Error error;
    FOR_EACH(step, &data->steps) {
        summary.abort_code = run_step(run, &undo_log, &formatted, step, &summary, &error);
        if (summary.abort_code < 0) {
            summary.abort_step = summary.abort_step ?: xstrdup(step->name);
            summary.abort_message = xstrdup(error.message);
            break;
        }
    }
    if (undo_seal(run, &undo_log, &error) < 0) /* the release then goes by ages */
        run_log(run, "%s", error.message);
    summary.sentinel_exists = access(BOOTSTRAP_SENTINEL, F_OK) == 0;
    return summary;
}

static int64_t time_limit_seconds(const BootstrapOrder *order) {
    if (!order || order->timeout_seconds <= 0)
        return DEFAULT_BOOTSTRAP_SECONDS;
    return order->timeout_seconds < LONGEST_TIME_LIMIT_SECONDS ? order->timeout_seconds : LONGEST_TIME_LIMIT_SECONDS;
}

static void add_kubelet_error(Run *run, int64_t since_seconds, WorkResult *outcome) {
    run_set_time_limit(run, DIAGNOSIS_SECONDS);
    AUTO(free) char *cause = kubelet_errors_find(run, since_seconds);
    if (cause)
        string_take(&outcome->message, xasprintf("%s; %s", outcome->message, cause));
}

static int run_data(Run *run, const BootstrapData *data, Error *error) {
    if (file_remove_durably(BOOTSTRAP_SENTINEL, error) < 0)
        return run_save_error(run, REASON_BootstrapFailed, NULL, error);
    int r = run_save(run, RECORD_STARTED, (WorkResult){0}, error);
    if (r < 0)
        return r;

    run_set_time_limit(run, time_limit_seconds(run->job->variables.assignment.bootstrap));
    AUTO(snapshot_clear) Snapshot snapshot = {0};
    if (snapshot_take(run, &snapshot, error) < 0)
        return run_save_error(run, REASON_BootstrapFailed, NULL, error);
    units_start_installed_services(run);
    AUTO(run_summary_clear) RunSummary summary = run_steps(run, data);
    if (snapshot_finish(run, &snapshot, error) < 0) /* the release tries again */
        run_log(run, "%s", error->message);

    BootstrapVerdict verdict = verdict_reach(&summary, &run->warnings);
    if (!verdict.succeeded && data->runs_kubeadm && summary.abort_code != -ECANCELED)
        add_kubelet_error(run, snapshot.start_time, &verdict.outcome);
    if (!verdict.succeeded)
        return run_save_failure(run, verdict.outcome, verdict.log_size, error);
    const char *warning = verdict.outcome.message;
    run_log(run, "succeeded%s%s", warning ? ", but " : "", warning ?: "");
    return run_save(run, RECORD_SUCCEEDED, verdict.outcome, error);
}

/* Returns 1 to go on. */
static int install_kubernetes(const Run *run, const BootstrapData *data, Error *error) {
    const Assignment *assignment = &run->job->variables.assignment;
    const KubernetesSource *source = assignment->bootstrap ? assignment->bootstrap->kubernetes : NULL;
    if (!data->runs_kubeadm || !assignment->version || (source && source->install == INSTALL_NEVER))
        return 1;
    AUTO(free) char *path = kubernetes_hook_find(run->job, KUBERNETES_HOOK_INSTALL);
    int r = path ? kubernetes_hook_run(run, path, RECORD_PREPARING, REASON_InstallFailed, error) : 1;
    return r <= 0 ? r : !run_stop_requested();
}

int bootstrap_run(Run *run, Error *error) {
    setenv(ASSIGNMENT_VARIABLE, run->record->id, true);
    AUTO(buffer_clear) Buffer bytes = {0};
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    if (base64_decode(run->job->data ?: "", &bytes, error) < 0 ||
        bootstrap_data_parse("data", bytes.data, bytes.size, &run->job->variables, &data, error) < 0)
        return run_save_error(run, REASON_InvalidBootstrapData, NULL, error);
    FOR_EACH(note, &data.notes)
        run_log(run, "note: %s", *note);

    const Assignment *assignment = &run->job->variables.assignment;
    bool untouched = run->record->reboots.count == 0;
    if (disks_verify(run, assignment, untouched, error) < 0) {
        run->record->untouched = untouched;
        return run_save_error(run, REASON_DiskChanged, NULL, error);
    }
    int r = run_hooks(run, HOOK_PREPARE, REASON_PrepareHookFailed, error);
    r = r <= 0 ? r : install_kubernetes(run, &data, error);
    if (r > 0 && disks_verify(run, assignment, false, error) < 0)
        return run_save_error(run, REASON_DiskChanged, NULL, error);
    return r <= 0 ? r : run_data(run, &data, error);
}

#include "agent/orders/upgrade_work.h"

#include "agent/work/kubernetes_hooks.h"
#include "lib/base/text.h"

#define MAX_INTERRUPTIONS 5

Reason upgrade_work_refuse(const Job *job, UNUSED const char *records_folder, Error *error) {
    if (!job->order.upgrade || !job->order.upgrade->version || !job->variables.assignment.id) {
        error_format(error, 0, "the order names no version, or the host has no Machine");
        return REASON_InvalidOrder;
    }
    const char *const names[] = {KUBERNETES_HOOK_FETCH, KUBERNETES_HOOK_UPGRADE};
    FOR_EACH_IN_ARRAY(name, names) {
        AUTO(free) char *path = kubernetes_hook_find(job, *name);
        if (!path) {
            error_format(error, 0, "kubernetes.d/%s is missing or masked", *name);
            return REASON_HookNotUsable;
        }
    }
    return REASON_NONE;
}

static int run_step(Run *run, const char *name, RecordStage stage, Error *error) {
    AUTO(free) char *path = kubernetes_hook_find(run->job, name);
    return path ? kubernetes_hook_run(run, path, stage, REASON_UpgradeFailed, error)
                : error_set(error, ENOENT, "kubernetes.d/%s has gone", name);
}

int upgrade_work_run(Run *run, Error *error) {
    Record *record = run->record;
    if (record->stage == RECORD_PREPARING || record->stage == RECORD_STARTED)
        string_list_add(&record->reboots, record->outcome.step ?: WORK_UPGRADE);
    if (record->reboots.count > MAX_INTERRUPTIONS) {
        error_format(error, 0, "the upgrade has been interrupted %zu times", record->reboots.count);
        return run_save_error(run, REASON_Interrupted, NULL, error);
    }
    if (record->stage != RECORD_PREPARED && record->stage != RECORD_STARTED) {
        int r = run_step(run, KUBERNETES_HOOK_FETCH, RECORD_PREPARING, error);
        if (r <= 0)
            return r;
    }
    if (run->job->order.hold)
        return run_save(run, RECORD_PREPARED, (WorkResult){0}, error);
    int r = run_step(run, KUBERNETES_HOOK_UPGRADE, RECORD_STARTED, error);
    return r <= 0 ? r : run_save_success(run, error);
}

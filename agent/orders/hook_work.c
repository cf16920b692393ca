#include "agent/orders/hook_work.h"

#include "agent/orders/plain_name.h"
#include "lib/base/text.h"

static int check_names(const HookOrder *order, Error *error) {
    if (!order)
        return error_set(error, EINVAL, "the order names no hook");
    int r = plain_name_check("hook", order->name, "-_.", error);
    FOR_EACH(parameter, &order->parameters)
        r = r ?: plain_name_check("parameter", parameter->key, "-_", error);
    return r;
}

static int find_hook(const Job *job, char **ret_path, Error *error) {
    const char *name = job->order.hook->name;
    AUTO(string_list_clear) StringList paths = {0}, names = {0};
    int r = hooks_find(job->hooks_dir, &job->profile_hooks, HOOK_OPERATION, &paths, error);
    if (r < 0)
        return r;
    FOR_EACH(path, &paths) {
        string_list_add(&names, basename(*path));
        if (streq(basename(*path), name))
            string_set(ret_path, *path);
    }

    AUTO(free) char *known = names.count > 0 ? string_list_join(&names, ", ") : xstrdup("none");
    Error cause;
    if (!*ret_path)
        return error_set(error, ENOENT, "operation.d/%s is missing or masked. The host's hooks: %s", name, known);
    if (hook_check(*ret_path, &cause) < 0)
        return error_set(error, EPERM, "operation.d/%s cannot be run: %s. The host's hooks: %s", name, cause.message,
                         known);
    return 0;
}

Reason hook_work_refuse(const Job *job, const char *records_folder, Error *error) {
    /* A hook that has asked for its reboot is done, and may have removed itself. */
    AUTO(records_clear) Records records = records_load(records_folder, job->order.id);
    if (records.held.id)
        return REASON_NONE;
    if (check_names(job->order.hook, error) < 0)
        return REASON_InvalidOrder;
    AUTO(free) char *path = NULL;
    return find_hook(job, &path, error) < 0 ? REASON_HookNotUsable : REASON_NONE;
}

static int save_not_applying(const Run *run, const char *step, Error *error) {
    WorkResult outcome = {
        .reason = xstrdup(reason_name(REASON_HookDoesNotApply)),
        .message = xasprintf("%s does not apply to this host, and did nothing", step),
    };
    return run_save(run, RECORD_SUCCEEDED, outcome, error);
}

int hook_work_run(Run *run, Error *error) {
    if (run->record->reboots.count > 0)
        return run_save_success(run, error);
    AUTO(free) char *path = NULL;
    if (find_hook(run->job, &path, error) < 0)
        return run_save_error(run, REASON_HookNotUsable, NULL, error);

    AUTO(free) char *step = run_hook_step(HOOK_OPERATION, path);
    int r = run_save(run, RECORD_STARTED, (WorkResult){.step = xstrdup(step)}, error);
    r = r ?: run_hook(run, HOOK_OPERATION, path, REASON_HookFailed, error);
    switch (r) {
    case HOOK_SUCCEEDED:
        return run_save_success(run, error);
    case HOOK_DOES_NOT_APPLY:
        return save_not_applying(run, step, error);
    case HOOK_WANTS_REBOOT:
        return run_ask_for_reboot(run, step, error);
    default:
        return r < 0 ? r : 0;
    }
}

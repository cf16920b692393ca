#include "agent/orders/kinds.h"

#include "agent/bootstrap/work.h"
#include "agent/orders/hook_work.h"
#include "agent/orders/upgrade_work.h"
#include "agent/orders/wipe_work.h"
#include "lib/api/report.h"
#include "lib/base/text.h"

static int reboot_run(Run *run, Error *error) {
    return run->record->reboots.count == 0 ? run_ask_for_reboot(run, WORK_REBOOT, error) : run_save_success(run, error);
}

static const WorkKind kinds[] = {
    {WORK_BOOTSTRAP, ASSIGNMENTS_FOLDER, bootstrap_run},
    {WORK_RELEASE, ASSIGNMENTS_FOLDER, release_run, .undoes = true, release_stage_after_failure},
    {WORK_REBOOT, OPERATIONS_FOLDER, reboot_run},
    {WORK_HOOK, OPERATIONS_FOLDER, hook_work_run, .refuse = hook_work_refuse},
    {WORK_RESET, OPERATIONS_FOLDER, reset_run, .stage_after_failure = reset_stage_after_failure,
     .refuse = refuse_unless_free},
    {WORK_WIPE, OPERATIONS_FOLDER, wipe_work_run, .refuse = wipe_work_refuse},
    {WORK_UPGRADE, OPERATIONS_FOLDER, upgrade_work_run, .refuse = upgrade_work_refuse, .resumes = true},
    {WORK_REDIRECT, OPERATIONS_FOLDER},
    {WORK_LOGS},
};

const WorkKind *work_kind_find(const char *name) {
    FOR_EACH_IN_ARRAY(kind, kinds)
        if (streq(kind->name, name))
            return kind;
    return NULL;
}

void work_kinds_add_capabilities(StringList *capabilities) {
    string_list_add(capabilities, CAPABILITY_BOOTSTRAP);
    string_list_add(capabilities, CAPABILITY_ADOPT);
    FOR_EACH_IN_ARRAY(kind, kinds)
        if (!streq(kind->folder, ASSIGNMENTS_FOLDER))
            string_list_add(capabilities, kind->name);
}

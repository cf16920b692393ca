#include "lib/api/work.h"

const char *const work_state_names[] = {
    "", "Waiting", "Preparing", "Running", "Succeeded", "Failed", "Releasing", "ReleaseFailed", "Released", NULL,
};
const char *const wipe_method_names[] = {"", "Wipe", "Erase", NULL};
const char *const install_mode_names[] = {"", "Auto", "Packages", "Download", "Never", NULL};

/* clang-format off */
DEFINE_SCHEMA(hook_order_schema, HookOrder,
    FIELD(HookOrder, name, "name"),
    FIELD(HookOrder, parameters, "parameters"));

DEFINE_SCHEMA(logs_order_schema, LogsOrder,
    FIELD(LogsOrder, units, "units"),
    FIELD(LogsOrder, since_seconds, "sinceSeconds"),
    FIELD(LogsOrder, kernel, "kernel"),
    FIELD(LogsOrder, bootstrap, "bootstrap"),
    FIELD(LogsOrder, operation, "operation"));

DEFINE_SCHEMA(wipe_order_schema, WipeOrder,
    FIELD(WipeOrder, disks, "disks"),
    FIELD_ENUM(WipeOrder, method, "method", wipe_method_names));

DEFINE_SCHEMA(kubernetes_source_schema, KubernetesSource,
    FIELD_ENUM(KubernetesSource, install, "install", install_mode_names),
    FIELD(KubernetesSource, url, "url"));

DEFINE_SCHEMA(upgrade_order_schema, UpgradeOrder,
    FIELD(UpgradeOrder, version, "version"),
    FIELD(UpgradeOrder, patches_directory, "patchesDirectory"),
    FIELD(UpgradeOrder, ignored_preflight_errors, "ignorePreflightErrors"));

DEFINE_SCHEMA(work_order_schema, WorkOrder,
    FIELD(WorkOrder, id, "id"),
    FIELD(WorkOrder, kind, "kind"),
    FIELD(WorkOrder, hold, "hold"),
    FIELD(WorkOrder, timeout_seconds, "timeoutSeconds"),
    FIELD_POINTER(WorkOrder, hook, "hook", hook_order_schema),
    FIELD_POINTER(WorkOrder, logs, "logs", logs_order_schema),
    FIELD_POINTER(WorkOrder, wipe, "wipe", wipe_order_schema),
    FIELD_POINTER(WorkOrder, upgrade, "upgrade", upgrade_order_schema),
    FIELD_POINTER(WorkOrder, kubernetes, "kubernetes", kubernetes_source_schema),
    FIELD(WorkOrder, secret_name, "secretName"));

DEFINE_SCHEMA(work_result_schema, WorkResult,
    FIELD(WorkResult, id, "id"),
    FIELD_ENUM(WorkResult, state, "state", work_state_names),
    FIELD(WorkResult, reason, "reason"),
    FIELD(WorkResult, message, "message"),
    FIELD(WorkResult, step, "step"),
    FIELD(WorkResult, exit_status, "exitStatus"),
    FIELD(WorkResult, output, "output"),
    FIELD(WorkResult, adopted, "adopted"));
/* clang-format on */

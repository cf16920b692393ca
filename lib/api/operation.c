#include "lib/api/operation.h"

const char *const operation_phase_names[] = {"", "Pending", "Running", "Suspended", "Succeeded", "Failed", NULL};

/* clang-format off */
static DEFINE_SCHEMA(redirect_order_schema, RedirectOrder,
    FIELD(RedirectOrder, secret_name, "secretName"));

DEFINE_SCHEMA(operation_spec_schema, OperationSpec,
    FIELD(OperationSpec, host_names, "hostNames"),
    FIELD_POINTER(OperationSpec, host_selector, "hostSelector", label_selector_schema),
    FIELD(OperationSpec, reboot, WORK_REBOOT),
    FIELD_POINTER(OperationSpec, hook, WORK_HOOK, hook_order_schema),
    FIELD(OperationSpec, reset, WORK_RESET),
    FIELD_POINTER(OperationSpec, wipe, WORK_WIPE, wipe_order_schema),
    FIELD_POINTER(OperationSpec, upgrade, WORK_UPGRADE, upgrade_order_schema),
    FIELD_POINTER(OperationSpec, logs, WORK_LOGS, logs_order_schema),
    FIELD_POINTER(OperationSpec, redirect, WORK_REDIRECT, redirect_order_schema),
    FIELD(OperationSpec, drain, "drain"),
    FIELD(OperationSpec, max_unavailable, "maxUnavailable"),
    FIELD(OperationSpec, max_failures, "maxFailures"),
    FIELD(OperationSpec, timeout_seconds, "timeoutSeconds"),
    FIELD(OperationSpec, suspend, "suspend"));

DEFINE_SCHEMA(operation_host_schema, OperationHost,
    FIELD(OperationHost, name, "name"),
    FIELD_ENUM(OperationHost, phase, "phase", operation_phase_names),
    FIELD(OperationHost, reason, "reason"),
    FIELD(OperationHost, message, "message"),
    FIELD(OperationHost, secret_name, "secretName"));

DEFINE_SCHEMA(operation_status_schema, OperationStatus,
    FIELD_ENUM(OperationStatus, phase, "phase", operation_phase_names),
    FIELD(OperationStatus, kind, "kind"),
    FIELD_ALWAYS(OperationStatus, total, "total"),
    FIELD_ALWAYS(OperationStatus, succeeded, "succeeded"),
    FIELD_ALWAYS(OperationStatus, failed, "failed"),
    FIELD_LIST(OperationStatus, hosts, "hosts", operation_host_schema),
    FIELD_LIST(OperationStatus, conditions, "conditions", condition_schema),
    FIELD(OperationStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(operation_schema, Operation,
    FIELD_META(Operation),
    FIELD_STRUCT(Operation, spec, "spec", operation_spec_schema),
    FIELD_STRUCT(Operation, status, "status", operation_status_schema));
/* clang-format on */

const KubeKind operation_kind = {
    FERRULE_API_VERSION, "FerruleOperation", "ferruleoperations", .namespaced = true, .schema = &operation_schema,
};

const KubeKind redirect_secret_kind = {
    "v1", "Secret", "secrets", .namespaced = true, .schema = &bare_object_schema, .metadata_only = true,
};

const char *operation_work(const OperationSpec *spec) {
    const struct {
        const void *field;
        const char *work;
    } kinds[] = {
        {spec->reboot, WORK_REBOOT},   {spec->hook, WORK_HOOK}, {spec->reset, WORK_RESET},
        {spec->wipe, WORK_WIPE},       {spec->logs, WORK_LOGS}, {spec->redirect, WORK_REDIRECT},
        {spec->upgrade, WORK_UPGRADE},
    };
    FOR_EACH_IN_ARRAY(kind, kinds)
        if (kind->field)
            return kind->work;
    return NULL;
}

bool operation_has_ended(const Operation *operation) {
    return operation->status.phase == OPERATION_SUCCEEDED || operation->status.phase == OPERATION_FAILED;
}

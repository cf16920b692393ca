#include "lib/api/work.h"

const char *const work_state_names[] = {
    "", "Waiting", "Preparing", "Running", "Succeeded", "Failed", "Releasing", "ReleaseFailed", "Released", NULL,
};

/* clang-format off */
DEFINE_SCHEMA(work_order_schema, WorkOrder,
    FIELD(WorkOrder, id, "id"),
    FIELD(WorkOrder, kind, "kind"));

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

/* What the controller knows of each kind of work. The rest is the agent's business. */
#pragma once

#include "lib/api/operation.h"

/* A host has one operation at a time in each. */
typedef enum Slot {
    SLOT_WORK,
    SLOT_LOGS,
    SLOT_COUNT,
} Slot;

typedef struct OperationKind {
    const char *work;
    Slot slot;
    bool disrupts;  /* its Node is drained by default, the control plane's rule holds, and the host must come back */
    bool ends_node; /* so no Node is awaited afterwards */
    bool needs_free_host;
    bool times_itself; /* it can take days, so the time limit does not run while the agent is at it */
} OperationKind;

/* NULL if there is none of that name. */
const OperationKind *operation_kind_find(const char *work);

/* The ID of its work on every host. It comes from the name and the work alone, so no move, restore or second
 * `kubectl apply` changes it. Allocated, as is the next. */
char *operation_id(const Operation *operation);
char *operation_logs_secret(const char *id, const char *host_name);
bool operation_drains(const Operation *operation);

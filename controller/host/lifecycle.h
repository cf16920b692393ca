/* Where an assigned host stands between its claim and the end of its release. */
#pragma once

#include "controller/host/dependents.h"

typedef enum HostStage {
    STAGE_FREE,
    STAGE_AWAITING_START, /* nothing has been run on the host */
    STAGE_BOOTSTRAPPING,
    STAGE_BOOTSTRAPPED,
    STAGE_FAILED,
    STAGE_RELEASING,
    STAGE_QUARANTINED,
} HostStage;

typedef struct Lifecycle {
    HostStage stage;
    HostRights rights;
    const Node *node_to_delete; /* may be NULL */
    bool will_delete_node;      /* once the host has cleaned up */
    bool clear_assignment;
    const char *left_in_place; /* with that, what the release did not take back; may be NULL */
    Usec look_again_after;     /* 0: only when something changes */
} Lifecycle;

/* Adds the conditions of an assigned host to `status`, which has Connected already, and notes a failed bootstrap. */
Lifecycle lifecycle_decide(HostStatus *status, const HostView *view);

/* Adds to a host's merge patch what the stage has made final. */
void lifecycle_patch_spec(json_t *patch, const Lifecycle *lifecycle, const Host *host);

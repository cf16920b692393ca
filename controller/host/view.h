/* All that is known about one host at one moment. The functions that decide from it do no I/O. */
#pragma once

#include "controller/host/heartbeat.h"
#include "controller/link/link.h"
#include "controller/runtime/reconciler.h"
#include "lib/api/rbac.h"

typedef enum NodeSight {
    NODES_VISIBLE,
    NODES_NOT_ALLOWED, /* a free host outside --link-namespaces */
    NODES_CONNECTING,
    NODES_UNREACHABLE,
} NodeSight;

/* How far the objects that a user made stand behind an assignment. */
typedef enum Backing {
    BACKING_UNKNOWN, /* they cannot be read, or have not been yet */
    BACKING_NONE,    /* no FerruleMachine names the assignment */
    BACKING_MACHINE, /* one does, but it is being deleted, or its Machine does not name the bootstrap Secret */
    BACKING_SECRET,
} Backing;

/* The objects that the controller keeps for a host. Each may be NULL, or out of date. */
typedef struct Companions {
    const Report *report;
    const Lease *lease;
    const Grant *role;
    const Grant *binding;
    const ObjectMeta *log; /* the Secret; it is made at the first failure */
} Companions;

typedef struct HostView {
    const Pass *pass;
    const Host *host;
    Companions companions;
    const Report *report; /* NULL unless the host's present user has written it */
    HeartbeatVerdict heartbeat;
    NodeSight node_sight;
    const char *node_problem; /* for NODES_UNREACHABLE */
    LinkView link;
    Backing backing;
} HostView;

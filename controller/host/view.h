/* All that is known about one host at one moment. The functions that decide from it do no I/O. */
#pragma once

#include "controller/host/heartbeat.h"
#include "controller/link/link.h"
#include "controller/runtime/reconciler.h"
#include "lib/api/profile.h"
#include "lib/api/rbac.h"

typedef enum NodeVisibility {
    NODES_VISIBLE,
    NODES_NOT_ALLOWED, /* a free host outside --link-namespaces */
    NODES_CONNECTING,
    NODES_UNREACHABLE,
} NodeVisibility;

/* Whether the FerruleMachine and the Machine of an assignment exist, and agree with it. */
typedef enum MachinePresence {
    MACHINE_UNKNOWN, /* they cannot be read, or have not been yet */
    MACHINE_MISSING, /* no FerruleMachine names the assignment */
    MACHINE_PRESENT, /* one does, but it is being deleted, or its Machine names another Secret, or it another mirror */
    MACHINE_NAMES_SECRET,
} MachinePresence;

/* The objects that a host owns, and that the controller keeps for it. Each may be NULL, or out of date. */
typedef struct HostDependents {
    const Report *report;
    const Lease *lease;
    const Grant *role;
    const Grant *binding;
    const ObjectMeta *log; /* the Secret; it is made at the first failure */
} HostDependents;

typedef struct HostView {
    const Pass *pass;
    const Host *host;
    HostDependents dependents;
    const Report *report; /* NULL unless the host's present user has written it */
    HeartbeatStatus heartbeat;
    NodeVisibility node_visibility;
    const char *node_problem; /* for NODES_UNREACHABLE */
    LinkView link;
    MachinePresence machine;
    const char *version;           /* that its Machine asks for now; may be NULL */
    bool machine_is_new;           /* it has never been provisioned */
    const char *earlier_machine;   /* one that is being deleted, and will delete a Node of this name; may be NULL */
    const StringList *node_labels; /* of its cluster; NULL if they are not known */
    KubeObjects profiles;          /* all of its namespace; borrowed */
} HostView;

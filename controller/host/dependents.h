/* The report, Lease, Role, RoleBinding and log Secret of an approved host.
 *
 * RBAC cannot keep a host out of the metadata of its Lease and its log. So no right depends on those two, and their
 * labels, annotations, owners and finalizers are put back. */
#pragma once

#include "controller/host/view.h"

/* Whether an object was made for this very host and its present user. */
bool dependent_is_current(const Host *host, const ObjectMeta *dependent);
/* Whether, besides, nothing has been added to its metadata. */
bool dependent_is_as_made(const Host *host, const ObjectMeta *object);

/* The name of the host that a dependent belongs to; borrowed, and NULL if its name is not of ours. */
const char *dependent_host_name(const KubeKind *kind, const ObjectMeta *dependent);

/* What went wrong with any of them in the previous pass, or NULL. */
const PlanFailure *dependents_failure(const HostView *view);

/* What a host may do just now, beyond what it always may. */
typedef struct HostRights {
    const char *secret_name; /* the one Secret that it may read, or NULL */
    bool writes_log;
    ProfileOrderList profiles; /* that it may read; borrowed */
} HostRights;

typedef struct DependentParts {
    PlanPart rights; /* brings an existing Role up to date */
    PlanPart access; /* makes or removes what lets the host's user in */
} DependentParts;

DependentParts dependents_plan(Plan *plan, const HostView *view, const HostRights *rights);

/* For a host that is gone or going, and `host` is then NULL or that. The garbage collector would miss an object whose
 * owners the host has changed, and wait for one with a finalizer. */
void dependents_plan_without_host(Plan *plan, const Pass *pass, const Host *host, const HostDependents *have);

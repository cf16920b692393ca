/* The objects that one explanation is made from, as they were read at one moment. */
#pragma once

#include "cli/common/subject.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/log_secret.h"
#include "lib/api/machine_deployment.h"
#include "lib/api/operation.h"
#include "lib/api/report.h"
#include "lib/kube/lease.h"

#define CONTROLLER_NAMESPACE "ferrule-system" /* as it is shipped */

typedef struct Facts {
    Timestamp now; /* by the API server's clock */
    LIST_OF(Lease) leader_leases;
    bool leader_seen_renewing;
    LIST_OF(Cluster) clusters;
    LIST_OF(MachineDeployment) deployments;
    LIST_OF(Machine) machines;
    LIST_OF(FerruleMachine) ferrule_machines;
    LIST_OF(Host) hosts;
    LIST_OF(Report) reports;
    LIST_OF(Operation) operations;
    LIST_OF(ObjectMeta) secrets;
    LIST_OF(Secret) logs;
} Facts;
DECLARE_SCHEMA(facts, Facts)

/* The object of that name in one of the lists, or NULL. The name may be NULL too. */
const void *facts_find(const void *items, size_t count, size_t item_size, const char *name);
#define FACTS_FIND(list, name) \
    ((const typeof(*(list)->items) *)facts_find((list)->items, (list)->count, sizeof *(list)->items, name))

/* The objects that belong with one subject. Each may be NULL. */
typedef struct Related {
    const Facts *facts;
    const char *namespace;
    const char *cluster_name;
    const Cluster *cluster;
    const MachineDeployment *deployment;
    const Machine *machine;
    const FerruleMachine *ferrule_machine;
    const Host *host;
    const Report *report;
    const Operation *operation;
} Related;

/* A machine is named by its Machine, or else by its FerruleMachine. */
Related related_to(const Facts *facts, const Subject *subject);

bool is_within_last(const Facts *facts, int64_t seconds, Timestamp time);

/* These give the names that lead from one object to the next, or NULL. Their arguments may be NULL. */
const char *machine_ferrule_name(const Machine *machine);
const char *ferrule_machine_owner_name(const FerruleMachine *machine);
const char *machine_deployment_name(const Machine *machine);
const char *host_operation_name(const Host *host);

/* The host that says most about an operation: one that has failed, else one that runs, else one that waits; or NULL. */
const OperationHost *operation_foremost_host(const Operation *operation);

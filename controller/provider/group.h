/* A group is the machines that are made alike, and that succeed one another: CLUSTER/NAME. */
#pragma once

#include "lib/api/host.h"
#include "lib/api/machine.h"

/* By its MachineDeployment, its control plane or else itself; allocated. */
char *machine_group(const Machine *machine);
/* Whether nothing will make a successor for it. */
bool machine_is_alone_in_group(const Machine *machine);

/* The two halves of a group. The first is allocated, and the second borrowed. */
char *group_cluster(const char *group);
const char *group_name(const char *group);

/* Cache indexes, each NAMESPACE/GROUP. A Machine that is being deleted is in none. */
char *group_index_of_machines(const void *machine);
char *group_index_of_unprovisioned_machines(const void *machine);
char *group_index_of_provisioned_hosts(const void *host);
char *group_index_of_reserved_hosts(const void *host);

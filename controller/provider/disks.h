/* Picks a host's disks for those that a machine asks for. Bootstrap data will format them, so whatever might hold data
 * or belong to someone else is taken only where the machine says so. */
#pragma once

#include "controller/provider/demand.h"
#include "lib/api/kept_disk.h"

/* Adds the group's kept disks, and else the smallest that will do, to the assignment and returns NULL; or returns what
 * the host lacks. Then `*ret_example` may name a disk whose data is in the way, and how to wipe it. Both are allocated.
 */
char *disks_resolve(const Demand *demand, const Host *host, const Report *report, Assignment *assignment,
                    char **ret_example);

/* Keeps a Demand's `lun_hosts` in step with a report's change. Either report may be NULL. */
void disks_count_lun_hosts(Map *lun_hosts, const Report *before, const Report *after);

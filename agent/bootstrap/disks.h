/* Whether the disks that were chosen from a report are still the devices behind their paths. */
#pragma once

#include "agent/work/run.h"
#include "lib/api/assignment.h"

/* With `untouched`, they must also be unused, and hold what they held; a kept one must only not be mounted. A prepare
 * hook is free to change that. */
MUST_USE int disks_verify(Run *run, const Assignment *assignment, bool untouched, Error *error);

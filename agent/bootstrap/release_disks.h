/* The last step of a release: the disks with `onRelease: Wipe` or `Erase`. */
#pragma once

#include "agent/work/run.h"

/* Returns 1 to go on. Otherwise the record says what has become of the work. */
MUST_USE int release_disks(Run *run, Error *error);

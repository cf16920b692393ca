/* Who uses block devices. A signature is no use: unlike the inventory's `inUse`, this goes by what runs. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/list.h"

/* Fails with -EBUSY, and says why, if one of these kernel names is mounted, swap, in /etc/fstab, behind a loop device,
 * or open in another process. */
MUST_USE int block_check_unused(const StringList *names, Error *error);

/* The device-mapper and md devices that lie on some disks, as udev assembles them at each boot. */
#pragma once

#include "agent/work/run.h"

/* Adds them to `devices`, which holds the disks and their partitions. Fails with -EBUSY unless all are idle, and lie on
 * nothing else. It changes nothing. */
MUST_USE int stack_survey(StringList *devices, Error *error);
/* Fails with -EBUSY if a block device that is not among `devices` is one of these physical volumes. */
MUST_USE int stack_check_volume_groups(const StringList *devices, const StringList *uuids, Error *error);
/* Takes away all that lies on the device, from the top down. */
MUST_USE int stack_dismantle(const Run *run, const char *name, Error *error);

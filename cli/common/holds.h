/* Words for what a host holds for a group. Both are allocated. */
#pragma once

#include "lib/api/host.h"

char *holds_describe_reservation(const Reservation *reservation);
char *holds_describe_kept_disk(const KeptDisk *kept);

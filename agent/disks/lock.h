/* The way to a disk that is to be written to: first lock it, which proves that it is the one that was chosen, and then
 * open it exclusively, which proves that nothing uses it. For the runner; all of this blocks. */
#pragma once

#include "lib/api/assignment.h"
#include "lib/api/inventory.h"

/* While it is open, the kernel gives its name to no other disk. */
typedef struct LockedDisk {
    Disk disk;  /* as it was once it was locked */
    char *node; /* /dev/sdb. Give programs this, as a link can move */
    int fd;     /* read-only, and not exclusive, so mkfs and sfdisk can claim the disk */
} LockedDisk;

/* Fails with -ESTALE if it is gone, or another. udev leaves a locked disk alone, so unlock it before
 * `udevadm settle`. `ret` is zeroed, and stays so on failure. */
MUST_USE int disk_lock(const ResolvedDisk *chosen, LockedDisk *ret, Error *error);
void locked_disk_clear(LockedDisk *locked);
DEFINE_AUTO_CLEAR(LockedDisk, locked_disk_clear)

/* Returns a descriptor of the same device for direct reads and writes. Fails with -EBUSY if the disk or a part of it is
 * mounted, swap, in /etc/fstab, open, or beneath another device; the system's disk always is. */
MUST_USE int disk_open_exclusively(const LockedDisk *locked, Error *error);

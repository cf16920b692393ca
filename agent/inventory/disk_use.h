/* Whether a disk is in use, as far as that shows without opening it. */
#pragma once

#include "agent/inventory/udev.h"
#include "lib/api/inventory.h"

/* The block devices that are mounted or are swap, each as "8:1", "sda1" or both; and the signature of a root
 * file system that spans disks. Sorted. */
StringList disk_use_list_busy(void);

/* `name` is a whole disk's, in /sys/block. */
bool disk_is_in_use(const char *name, const StringList *busy);
/* Whether it, a partition, or a volume or array above them is mounted or is swap; also if that cannot be told. */
bool disk_carries_a_mount(const char *name, const StringList *busy);
/* Its contents and label, once `in_use` is set. `device` may be NULL. */
void disk_read_contents(const char *name, struct udev_device *device, Disk *disk);

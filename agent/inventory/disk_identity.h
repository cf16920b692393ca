/* What tells one disk from another, from sysfs and udev's database. Strings are allocated, or NULL. */
#pragma once

#include "agent/inventory/udev.h"
#include "lib/api/inventory.h"
#include "lib/base/map.h"

/* `folder` is the disk's in /sys/block, and `device` may be NULL. */
char *disk_read_wwn(int folder, struct udev_device *device);
/* Vendor, model, serial number and firmware. */
void disk_read_labels(int folder, struct udev_device *device, Disk *disk);
/* Counts in `claims` each link that the device asks for. udev gives one that two ask for to either. */
void disk_claim_links(struct udev_device *device, Map *claims);
/* The most lasting of its names under /dev that needs no quoting, and that no other device claims. */
char *disk_choose_path(const char *name, struct udev_device *device, Map *claims);

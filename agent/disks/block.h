/* Block devices by their kernel names, such as sdb1 or dm-3, and how they lie on each other. Results are allocated. */
#pragma once

#include <sys/types.h>

#include "lib/api/inventory.h"

char *block_node(const char *name);
/* For messages: people know a mapping as vg-data, and not as dm-3. */
char *block_common_name(const char *name);
/* For a source in fstab: UUID=x is /dev/disk/by-uuid/x, and so on. */
char *block_path_of_source(const char *source);
/* 0 if it is not known. */
dev_t block_number(const char *name);
/* A line of a file in its sysfs folder, or NULL. */
char *block_attribute(const char *name, const char *file);
/* `folder` is "holders" for the devices that lie on it, or "slaves" for those that it lies on. */
StringList block_relatives(const char *name, const char *folder);
void block_add_partitions(const char *name, StringList *names);
/* The disk, any further path to it that no multipath mapping holds, and the partitions of those. */
StringList block_parts(const Disk *disk);

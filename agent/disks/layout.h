/* What lies within a disk: md arrays and logical volumes. It is read from the disk's own metadata, so it needs neither
 * their tools nor that they are active. That metadata is anybody's: no volume reaches past the one that holds it. */
#pragma once

#include "lib/base/error.h"
#include "lib/base/list.h"

/* A stretch of the disk that is a block device, or a piece of one. In bytes. */
typedef struct VolumePiece {
    int64_t start;
    int64_t size;
    int64_t offset;  /* where the piece begins in its device */
    int64_t stripes; /* over how many such stretches the device's data is dealt out from there */
} VolumePiece;

typedef struct DiskLayout {
    LIST_OF(VolumePiece) volumes; /* each after the one whose metadata tells of it */
    StringList physical_volumes;  /* the UUIDs of the other members of its volume groups */
} DiskLayout;

/* Adds a disk or a partition, and what lies within. It fails only if `fd` cannot be read. */
MUST_USE int disk_layout_add(DiskLayout *layout, int fd, int64_t start, int64_t size, Error *error);
void disk_layout_clear(DiskLayout *layout);
DEFINE_AUTO_CLEAR(DiskLayout, disk_layout_clear)

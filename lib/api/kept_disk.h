/* The records, in a host's spec, of the disks that hold a group's data. Pure. */
#pragma once

#include "lib/api/host.h"
#include "lib/api/report.h"

/* Whether nothing tells the two apart. That is enough to keep others off a disk, and not to hand it out. */
bool kept_disk_may_be(const KeptDisk *kept, const DigestDisk *disk);
/* The one disk that it surely is, or NULL. */
const DigestDisk *kept_disk_find(const KeptDisk *kept, const InventoryDigest *inventory);

/* The host's records, with those that this release of its assignment adds for `group`, as spec.keptDisks. NULL if it
 * adds none. */
json_t *kept_disks_after_release(const Host *host, const ReleaseOrder *order, const char *group);
/* For a merge patch: JSON's null if there are none. */
json_t *kept_disks_encode(const KeptDiskList *disks);

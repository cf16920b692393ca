/* The machine's disks, which are the only ones that bootstrap data can format or mount. */
#pragma once

#include "agent/bootstrap/volumes.h"
#include "agent/disks/lock.h"

typedef struct OwnDisk {
    const ResolvedDisk *chosen;
    LockedDisk locked;
    Volumes volumes;
} OwnDisk;
void own_disk_clear(OwnDisk *disk);
DEFINE_AUTO_CLEAR(OwnDisk, own_disk_clear)

typedef struct OwnVolume {
    OwnDisk disk;
    int64_t number;       /* as `device` names it */
    const Volume *volume; /* one of the disk's; NULL if it has no such partition */
} OwnVolume;
void own_volume_clear(OwnVolume *found);
DEFINE_AUTO_CLEAR(OwnVolume, own_volume_clear)

/* Finds what a path, PATH.N, LABEL= or UUID= names, and leaves its disk locked. Fails unless that is one thing, and on
 * one of the machine's disks. */
MUST_USE int own_volume_find(const Run *run, const char *device, OwnVolume *ret, Error *error);
/* After a write: unlocks the disk, lets udev see the change, and locks and reads it again. */
MUST_USE int own_disk_refresh(const Run *run, OwnDisk *disk, Error *error);

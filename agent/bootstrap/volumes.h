/* What is on a disk right now, read from the disk itself and not from udev's memory of it. */
#pragma once

#include "agent/cloud_config/storage.h"
#include "agent/work/run.h"

/* A disk, a partition, or a device that lies on those. */
typedef struct Volume {
    char *name;            /* the kernel's */
    int64_t number;        /* of a partition; else WHOLE_DISK or NOT_ON_DISK */
    char *partition_type;  /* as in a PartitionShare */
    StringList signatures; /* each type once: "ext4", "gpt", "LVM2_member" */
    char *label;           /* these two only if there is one signature */
    char *uuid;
} Volume;

typedef struct Volumes {
    LIST_OF(Volume) list; /* the disk, and then its partitions */
    TableType table;
} Volumes;
DECLARE_SCHEMA(volumes, Volumes)

/* `disk` is a kernel name. What cannot be read is an error. */
MUST_USE int volumes_read(const Run *run, const char *disk, Volumes *ret, Error *error);
/* Adds the arrays and logical volumes that lie on them. */
MUST_USE int volumes_add_stacked(const Run *run, Volumes *volumes, Error *error);

/* NULL if there is none. */
const Volume *volumes_find(const Volumes *volumes, int64_t number);
/* The type of its one signature; NULL if it has none, or several. */
const char *volume_type(const Volume *volume);
/* False for a disk that has a table, and for an extended partition. */
bool volume_can_hold_data(const Volumes *volumes, const Volume *volume);
/* 'sdb1 holds xfs, labelled "photos"'; allocated. */
char *volume_describe(const Volume *volume);

/* What the keys disk_setup, fs_setup and mounts ask for. */
#pragma once

#include "lib/base/schema.h"

typedef enum TableType {
    TABLE_UNSET, /* any that is there will do; a new one is MBR, if that can span the disk */
    TABLE_MBR,
    TABLE_GPT,
} TableType;
extern const char *const table_type_names[];

typedef struct PartitionShare {
    int64_t percent;
    char *type; /* "0x83", or a GUID in lower case; NULL if any will do */
} PartitionShare;

typedef struct TableStep {
    char *device;
    TableType type;
    LIST_OF(PartitionShare) layout; /* empty for "layout: true" */
    bool overwrite;
} TableStep;
DECLARE_SCHEMA(table_step, TableStep)

/* The members are cloud-init's keys. */
typedef struct FileSystemStep {
    char *device;
    char *filesystem;
    char *label;
    char *partition; /* "any", "auto", "none" or a number */
    char *replace_fs;
    StringList extra_opts;
    bool overwrite;
} FileSystemStep;
DECLARE_SCHEMA(file_system_step, FileSystemStep)

/* The fields of fstab, none of them NULL. */
typedef struct MountStep {
    char *source;
    char *target; /* "none" for swap */
    char *type;
    char *options;
    char *dump;
    char *pass;
} MountStep;
DECLARE_SCHEMA(mount_step, MountStep)

#define MAX_PARTITIONS 128
#define WHOLE_DISK 0
#define NOT_ON_DISK (-1)
/* What `device` names of the disk at `path`, by its text: N for PATH-partN and PATH.N, or one of the two above. */
int device_partition_number(const char *device, const char *path);

/* A PartitionShare's type as that kind of table has it; NULL if it has no such type. */
const char *partition_type_in(TableType table, const char *type);

bool mount_has_option(const MountStep *mount, const char *option);
bool mount_is_swap(const MountStep *mount);
/* Whether `path` is `folder`, or lies below it. */
bool path_is_within(const char *path, const char *folder);
/* Whether a mount there would hide the system's files or the agent's. */
bool mount_point_is_vital(const char *path);

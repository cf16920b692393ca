#include "agent/cloud_config/storage.h"

#include <ctype.h>

#include "lib/base/text.h"

const char *const table_type_names[] = {"", "mbr", "gpt", NULL};

/* clang-format off */
static DEFINE_SCHEMA(partition_share_schema, PartitionShare,
    FIELD(PartitionShare, percent, "percent"),
    FIELD(PartitionShare, type, "type"));

DEFINE_SCHEMA(table_step_schema, TableStep,
    FIELD(TableStep, device, "device"),
    FIELD_ENUM(TableStep, type, "tableType", table_type_names),
    FIELD_LIST(TableStep, layout, "layout", partition_share_schema),
    FIELD_ALWAYS(TableStep, overwrite, "overwrite"));

DEFINE_SCHEMA(file_system_step_schema, FileSystemStep,
    FIELD(FileSystemStep, device, "device"),
    FIELD(FileSystemStep, filesystem, "filesystem"),
    FIELD(FileSystemStep, label, "label"),
    FIELD(FileSystemStep, partition, "partition"),
    FIELD(FileSystemStep, replace_fs, "replace_fs"),
    FIELD(FileSystemStep, extra_opts, "extra_opts"),
    FIELD(FileSystemStep, overwrite, "overwrite"));

DEFINE_SCHEMA(mount_step_schema, MountStep,
    FIELD(MountStep, source, "source"),
    FIELD(MountStep, target, "target"),
    FIELD(MountStep, type, "type"),
    FIELD(MountStep, options, "options"),
    FIELD(MountStep, dump, "dump"),
    FIELD(MountStep, pass, "pass"));

static const struct {
    const char *mbr;
    const char *gpt;
} partition_types[] = {
    {"0x7", "ebd0a0a2-b9e5-4433-87c0-68b6b72699c7"},  /* NTFS */
    {"0xc", "ebd0a0a2-b9e5-4433-87c0-68b6b72699c7"},  /* FAT32 */
    {"0x82", "0657fd6d-a4ab-43c4-84e5-0933c84b4f4f"}, /* swap */
    {"0x83", "0fc63daf-8483-4772-8e79-3d69d8477de4"}, /* Linux */
    {"0x8e", "e6d6d379-f507-44c2-a23c-238f2a3df928"}, /* LVM */
    {"0xef", "c12a7328-f81f-11d2-ba4b-00a0c93ec93b"}, /* EFI */
    {"0xfd", "a19d880f-05fc-4d3b-a006-743f0f84911e"}, /* RAID */
};
/* clang-format on */

int device_partition_number(const char *device, const char *path) {
    const char *rest = text_after_prefix(device, path);
    if (!rest || !*rest)
        return rest ? WHOLE_DISK : NOT_ON_DISK;
    const char *digits = text_after_prefix(rest, "-part") ?: text_after_prefix(rest, ".");
    int64_t number;
    if (!digits || !isdigit((unsigned char)*digits) || !text_parse_int(digits, 10, &number))
        return NOT_ON_DISK;
    return number >= 1 && number <= MAX_PARTITIONS ? (int)number : NOT_ON_DISK;
}

const char *partition_type_in(TableType table, const char *type) {
    bool is_code = text_after_prefix(type, "0x");
    if (table != TABLE_GPT)
        return is_code ? type : NULL;
    FOR_EACH_IN_ARRAY(known, partition_types)
        if (streq(known->mbr, type))
            return known->gpt;
    return is_code ? NULL : type;
}

bool mount_has_option(const MountStep *mount, const char *option) {
    AUTO(string_list_clear) StringList options = string_list_split(mount->options, ",");
    return string_list_contains(&options, option);
}

bool mount_is_swap(const MountStep *mount) {
    return streq(mount->type, "swap");
}

bool path_is_within(const char *path, const char *folder) {
    const char *rest = text_after_prefix(path, folder);
    return rest && (!*rest || *rest == '/' || streq(folder, "/"));
}

bool mount_point_is_vital(const char *path) {
    static const char *const folders[] = {
        "/bin", "/boot", "/dev", "/etc/ferrule", "/etc/systemd", "/lib",       "/lib64",    "/proc",
        "/run", "/sbin", "/sys", "/usr/bin",     "/usr/lib",     "/usr/lib64", "/usr/sbin", "/var/lib/ferrule",
    };
    FOR_EACH_IN_ARRAY(folder, folders)
        if (path_is_within(*folder, path))
            return true;
    return path_is_within(path, "/var/lib/ferrule");
}

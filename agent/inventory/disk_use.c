#include "agent/inventory/disk_use.h"

#include "agent/inventory/sysfs.h"
#include "agent/inventory/udev.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define MAX_MOUNT_TABLE_BYTES (32 * 1024 * 1024)
#define MAX_STACK_DEPTH 16
/* Their owners open a disk without the kernel listing a holder, or have not assembled it yet. */
#define MEMBER_SIGNATURES \
    "BitLocker DM_integrity DM_snapshot_cow DM_verity_hash bcache bcachefs ceph_bluestore crypto_LUKS drbd " \
    "drbdmanage_control_volume drbdproxy_datalog gfs gfs2 jbd mpool ocfs2 oracleasm stratis swsuspend " \
    "VMFS vdo xfs_external_log"

static void add_once(StringList *list, const char *text) {
    if (text && !string_list_contains(list, text))
        string_list_add(list, text);
}

static StringList read_lines(const char *path) {
    AUTO(buffer_clear) Buffer table = {0};
    sysfs_read(AT_FDCWD, path, MAX_MOUNT_TABLE_BYTES, &table);
    return string_list_split(buffer_text(&table), "\n");
}

/* The third field is the device's number; major 0 is for file systems without one device. */
static void add_mounted(StringList *busy) {
    AUTO(string_list_clear) StringList mounts = read_lines("/proc/self/mountinfo");
    FOR_EACH(line, &mounts) {
        AUTO(string_list_clear) StringList fields = string_list_split(*line, " ");
        if (fields.count > 2 && !text_after_prefix(fields.items[2], "0:"))
            add_once(busy, fields.items[2]);
        /* Which disks are under such a root does not show, so all with its signature count. */
        if (fields.count > 4 && streq(fields.items[4], "/") && strstr(*line, " - zfs "))
            add_once(busy, "zfs_member");
        if (fields.count > 4 && streq(fields.items[4], "/") && strstr(*line, " - bcachefs "))
            add_once(busy, "bcachefs");
    }
}

static void add_btrfs_members(StringList *busy) {
    AUTO(string_list_clear) StringList file_systems = sysfs_list(AT_FDCWD, "/sys/fs/btrfs", "");
    FOR_EACH(id, &file_systems) {
        AUTO(free) char *path = xasprintf("/sys/fs/btrfs/%s/devices", *id);
        AUTO(string_list_clear) StringList members = sysfs_list(AT_FDCWD, path, "");
        FOR_EACH(member, &members)
            add_once(busy, *member);
    }
}

static void add_swap(StringList *busy) {
    AUTO(string_list_clear) StringList swaps = read_lines("/proc/swaps");
    FOR_EACH(line, &swaps) {
        (*line)[strcspn(*line, " \t")] = '\0';
        add_once(busy, text_after_prefix(*line, "/dev/"));
    }
}

StringList disk_use_list_busy(void) {
    StringList busy = {0};
    add_mounted(&busy);
    add_btrfs_members(&busy);
    add_swap(&busy);
    string_list_sort(&busy);
    return busy;
}

static char *read_signature(const char *name) {
    AUTO(udev_device_unref) struct udev_device *device = device_from_udev("block", name);
    return xstrdup(device_property(device, "ID_FS_TYPE") ?: "");
}

static bool is_listed(int folder, const char *name, const StringList *busy) {
    AUTO(free) char *number = sysfs_line(folder, "dev");
    return string_list_contains(busy, name) || (number && string_list_contains(busy, number));
}

static bool is_busy_itself(int folder, const char *name, const StringList *busy) {
    if (is_listed(folder, name, busy))
        return true;
    AUTO(free) char *type = read_signature(name);
    /* Each path to a multipath disk is an mpath_member, whatever is on it. */
    return word_is_among(type, MEMBER_SIGNATURES) || (text_has_suffix(type, "_member") && !streq(type, "mpath_member"));
}

static bool is_used(int folder, const char *name, const StringList *busy, bool whole) {
    if (is_busy_itself(folder, name, busy))
        return true;
    AUTO(string_list_clear) StringList holders = sysfs_list(folder, "holders", "");
    FOR_EACH(holder, &holders) {
        /* The partitions of a multipath disk are mappings that hold it. */
        AUTO(free) char *path = xasprintf("/sys/block/%s", *holder);
        AUTO(close) int mapping = sysfs_open(AT_FDCWD, path);
        AUTO(free) char *uuid = sysfs_line(mapping, "dm/uuid");
        if (!whole || !text_after_prefix(uuid, "part") || is_used(mapping, *holder, busy, false))
            return true;
    }
    return false;
}

bool disk_is_in_use(const char *name, const StringList *busy) {
    AUTO(free) char *path = xasprintf("/sys/block/%s", name);
    AUTO(close) int folder = sysfs_open(AT_FDCWD, path);
    if (is_used(folder, name, busy, true))
        return true;
    AUTO(string_list_clear) StringList partitions = sysfs_list(folder, ".", name);
    FOR_EACH(partition, &partitions) {
        AUTO(close) int inner = sysfs_open(folder, *partition);
        if (is_used(inner, *partition, busy, false))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool carries_a_mount(int parent, const char *name, const StringList *busy, int depth) {
    AUTO(close) int folder = sysfs_open(parent, name);
    AUTO(free) char *type = read_signature(name);
    if (folder < 0 || depth > MAX_STACK_DEPTH || is_listed(folder, name, busy) || string_list_contains(busy, type))
        return true;
    AUTO(string_list_clear) StringList partitions = sysfs_list(folder, ".", name);
    FOR_EACH(partition, &partitions)
        if (carries_a_mount(folder, *partition, busy, depth + 1))
            return true;
    AUTO(close) int block = sysfs_open(AT_FDCWD, "/sys/block");
    AUTO(string_list_clear) StringList holders = sysfs_list(folder, "holders", "");
    FOR_EACH(holder, &holders)
        if (carries_a_mount(block, *holder, busy, depth + 1))
            return true;
    return false;
}

bool disk_carries_a_mount(const char *name, const StringList *busy) {
    AUTO(close) int block = sysfs_open(AT_FDCWD, "/sys/block");
    return carries_a_mount(block, name, busy, 0);
}

/* udev's rules skip some devices, whose want of a signature then says nothing. */
static bool was_probed(const char *name, struct udev_device *device) {
    static const char *const prefixes[] = {"sd", "nvme", "vd", "xvd", "mmcblk", "cciss", "dasd", "dm-"};
    static const char *const vetoes[] = {"UDEV_DISABLE_PERSISTENT_STORAGE_RULES_FLAG",
                                         "UDEV_DISABLE_PERSISTENT_STORAGE_BLKID_FLAG",
                                         "DM_UDEV_DISABLE_DISK_RULES_FLAG",
                                         "DM_NOSCAN",
                                         "DM_SUSPENDED",
                                         "ID_PROCESSING"};
    if (!device || udev_device_get_is_initialized(device) <= 0 || device_property(device, "UDEV_WORKER_FAILED"))
        return false;
    FOR_EACH_IN_ARRAY(veto, vetoes)
        if (streq(device_property(device, *veto), "1"))
            return false;
    FOR_EACH_IN_ARRAY(prefix, prefixes)
        if (text_after_prefix(name, *prefix))
            return true;
    return false;
}

void disk_read_contents(const char *name, struct udev_device *device, Disk *disk) {
    AUTO(free) char *path = xasprintf("/sys/block/%s", name);
    AUTO(string_list_clear) StringList partitions = sysfs_list(AT_FDCWD, path, name);
    const char *const findings[] = {
        device_property(device, "ID_FS_TYPE"),
        device_property(device, "ID_PART_TABLE_TYPE"),
        device_property(device, "ID_FS_AMBIVALENT") ? "ambivalent" : NULL,
        partitions.count > 0 ? "partitions" : NULL,
        !disk->in_use && was_probed(name, device) ? DISK_BLANK : NULL, /* blkid does not know every user of a disk */
    };
    FOR_EACH_IN_ARRAY(finding, findings)
        if (!disk->contents && !text_is_empty(*finding))
            disk->contents = inventory_text(*finding);
    disk->label = inventory_text(device_property(device, "ID_FS_LABEL"));
}

#include "agent/disks/lock.h"

#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "agent/disks/block.h"
#include "agent/disks/users.h"
#include "agent/inventory/scan.h"
#include "agent/inventory/sysfs.h"
#include "lib/base/text.h"

#define LOCK_TIME_LIMIT SECONDS(60)
#define LOCK_POLL MILLISECONDS(20)

static bool has_identity(const Disk *disk, const ResolvedDisk *chosen) {
    return streq(chosen->serial, disk->serial) && streq(chosen->wwn, disk->wwn) &&
           chosen->size_bytes == disk->size_bytes;
}

/* The path counts too, since cheap enclosures give all their disks one identity. A kernel name says nothing. */
static int find_chosen(const ResolvedDisk *chosen, Disk *ret, Error *error) {
    bool has_link = text_after_prefix(chosen->path, "/dev/disk/");
    if (!has_link && !chosen->serial && !chosen->wwn)
        return error_set(error, ESTALE, "it has no serial number, WWN or link in /dev/disk to know it by");

    AUTO(inventory_clear) Inventory inventory = {0};
    inventory_scan(&inventory, SCAN_DISKS, NULL);
    Disk *found = NULL;
    bool path_exists = false;
    FOR_EACH(disk, &inventory.disks) {
        bool is_there = streq(disk->path, chosen->path);
        path_exists |= is_there;
        if (!has_identity(disk, chosen) || (has_link && !is_there))
            continue;
        if (found)
            return error_set(error, ESTALE, "%s and %s have the same serial number, WWN and size", found->name,
                             disk->name);
        found = disk;
    }
    if (!found)
        return error_set(error, ESTALE, "%s",
                         path_exists ? "the device there has another serial number, WWN or size"
                                     : "that path no longer leads to exactly one disk");
    disk_clear(ret);
    *ret = TAKE(*found);
    return 0;
}

/* udev holds a shared lock while it looks at a disk. */
static int await_lock(const LockedDisk *locked, Error *error) {
    for (Usec deadline = clock_monotonic() + LOCK_TIME_LIMIT; flock(locked->fd, LOCK_EX | LOCK_NB) < 0;) {
        if (errno != EWOULDBLOCK)
            return error_set_errno(error, errno, "cannot lock %s", locked->node);
        if (clock_monotonic() >= deadline)
            return error_set(error, EBUSY, "another program keeps %s locked", locked->node);
        usleep(LOCK_POLL);
    }
    return 0;
}

static int check_opened_device(const LockedDisk *locked, Error *error) {
    struct stat status;
    uint64_t size;
    if (fstat(locked->fd, &status) < 0 || !S_ISBLK(status.st_mode) || ioctl(locked->fd, BLKGETSIZE64, &size) < 0)
        return error_set(error, ESTALE, "%s is not a block device", locked->node);
    if (status.st_rdev != block_number(locked->disk.name) || size != (uint64_t)locked->disk.size_bytes)
        return error_set(error, ESTALE, "%s is another device than the kernel's %s", locked->node, locked->disk.name);
    return 0;
}

int disk_lock(const ResolvedDisk *chosen, LockedDisk *ret, Error *error) {
    AUTO(disk_clear) Disk seen = {0};
    int r = find_chosen(chosen, &seen, error);
    if (r < 0)
        return r;
    AUTO(locked_disk_clear) LockedDisk locked = {.node = block_node(seen.name)};
    locked.fd = open(locked.node, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (locked.fd < 0)
        return error_set_errno(error, errno, "cannot open %s", locked.node);
    /* Only a look after the open says which disk has been opened. */
    r = await_lock(&locked, error) ?: find_chosen(chosen, &locked.disk, error) ?: check_opened_device(&locked, error);
    if (r >= 0)
        *ret = TAKE(locked);
    return r;
}

void locked_disk_clear(LockedDisk *locked) {
    if (locked->node && locked->fd >= 0)
        close(locked->fd);
    free(TAKE(locked->node));
    disk_clear(&locked->disk);
}

int disk_open_exclusively(const LockedDisk *locked, Error *error) {
    if (locked->disk.read_only)
        return error_set(error, EROFS, "%s is read-only", locked->node);
    AUTO(string_list_clear) StringList parts = block_parts(&locked->disk);
    int r = block_check_unused(&parts, error);
    if (r < 0)
        return r;
    FOR_EACH(part, &parts) {
        AUTO(string_list_clear) StringList holders = block_relatives(*part, "holders");
        if (holders.count > 0)
            return error_set(error, EBUSY, "%s lies on %s", holders.items[0], *part);
    }

    /* This also shows a mount in another namespace, and an imported ZFS pool. */
    AUTO(free) char *same = xasprintf("/proc/self/fd/%d", locked->fd);
    int fd = open(same, O_RDWR | O_EXCL | O_DIRECT | O_CLOEXEC);
    if (fd < 0 && errno == EBUSY)
        return error_set(error, EBUSY, "the kernel or a program has claimed %s", locked->node);
    return fd < 0 ? error_set_errno(error, errno, "cannot open %s for writing", locked->node) : fd;
}

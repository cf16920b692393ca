#include "agent/disks/users.h"

#include <mntent.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "agent/disks/block.h"
#include "agent/inventory/disk_use.h"
#include "agent/inventory/sysfs.h"
#include "lib/base/text.h"

#define TIME_TO_CLOSE SECONDS(2) /* for udev, smartd and the like, which only have a look */
#define LOOK_INTERVAL MILLISECONDS(200)

DEFINE_AUTO(FILE *, endmntent)

/* The one of `names` that `path` leads to, or NULL. No file server is asked, as one may hang. */
static const char *device_at(int folder, const char *path, const StringList *names) {
    struct statx status;
    if (statx(folder, path, AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT, STATX_TYPE, &status) < 0 || !S_ISBLK(status.stx_mode))
        return NULL;
    FOR_EACH(name, names)
        if (block_number(*name) == makedev(status.stx_rdev_major, status.stx_rdev_minor))
            return *name;
    return NULL;
}

PRINTF(3, 4) static int say_used(Error *error, const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *how = xvasprintf(format, arguments), *known_as = block_common_name(name);
    va_end(arguments);
    return error_set(error, EBUSY, "%s is %s", known_as, how);
}

static int check_mounts(const StringList *names, Error *error) {
    AUTO(string_list_clear) StringList busy = disk_use_list_busy();
    FOR_EACH(name, names) {
        AUTO(free) char *number = block_attribute(*name, "dev");
        if (string_list_contains(&busy, *name) || (number && string_list_contains(&busy, number)))
            return say_used(error, *name, "mounted, or is swap");
    }
    return 0;
}

/* Such as an EFI partition that is mounted on demand. Without it, the next boot might not end. */
static int check_fstab(const StringList *names, Error *error) {
    AUTO(endmntent) FILE *fstab = setmntent("/etc/fstab", "re");
    if (!fstab)
        return errno == ENOENT ? 0 : error_set_errno(error, errno, "/etc/fstab");
    for (const struct mntent *entry; (entry = getmntent(fstab));) {
        AUTO(free) char *path = block_path_of_source(entry->mnt_fsname);
        const char *name = device_at(AT_FDCWD, path, names);
        if (name)
            return say_used(error, name, "in /etc/fstab, for %s", entry->mnt_dir);
    }
    return 0;
}

static int check_loop_devices(const StringList *names, Error *error) {
    AUTO(string_list_clear) StringList loops = sysfs_list(AT_FDCWD, "/sys/block", "loop");
    FOR_EACH(loop, &loops) {
        AUTO(free) char *file = block_attribute(*loop, "loop/backing_file");
        const char *name = file ? device_at(AT_FDCWD, file, names) : NULL;
        if (name)
            return say_used(error, name, "behind %s", *loop);
    }
    return 0;
}

/* O_EXCL does not notice a program that has opened a disk without it, as QEMU does. */
static int check_processes(const StringList *names, Error *error) {
    AUTO(close) int proc = sysfs_open(AT_FDCWD, "/proc");
    AUTO(string_list_clear) StringList entries = sysfs_list(proc, ".", "");
    FOR_EACH(entry, &entries) {
        int64_t pid;
        if (!text_parse_int(*entry, 10, &pid) || pid == getpid())
            continue;
        AUTO(close) int process = sysfs_open(proc, *entry);
        AUTO(close) int open_files = sysfs_open(process, "fd");
        AUTO(string_list_clear) StringList descriptors = sysfs_list(open_files, ".", "");
        FOR_EACH(descriptor, &descriptors) {
            const char *name = device_at(open_files, *descriptor, names);
            AUTO(free) char *program = name ? sysfs_text(process, "comm") : NULL;
            if (name)
                return say_used(error, name, "open in the process %s (%s)", *entry, program ?: "unknown");
        }
    }
    return 0;
}

int block_check_unused(const StringList *names, Error *error) {
    int r = check_mounts(names, error) ?: check_fstab(names, error) ?: check_loop_devices(names, error);
    if (r < 0)
        return r;
    Usec deadline = clock_monotonic() + TIME_TO_CLOSE;
    while ((r = check_processes(names, error)) < 0 && clock_monotonic() < deadline)
        usleep(LOOK_INTERVAL);
    return r;
}

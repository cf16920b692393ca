#include "agent/bootstrap/own_disks.h"

#include <sys/stat.h>

#include "agent/disks/block.h"
#include "lib/base/text.h"

void own_disk_clear(OwnDisk *disk) {
    locked_disk_clear(&disk->locked);
    volumes_clear(&disk->volumes);
}

void own_volume_clear(OwnVolume *found) {
    own_disk_clear(&found->disk);
}

static int lock_and_read(const Run *run, OwnDisk *disk, Error *error) {
    int r = disk_lock(disk->chosen, &disk->locked, error);
    r = r ?: volumes_read(run, disk->locked.disk.name, &disk->volumes, error);
    return r < 0 ? error_wrap(error, r, "the disk %s, %s", disk->chosen->name, disk->chosen->path) : 0;
}

static void settle(const Run *run) {
    run_program_succeeds(run, ARGV("udevadm", "settle"), NULL);
}

int own_disk_refresh(const Run *run, OwnDisk *disk, Error *error) {
    AUTO(free) char *parent = xasprintf("--parent-match=/sys/class/block/%s", disk->locked.disk.name);
    own_disk_clear(disk);
    /* Before systemd 251, udev drops the events of a locked disk. */
    run_program_succeeds(run, ARGV("udevadm", "trigger", "--action=change", parent), NULL);
    settle(run);
    return lock_and_read(run, disk, error);
}

/* The value of TAG=VALUE, TAG="VALUE" or the same as a link; NULL for any other form. Allocated. */
static char *tag_value(const char *device, const char *tag, const char *folder) {
    const char *value = text_after_prefix(device, tag) ?: text_after_prefix(device, folder);
    bool quoted = value && value[0] == '"' && text_has_suffix(value + 1, "\"");
    return quoted ? xstrndup(value + 1, strlen(value) - 2) : xstrdup(value);
}

/* udev gives the link for a label to any one device that has it, so these go by what the machine's disks hold. */
static bool is_named(const Volume *volume, const char *device) {
    AUTO(free) char *label = tag_value(device, "LABEL=", "/dev/disk/by-label/");
    AUTO(free) char *uuid = tag_value(device, "UUID=", "/dev/disk/by-uuid/");
    if (label || uuid)
        return label ? streq(label, volume->label) : streq(uuid, volume->uuid);
    AUTO(free) char *path = block_path_of_source(device);
    struct stat status;
    return stat(path, &status) == 0 && S_ISBLK(status.st_mode) && status.st_rdev == block_number(volume->name);
}

static int search_disk(const Run *run, const ResolvedDisk *chosen, const char *device, OwnVolume *found, Error *error) {
    AUTO(own_disk_clear) OwnDisk disk = {chosen};
    int r = lock_and_read(run, &disk, error) ?: volumes_add_stacked(run, &disk.volumes, error);
    if (r < 0)
        return r;
    const Volume *earlier = found->volume;
    FOR_EACH(volume, &disk.volumes.list) {
        if (!is_named(volume, device) || (found->volume && streq(found->volume->name, volume->name)))
            continue;
        if (found->volume)
            return error_set(error, ENOTUNIQ, "both %s and %s are %s: name the disk by its path", found->volume->name,
                             volume->name, device);
        found->volume = volume;
        found->number = volume->number;
    }
    if (found->volume != earlier)
        found->disk = TAKE(disk);
    return 0;
}

/* One disk's path can look like a partition of another's, so the longest counts. */
static const ResolvedDisk *find_by_path(const Assignment *assignment, const char *device) {
    const ResolvedDisk *best = NULL;
    FOR_EACH(chosen, &assignment->disks)
        if (chosen->path && device_partition_number(device, chosen->path) != NOT_ON_DISK &&
            (!best || strlen(chosen->path) > strlen(best->path)))
            best = chosen;
    return best;
}

int own_volume_find(const Run *run, const char *device, OwnVolume *ret, Error *error) {
    const Assignment *assignment = &run->job->variables.assignment;
    settle(run); /* a command may just have made it */
    ret->disk.chosen = find_by_path(assignment, device);
    if (ret->disk.chosen) {
        ret->number = device_partition_number(device, ret->disk.chosen->path);
        int r = lock_and_read(run, &ret->disk, error);
        ret->volume = volumes_find(&ret->disk.volumes, ret->number);
        return r;
    }

    int r = 0;
    bool has_kept = false;
    FOR_EACH(chosen, &assignment->disks) {
        r = r ?: search_disk(run, chosen, device, ret, error);
        has_kept |= chosen->kept;
    }
    if (r < 0) {
        ret->volume = NULL;
        return r;
    }
    if (ret->volume)
        return 0;
    return error_set(error, ENODEV, "%s is not on any disk that the FerruleMachine's spec.disks chose%s", device,
                     has_kept ? "; the file system of a kept disk keeps the label that it had" : "");
}

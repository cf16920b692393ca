#include "agent/disks/wipe.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "agent/disks/block.h"
#include "agent/disks/lock.h"
#include "agent/disks/stack.h"
#include "agent/disks/zeroing.h"
#include "agent/inventory/scan.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define DEFAULT_STALL_SECONDS 3600
#define UDEV_TIME_LIMIT_SECONDS 120
#define LOOK_INTERVAL MILLISECONDS(50)
#define REPORT_INTERVAL SECONDS(5)
#define SECTOR 512
#define PARTX_NO_TABLE 1
#define BLKID_NOTHING_FOUND 2

typedef struct WipedDisk {
    WipeTarget *target;
    LockedDisk locked;
    Zeroing zeroing;
} WipedDisk;

typedef struct Wipe {
    Run *run;
    RecordStage stage;
    LIST_OF(WipedDisk) disks;
    StringList devices; /* the disks, their partitions, and what lies on those */
} Wipe;

typedef int (*WipeStep)(Wipe *wipe, WipedDisk *disk, Error *error);

static void release_disk(WipedDisk *disk) {
    if (disk->zeroing.fd >= 0)
        close(TAKE_FD(disk->zeroing.fd));
    free(TAKE(disk->zeroing.ranges).items);
    locked_disk_clear(&disk->locked);
}

static void wipe_clear(Wipe *wipe) {
    FOR_EACH(disk, &wipe->disks)
        release_disk(disk);
    free(wipe->disks.items);
    string_list_clear(&wipe->devices);
    run_clear_time_limit(wipe->run);
}
DEFINE_AUTO_CLEAR(Wipe, wipe_clear)

static void renew_time_limit(Run *run) {
    run_set_time_limit(run, run->job->order.timeout_seconds ?: DEFAULT_STALL_SECONDS);
}

static int for_each_disk(Wipe *wipe, WipeStep step, Error *error) {
    FOR_EACH(disk, &wipe->disks) {
        renew_time_limit(wipe->run);
        int r = step(wipe, disk, error);
        if (r < 0)
            return error_wrap(error, r, "the disk %s, %s", disk->target->chosen->name, disk->target->chosen->path);
    }
    return 0;
}

static int lock(Wipe *wipe, WipedDisk *disk, Error *error) {
    int r = disk_lock(disk->target->chosen, &disk->locked, error);
    if (r < 0)
        return r;
    AUTO(string_list_clear) StringList parts = block_parts(&disk->locked.disk);
    FOR_EACH(part, &parts)
        string_list_add(&wipe->devices, *part);
    return 0;
}

/* From the table and not from the kernel, which has no partitions of a multipath disk. */
static int add_partitions(const Run *run, const LockedDisk *locked, DiskLayout *layout, Error *error) {
    const char *const *partx = ARGV("partx", "--raw", "--noheadings", "--output", "START,SECTORS", locked->node);
    if (run_program(run, partx, NULL, NULL) == PARTX_NO_TABLE)
        return 0;
    AUTO(string_list_clear) StringList lines = {0};
    int r = run_program_lines(run, partx, &lines, error);
    FOR_EACH(line, &lines) {
        AUTO(string_list_clear) StringList words = string_list_split(*line, " ");
        int64_t start, size, sectors = locked->disk.size_bytes / SECTOR;
        if (words.count != 2 || !text_parse_int(words.items[0], 10, &start) ||
            !text_parse_int(words.items[1], 10, &size))
            return error_set(error, EPROTO, "partx printed something other than partitions");
        if (start >= 0 && start < sectors && size > 0)
            r = r ?: disk_layout_add(layout, locked->fd, start * SECTOR, MIN(size, sectors - start) * SECTOR, error);
    }
    return r;
}

static int plan(Wipe *wipe, WipedDisk *disk, Error *error) {
    const LockedDisk *locked = &disk->locked;
    if (ioctl(locked->fd, BLKFLSBUF) < 0) /* writes through a partition or a mapping pass the disk's cache by */
        return error_set_errno(error, errno, "cannot flush it");
    AUTO(disk_layout_clear) DiskLayout layout = {0};
    int r = disk_layout_add(&layout, locked->fd, 0, locked->disk.size_bytes, error);
    r = r ?: add_partitions(wipe->run, locked, &layout, error);
    /* An erase needs no layout, and may be what fixes a sector that cannot be read. */
    if (r < 0 && !disk->target->erase)
        return r;
    disk->zeroing.ranges = disk->target->erase ? ranges_of_whole_disk(locked->disk.size_bytes)
                                               : ranges_of_signatures(&layout, locked->disk.sector_bytes ?: SECTOR);
    return stack_check_volume_groups(&wipe->devices, &layout.physical_volumes, error);
}

static int dismantle(Wipe *wipe, WipedDisk *disk, Error *error) {
    return stack_dismantle(wipe->run, disk->locked.disk.name, error);
}

static int claim(UNUSED Wipe *wipe, WipedDisk *disk, Error *error) {
    disk->zeroing.fd = disk_open_exclusively(&disk->locked, error);
    return MIN(disk->zeroing.fd, 0);
}

static int save_progress(const Wipe *wipe, int64_t done, int64_t total, Usec elapsed, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    bool erases = false;
    FOR_EACH(disk, &wipe->disks) {
        string_list_add(&names, disk->target->chosen->name);
        erases |= disk->target->erase;
    }
    AUTO(free) char *listed = names.count > 3 ? xasprintf("%zu disks", names.count) : string_list_join(&names, ", ");
    AUTO(free) char *size = text_format_bytes(total);
    Buffer message = {0};
    buffer_printf(&message, "%s %s", erases ? "erasing" : "wiping", listed);
    if (erases)
        buffer_printf(&message, ": %" PRId64 "%% of %s", done * 100 / total, size);
    if (erases && done > 0) {
        AUTO(free) char *left =
            clock_format_duration((int64_t)((double)elapsed / 1e6 / (double)done * (double)(total - done)));
        buffer_printf(&message, ", about %s left", left);
    }
    run_log(wipe->run, "%s", message.data);
    return run_save(wipe->run, wipe->stage,
                    (WorkResult){.reason = xstrdup(reason_name(REASON_Wiping)),
                                 .step = xstrdup(STEP_WIPE),
                                 .message = buffer_take(&message)},
                    error);
}

/* Each report is a write to the API server, so there is at most one for each percent. */
static void follow_progress(Wipe *wipe, int64_t total) {
    Usec start = clock_monotonic(), reported_at = start;
    int64_t seen = 0, reported_percent = 0;
    for (bool is_at_work = true; is_at_work;) {
        usleep(LOOK_INTERVAL);
        int64_t done = 0;
        is_at_work = false;
        FOR_EACH(disk, &wipe->disks) {
            disk->zeroing.must_stop = run_stop_requested();
            is_at_work |= !disk->zeroing.has_ended;
            done += disk->zeroing.bytes_done;
        }
        if (done > seen)
            renew_time_limit(wipe->run);
        seen = done;
        Usec now = clock_monotonic();
        if (!is_at_work || done * 100 / total == reported_percent || now < reported_at + REPORT_INTERVAL)
            continue;
        reported_percent = done * 100 / total;
        reported_at = now;
        Error error;
        if (save_progress(wipe, done, total, now - start, &error) < 0) /* no cause to stop halfway */
            run_log(wipe->run, "%s", error.message);
    }
}

static int zero(Wipe *wipe, Error *error) {
    int64_t total = 0;
    FOR_EACH(disk, &wipe->disks)
        FOR_EACH(range, &disk->zeroing.ranges)
            total += range->size;
    if (total <= 0)
        return error_set(error, ENOMEDIUM, "the disks have no blocks");
    int r = save_progress(wipe, 0, total, 0, error);
    if (r < 0)
        return r;
    FOR_EACH(disk, &wipe->disks)
        zeroing_start(&disk->zeroing);
    follow_progress(wipe, total);
    FOR_EACH(disk, &wipe->disks) {
        zeroing_finish(&disk->zeroing);
        disk->target->is_zeroed = disk->zeroing.result >= 0;
    }
    return 0;
}

static int conclude(Wipe *wipe, WipedDisk *disk, Error *error) {
    if (disk->zeroing.result < 0)
        return error_set(error, disk->zeroing.result, "%s", disk->zeroing.error.message);
    /* Some devices have no partitions in the kernel. */
    if (ioctl(disk->zeroing.fd, BLKRRPART) < 0 && errno != EINVAL)
        return error_set_errno(error, errno, "it is zeroed, but the kernel keeps its old partitions");
    int r = run_program(wipe->run, ARGV("blkid", "--probe", disk->locked.node), NULL, error);
    if (r >= 0 && r != BLKID_NOTHING_FOUND)
        return error_set(error, EIO, "it is zeroed, but blkid does not find it blank (exit status %d)", r);
    return MIN(r, 0);
}

/* Without udev nothing is known of any disk's contents, and blkid has had the last word. */
static int tell_udev(Wipe *wipe, WipedDisk *disk, Error *error) {
    AUTO(free) char *name = xstrdup(disk->locked.disk.name), *path = xasprintf("/sys/block/%s", name);
    release_disk(disk);
    run_set_time_limit(wipe->run, UDEV_TIME_LIMIT_SECONDS);
    run_program_succeeds(wipe->run, ARGV("udevadm", "trigger", "--action=change", path), NULL);
    run_program_succeeds(wipe->run, ARGV("udevadm", "settle"), NULL);

    AUTO(inventory_clear) Inventory inventory = {0};
    inventory_scan(&inventory, SCAN_DISKS, NULL);
    FOR_EACH(seen, &inventory.disks)
        if (streq(seen->name, name) && seen->contents && !streq(seen->contents, DISK_BLANK))
            return error_set(error, EIO, "it is zeroed, but udev still says that it holds %s", seen->contents);
    run_log(wipe->run, "%s is blank", disk->target->chosen->path);
    return 0;
}

int disks_wipe(Run *run, WipeTargets *targets, RecordStage stage, Error *error) {
    AUTO(wipe_clear) Wipe wipe = {run, stage};
    FOR_EACH(target, targets)
        *LIST_APPEND(&wipe.disks) = (WipedDisk){target, .zeroing.fd = -1};
    /* After a boot, udev may still be assembling what lies on the disks. */
    run_set_time_limit(run, UDEV_TIME_LIMIT_SECONDS);
    run_program_succeeds(run, ARGV("udevadm", "settle"), NULL);

    int r = for_each_disk(&wipe, lock, error) ?: stack_survey(&wipe.devices, error);
    r = r ?: for_each_disk(&wipe, plan, error) ?: for_each_disk(&wipe, dismantle, error);
    r = r ?: for_each_disk(&wipe, claim, error);
    if (r < 0)
        return error_wrap(error, r, "nothing was written");
    return zero(&wipe, error) ?: for_each_disk(&wipe, conclude, error) ?: for_each_disk(&wipe, tell_udev, error);
}

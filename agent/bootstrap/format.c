#include "agent/bootstrap/format.h"

#include "agent/bootstrap/format_decide.h"
#include "agent/bootstrap/own_disks.h"
#include "agent/bootstrap/shell.h"
#include "agent/disks/block.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

static int wipe_volume(const Run *run, const Volume *volume, Error *error) {
    if (volume->signatures.count == 0)
        return 0;
    AUTO(free) char *contents = volume_describe(volume), *node = block_node(volume->name);
    run_log(run, "%s, which is destroyed because of overwrite", contents);
    return run_program_checked(run, ARGV("wipefs", "--all", "--force", node), NULL, error);
}

/* Leaves `target` blank. The programs that follow claim the device themselves, so it cannot stay claimed here. */
static int make_room(const Run *run, const OwnDisk *disk, const Volume *target, const char *program, Error *error) {
    if (!shell_has_program(program))
        return error_set(error, ENOENT, "%s is not installed", program);
    AUTO(close) int claim = disk_open_exclusively(&disk->locked, error);
    if (claim < 0)
        return error_wrap(error, claim, "the disk %s is not written to", disk->chosen->name);
    int r = 0;
    FOR_EACH(volume, &disk->volumes.list)
        if (target->number == WHOLE_DISK && volume->number > WHOLE_DISK && volume_can_hold_data(&disk->volumes, volume))
            r = r ?: wipe_volume(run, volume, error);
    return r ?: wipe_volume(run, target, error);
}

static FormatInput input_for(const OwnVolume *found, const StringList *taken) {
    return (FormatInput){&found->disk.volumes, found->disk.chosen->kept, found->number, taken};
}

int format_apply_table(const Run *run, const TableStep *step, Error *error) {
    AUTO(own_volume_clear) OwnVolume found = {0};
    int r = own_volume_find(run, step->device, &found, error);
    if (r < 0)
        return r;
    OwnDisk *disk = &found.disk;
    const FormatInput input = input_for(&found, NULL);
    r = format_decide_table(&input, step, error);
    if (r == FORMAT_KEEP)
        run_log(run, "the table of %s is as asked, and is kept", disk->locked.node);
    if (r != FORMAT_WRITE)
        return r;

    /* A new partition can begin where an old file system does. */
    const char *wipe = step->overwrite ? "--wipe-partitions=always" : "--wipe-partitions=never";
    AUTO(buffer_clear) Buffer script = {0};
    r = format_table_script(step, disk->locked.disk.size_bytes, &script, error);
    r = r ?: make_room(run, disk, found.volume, "sfdisk", error);
    r = r ?: run_program_checked(run, ARGV("sfdisk", "--wipe=never", wipe, disk->locked.node), script.data, error);
    r = r ?: own_disk_refresh(run, disk, error);
    if (r >= 0 && format_decide_table(&input, step, NULL) != FORMAT_KEEP)
        return error_set(error, EIO, "sfdisk has not made the table that was asked for");
    return r;
}

static StringList mkfs_arguments(const FileSystemStep *step, const Volume *volume) {
    const char *type = step->filesystem;
    bool is_fat = streq(type, "vfat") || streq(type, "fat") || streq(type, "msdos");
    StringList arguments = {0};
    string_list_take(&arguments, streq(type, "swap") ? xstrdup("mkswap") : xasprintf("mkfs.%s", type));
    if (step->label) {
        string_list_add(&arguments, is_fat ? "-n" : streq(type, "f2fs") ? "-l" : "-L");
        string_list_add(&arguments, step->label);
    }
    FOR_EACH(option, &step->extra_opts)
        string_list_add(&arguments, *option);
    string_list_take(&arguments, block_node(volume->name));
    string_list_take(&arguments, NULL);
    return arguments;
}

/* extra_opts hold no slash, and in an empty folder no other word leads to a device. */
static int run_in_empty_folder(const Run *run, const StringList *arguments, Error *error) {
    AUTO(free) char *folder = xasprintf("%s/empty", run->folder);
    int r = file_make_folders(folder, 0700, error);
    if (r >= 0 && chdir(folder) < 0)
        return error_set_errno(error, errno, "%s", folder);
    r = r ?: run_program_checked(run, (const char *const *)arguments->items, NULL, error);
    return chdir("/") < 0 ? error_set_errno(error, errno, "/") : r;
}

static int make_file_system(const Run *run, OwnDisk *disk, const Volume **volume, const FileSystemStep *step,
                            Error *error) {
    AUTO(string_list_clear) StringList arguments = mkfs_arguments(step, *volume);
    int64_t number = (*volume)->number;
    int r = make_room(run, disk, *volume, arguments.items[0], error);
    if (r >= 0 && number == WHOLE_DISK && disk->volumes.list.count > 1)
        r = run_program_checked(run, ARGV("partx", "--delete", disk->locked.node), NULL, error);
    r = r ?: run_in_empty_folder(run, &arguments, error);
    r = r ?: own_disk_refresh(run, disk, error);
    if (r < 0)
        return r;
    *volume = volumes_find(&disk->volumes, number);
    if (*volume && format_is_as_asked(*volume, step))
        return 0;
    AUTO(free) char *contents = *volume ? volume_describe(*volume) : xstrdup("the partition is gone");
    return error_set(error, EIO, "after %s, %s, which is not what was asked for", arguments.items[0], contents);
}

int format_apply_file_system(const Run *run, const FileSystemStep *step, StringList *taken, Error *error) {
    AUTO(own_volume_clear) OwnVolume found = {0};
    int r = own_volume_find(run, step->device, &found, error);
    if (r < 0)
        return r;
    const FormatInput input = input_for(&found, taken);
    const Volume *volume = NULL;
    int decision = format_decide_file_system(&input, step, &volume, error);
    r = decision == FORMAT_WRITE ? make_file_system(run, &found.disk, &volume, step, error) : decision;
    if (r < 0)
        return r;
    AUTO(free) char *contents = volume_describe(volume);
    run_log(run, "%s%s", contents, decision == FORMAT_KEEP ? ", which is kept" : " now");
    string_list_add(taken, volume->name);
    return 0;
}

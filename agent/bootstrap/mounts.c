#include "agent/bootstrap/mounts.h"

#include <mntent.h>

#include "agent/bootstrap/files.h"
#include "agent/bootstrap/fstab.h"
#include "agent/bootstrap/own_disks.h"
#include "agent/disks/block.h"
#include "agent/systemd/systemd.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define MOUNT_TABLE "/proc/self/mounts"
#define ETCD_FOLDER "/var/lib/etcd"

/* The last entry of a table of mounts for that folder, with its source and type alone. */
static MountStep find_entry(const char *table, const char *target) {
    MountStep found = {0};
    FILE *entries = setmntent(table, "re");
    for (const struct mntent *entry; entries && (entry = getmntent(entries));) {
        if (!streq(entry->mnt_dir, target))
            continue;
        string_set(&found.source, entry->mnt_fsname);
        string_set(&found.type, entry->mnt_type);
    }
    if (entries)
        endmntent(entries);
    return found;
}

/* 0 unless it is a block device. */
static dev_t device_number(const char *source) {
    AUTO(free) char *path = block_path_of_source(source ?: "");
    struct stat status;
    return stat(path, &status) == 0 && S_ISBLK(status.st_mode) ? status.st_rdev : 0;
}

static bool names_disk(const MountStep *step) {
    const char *source = step->source;
    if (mount_has_option(step, "bind") || mount_has_option(step, "rbind"))
        return device_number(source);
    bool is_tag = source[strspn(source, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '=';
    return is_tag || text_after_prefix(source, "/dev/") || device_number(source);
}

/* A link that stands for the hardware outlasts a change of kernel names, and a clone of the disk does not share it. */
static char *lasting_name(const OwnDisk *disk, const Volume *volume) {
    const char *path = disk->chosen->path;
    AUTO(free) char *link = volume->number ? xasprintf("%s-part%d", path, (int)volume->number) : xstrdup(path);
    if (text_after_prefix(path, "/dev/disk/by-id/") && device_number(link) == block_number(volume->name))
        return TAKE(link);
    return volume->uuid ? xasprintf("UUID=%s", volume->uuid) : NULL;
}

/* Sets the source of `line` for fstab, and `ret_node` for now. */
static int find_disk(const Run *run, MountStep *line, OwnVolume *found, char **ret_node, Error *error) {
    int r = own_volume_find(run, line->source, found, error);
    if (r < 0)
        return r;
    const Volumes *volumes = &found->disk.volumes;
    const Volume *volume = found->number == WHOLE_DISK && volumes->table ? volumes_find(volumes, 1) : found->volume;
    if (!volume)
        return error_set(error, ENXIO, "%s: the disk has no such partition", line->source);
    AUTO(free) char *name = volume_type(volume) ? lasting_name(&found->disk, volume) : NULL;
    if (!name) {
        AUTO(free) char *contents = volume_describe(volume);
        return error_set(error, EINVAL, "%s, so it cannot be mounted: see fs_setup", contents);
    }
    string_take(&line->source, TAKE(name));
    const char *transport = found->disk.locked.disk.transport;
    if (disk_is_remote(transport) && !streq(transport, "fc") && !mount_has_option(line, "_netdev"))
        string_take(&line->options, xasprintf("%s,_netdev", line->options));
    *ret_node = block_node(volume->name);
    return 0;
}

/* Takes the text. */
static int save_fstab(const Run *run, const char *path, FileState *fstab, char *text, Error *error) {
    AUTO(free) char *owned = text;
    if (streq(owned, buffer_text(&fstab->contents)))
        return 0;
    buffer_clear(&fstab->contents);
    buffer_append_text(&fstab->contents, owned);
    fstab->mode = fstab->exists ? fstab->mode : 0644;
    fstab->exists = true;
    int r = files_put_in_place(run, path, fstab, error);
    if (r >= 0 && systemd_is_present())
        r = run_program_checked(run, ARGV("systemctl", "daemon-reload"), NULL, error);
    return r;
}

/* Appends the line or, without one, removes the assignment's. */
static int edit_fstab(const Run *run, const char *line, Error *error) {
    AUTO(free) char *path = files_resolve(FSTAB);
    AUTO(file_state_clear) FileState fstab = {0};
    int r = files_read_state(path, &fstab, error);
    if (r < 0)
        return r;
    const char *text = buffer_text(&fstab.contents), *gap = *text && !text_has_suffix(text, "\n") ? "\n" : "";
    if (strlen(text) != fstab.contents.size)
        return error_set(error, EINVAL, "%s holds a NUL byte", path);
    files_remove_unfinished_beside(path);
    return save_fstab(run, path, &fstab,
                      line ? xasprintf("%s%s%s", text, gap, line) : fstab_without(text, run->record->id), error);
}

/* Returns 1 if the site has mounted the same there already. */
static int check_target(const Run *run, const MountStep *line, const char *source, Error *error) {
    AUTO(free) char *state = files_resolve(run->folder);
    if (mount_point_is_vital(line->target) || path_is_within(state, line->target))
        return error_set(error, EPERM, "a mount on %s would hide the system's own files", line->target);
    AUTO(mount_step_clear) MountStep present = find_entry(MOUNT_TABLE, line->target);
    dev_t wanted = device_number(source);
    if (present.source && (wanted ? wanted == device_number(present.source) : streq(present.type, line->type)))
        return 1;
    if (present.source)
        return error_set(error, EEXIST, "%s is mounted on %s already", present.source, line->target);
    AUTO(mount_step_clear) MountStep listed = find_entry(FSTAB, line->target);
    return listed.source ? error_set(error, EEXIST, FSTAB " has a line for %s already", line->target) : 0;
}

static int mount_now(const Run *run, const MountStep *line, const char *source, Error *error) {
    int r = run_program_checked(
        run,
        ARGV("mount", "--types", line->type, "--options", line->options, "--source", source, "--target", line->target),
        NULL, error);
    AUTO(mount_step_clear) MountStep present = find_entry(MOUNT_TABLE, line->target);
    if (r >= 0 && !present.source)
        return error_set(error, EIO, "%s was not mounted on %s", source, line->target);
    if (r >= 0 && streq(line->target, ETCD_FOLDER)) /* kubeadm wants it empty, and fsck makes this again */
        rmdir(ETCD_FOLDER "/lost+found");
    return r;
}

int mounts_apply(const Run *run, UndoLog *undo_log, const MountStep *step, Error *error) {
    AUTO(mount_step_clear) MountStep line = {0};
    schema_copy(&mount_step_schema, step, &line);
    AUTO(own_volume_clear) OwnVolume found = {0};
    AUTO(free) char *node = NULL;
    int r = names_disk(step) ? find_disk(run, &line, &found, &node, error) : 0;
    const char *source = node ?: line.source;
    bool is_swap = mount_is_swap(step);
    if (r >= 0 && !is_swap) {
        string_take(&line.target, files_resolve(step->target));
        r = check_target(run, &line, source, error) ?: files_make_folder(run, undo_log, line.target, error);
    }
    if (r > 0)
        run_log(run, "%s is mounted already, and stays as it is", line.target);
    if (r != 0)
        return r < 0 ? r : 0;

    const Change change =
        is_swap ? (Change){CHANGE_SWAP_ADDED, line.source} : (Change){CHANGE_MOUNT_ADDED, line.target, line.source};
    r = undo_log_add(run, undo_log, &change, error);
    if (r >= 0 && !mount_has_option(step, "noauto"))
        r = is_swap ? run_program_checked(run, ARGV("swapon", "--options", line.options, source), NULL, error)
                    : mount_now(run, &line, source, error);
    own_volume_clear(&found);
    AUTO(free) char *text = fstab_line(&line, node, run->record->id);
    return r ?: edit_fstab(run, text, error);
}

int mounts_undo_mount(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    int r = edit_fstab(run, NULL, error);
    AUTO(mount_step_clear) MountStep present = find_entry(MOUNT_TABLE, change->name);
    if (r < 0 || !present.source)
        return r;
    dev_t ours = device_number(change->value), there = device_number(present.source);
    if (ours && ours != there)
        return run_note_left(run, error, "%s is mounted on %s now, and stays", present.source, change->name);
    r = run_program(run, ARGV("umount", change->name), NULL, error);
    return r > 0 ? error_set(error, EBUSY, "%s cannot be unmounted: something still uses it", change->name) : r;
}

int mounts_undo_swap(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    int r = edit_fstab(run, NULL, error);
    AUTO(free) char *link = block_path_of_source(change->name), *path = files_resolve(link);
    AUTO(free) char *swaps = file_read_trimmed("/proc/swaps");
    AUTO(string_list_clear) StringList words = string_list_split(swaps ?: "", " \t\n");
    if (r < 0 || !string_list_contains(&words, path))
        return r;
    r = run_program(run, ARGV("swapoff", path), NULL, error);
    return r > 0 ? error_set(error, EBUSY, "the swap on %s cannot be turned off", path) : r;
}

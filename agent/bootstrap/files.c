#include "agent/bootstrap/files.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/openat2.h>
#include <pwd.h>
#include <sys/syscall.h>

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_LINKS 40

static void drop_last_name(Buffer *path) {
    const char *slash = path->data ? strrchr(path->data, '/') : NULL;
    if (slash) {
        path->size = (size_t)(slash - path->data);
        path->data[path->size] = '\0';
    }
}

char *files_resolve(const char *path) {
    Buffer done = {0};
    AUTO(free) char *pending = xstrdup(path);
    unsigned links = 0;
    for (char *rest = pending, *name; (name = strsep(&rest, "/"));) {
        if (streq(name, ".."))
            drop_last_name(&done);
        if (!*name || streq(name, ".") || streq(name, ".."))
            continue;
        buffer_printf(&done, "/%s", name);
        char target[PATH_MAX];
        ssize_t length = readlink(done.data, target, sizeof target);
        if (length <= 0 || ++links > MAX_LINKS)
            continue;
        drop_last_name(&done);
        if (target[0] == '/')
            buffer_clear(&done);
        string_take(&pending, xasprintf("%.*s/%s", (int)length, target, rest ?: ""));
        rest = pending;
    }
    if (done.size == 0)
        buffer_append_text(&done, "/");
    return buffer_take(&done);
}

static bool is_mount_point(const char *folder) {
    struct statx status;
    return statx(AT_FDCWD, folder, 0, 0, &status) == 0 && status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

char *files_mount_above(const char *path) {
    char *folder = file_folder_of(path);
    while (strlen(folder) > 1 && !is_mount_point(folder))
        string_take(&folder, file_folder_of(folder));
    return folder;
}

Usec files_time(const struct statx_timestamp *time) {
    return time->tv_sec < 0 ? 0 : SECONDS(time->tv_sec) + time->tv_nsec / 1000;
}

Usec files_time_born(const struct statx *status) {
    return status->stx_mask & STATX_BTIME ? files_time(&status->stx_btime) : 0;
}

Usec files_time_modified(const char *path) {
    struct statx status;
    return statx(AT_FDCWD, path, 0, STATX_MTIME, &status) < 0 ? ANY_TIME : files_time(&status.stx_mtime);
}

int files_open_folder_of(const char *path, Error *error) {
    AUTO(free) char *folder = file_folder_of(path);
    struct open_how how = {.flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = (int)syscall(SYS_openat2, AT_FDCWD, folder, &how, sizeof how);
    if (fd < 0 && errno == ELOOP)
        return error_set(error, ELOOP, "%s is reached through a symbolic link", folder);
    return fd < 0 ? error_set_errno(error, errno, "%s", folder) : fd;
}

static int restore_label(const Run *run, const char *path, Error *error) {
    if (access("/sys/fs/selinux/enforce", F_OK) < 0)
        return 0;
    return run_program_checked(run, ARGV("restorecon", path), NULL, error);
}

static int make_folder(const Run *run, UndoLog *undo_log, const char *path, mode_t mode, const FileWrite *write,
                       Error *error) {
    struct stat status;
    if (lstat(path, &status) == 0)
        return 0;
    AUTO(free) char *parent = file_folder_of(path);
    AUTO(free) char *mount = files_mount_above(path);
    int r = make_folder(run, undo_log, parent, 0755, write, error);
    r = r ?: undo_log_add(run, undo_log, &(Change){CHANGE_FOLDER_ADDED, (char *)path, .mount = mount}, error);
    AUTO(close) int folder = r ?: files_open_folder_of(path, error);
    if (folder < 0)
        return folder;
    if (mkdirat(folder, basename(path), mode) < 0 ||
        fchownat(folder, basename(path), (uid_t)write->uid, (gid_t)write->gid, AT_SYMLINK_NOFOLLOW) < 0)
        return error_set_errno(error, errno, "cannot create %s", path);
    return restore_label(run, path, error);
}

int files_make_folder(const Run *run, UndoLog *undo_log, const char *path, Error *error) {
    return make_folder(run, undo_log, path, 0755, &(FileWrite){0}, error);
}

void file_state_clear(FileState *state) {
    buffer_clear(&state->contents);
}

char *file_state_mark(const FileState *state) {
    if (!state->exists)
        return xstrdup(MARK_ABSENT);
    AUTO(free) char *digest = sha256_hex(buffer_text(&state->contents), state->contents.size);
    return xasprintf("%s mode=%04o owner=%u:%u", digest, (unsigned)state->mode, (unsigned)state->uid,
                     (unsigned)state->gid);
}

int files_read_state(const char *path, FileState *ret, Error *error) {
    AUTO(close) int folder = files_open_folder_of(path, error);
    if (folder < 0)
        return folder;
    struct statx status;
    if (statx(folder, basename(path), AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, &status) < 0)
        return errno == ENOENT ? 0 : error_set_errno(error, errno, "%s", path);
    if (!S_ISREG(status.stx_mode))
        return error_set(error, EINVAL, "%s exists, and is not a regular file", path);
    if (status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return error_set(error, EXDEV, "%s is a mount point", path);
    *ret = (FileState){true, .mode = status.stx_mode & ALLPERMS, .uid = status.stx_uid, .gid = status.stx_gid};
    AUTO(close) int fd = openat(folder, basename(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int r = fd < 0 ? error_code(errno) : file_read_fd(fd, FILE_MAX_SAVED_BYTES, &ret->contents);
    return r < 0 ? error_set_errno(error, r, "cannot keep a copy of %s", path) : 0;
}

int files_put_in_place(const Run *run, const char *path, const FileState *state, Error *error) {
    AUTO(close) int folder = files_open_folder_of(path, error);
    if (folder < 0)
        return folder;
    if (!state->exists) {
        bool removed = (unlinkat(folder, basename(path), 0) == 0 || errno == ENOENT) && fsync(folder) == 0;
        return removed ? 0 : error_set_errno(error, errno, "cannot remove %s", path);
    }
    int r = file_write_durably_at(folder, basename(path), state->contents.data, state->contents.size,
                                  (mode_t)state->mode, (uid_t)state->uid, (gid_t)state->gid);
    return r < 0 ? error_set_errno(error, r, "cannot write %s", path) : restore_label(run, path, error);
}

void files_remove_unfinished_beside(const char *path) {
    AUTO(close) int folder = files_open_folder_of(path, NULL);
    file_remove_unfinished(folder, ".");
}

static Change *add_entry(UndoLog *undo_log, ChangeKind kind, const char *path) {
    Change *change = LIST_APPEND(&undo_log->changes);
    *change = (Change){kind, xstrdup(path), .mount = files_mount_above(path)};
    return change;
}

static int save_copy(const Run *run, const UndoLog *undo_log, Change *change, const FileState *state, Error *error) {
    string_take(&change->value, xasprintf("saved-%td", change - undo_log->changes.items));
    change->mode = state->mode;
    change->uid = state->uid;
    change->gid = state->gid;
    AUTO(free) char *copy = xasprintf("%s/%s", run->folder, change->value);
    return file_write_durably(copy, state->contents.data, state->contents.size, 0600, error);
}

int files_protect(const Run *run, UndoLog *undo_log, const char *path, Error *error) {
    AUTO(free) char *real = files_resolve(path);
    AUTO(file_state_clear) FileState present = {0};
    if (files_read_state(real, &present, NULL) < 0 || !present.exists)
        return 0;
    Change *change =
        undo_log_find(undo_log, CHANGE_FILE_PROTECTED, real) ?: add_entry(undo_log, CHANGE_FILE_PROTECTED, real);
    return save_copy(run, undo_log, change, &present, error) ?: undo_log_update(run, undo_log, change, error);
}

static int save_appended(const Run *run, const Change *change, bool is_first, const Buffer *text, Error *error) {
    AUTO(free) char *copy = xasprintf("%s/%s", run->folder, change->appended);
    AUTO(buffer_clear) Buffer all = {0};
    int r = is_first ? 0 : file_read(copy, FILE_MAX_SAVED_BYTES, &all, error);
    buffer_append(&all, buffer_text(text), text->size);
    return r ?: file_write_durably(copy, all.data, all.size, 0600, error);
}

static int enter_in_undo_log(const Run *run, UndoLog *undo_log, const char *path, const FileState *present,
                             const FileState *next, const FileWrite *write, Error *error) {
    Change *change =
        undo_log_find(undo_log, CHANGE_FILE_ADDED, path) ?: undo_log_find(undo_log, CHANGE_FILE_REPLACED, path);
    bool is_first = !change;
    int r = 0;
    if (is_first) {
        change = add_entry(undo_log, present->exists ? CHANGE_FILE_REPLACED : CHANGE_FILE_ADDED, path);
        change->appended = xasprintf("appended-%zu", undo_log->changes.count - 1);
        r = present->exists ? save_copy(run, undo_log, change, present, error) : 0;
    }
    if (!write->append)
        free(TAKE(change->appended));
    if (change->appended)
        r = r ?: save_appended(run, change, is_first, write->contents, error);
    if (r < 0 && is_first) /* or the sealed undo log would name a copy that is not there */
        schema_clear(&change_schema, &undo_log->changes.items[--undo_log->changes.count]);
    if (r < 0)
        return r;
    AUTO(free) char *mark = file_state_mark(next);
    if (change->marks.count > 1) { /* only the last write and this one can be what is found there */
        free(change->marks.items[0]);
        LIST_DELETE(&change->marks, 0);
    }
    string_list_take(&change->marks, TAKE(mark));
    return undo_log_update(run, undo_log, change, error);
}

int files_write(const Run *run, UndoLog *undo_log, const FileWrite *write, Error *error) {
    AUTO(free) char *path = write->refuse_links ? xstrdup(write->path) : files_resolve(write->path);
    AUTO(free) char *folder = file_folder_of(path);
    AUTO(file_state_clear) FileState present = {0};
    int r = make_folder(run, undo_log, folder, write->folder_mode ?: 0755, write, error);
    r = r ?: files_read_state(path, &present, error);
    if (r < 0)
        return r;

    AUTO(file_state_clear)
    FileState next = {
        .exists = true,
        .mode = write->mode,
        .uid = write->uid == OWNER_KEPT ? present.uid : write->uid,
        .gid = write->gid == OWNER_KEPT ? present.gid : write->gid,
    };
    if (write->append)
        buffer_append(&next.contents, buffer_text(&present.contents), present.contents.size);
    buffer_append(&next.contents, buffer_text(write->contents), write->contents->size);
    return enter_in_undo_log(run, undo_log, path, &present, &next, write, error)
               ?: files_put_in_place(run, path, &next, error);
}

static bool parse_id(const char *text, int64_t *ret) {
    return text_parse_int(text, 10, ret) && *ret >= 0 && *ret < UINT32_MAX;
}

static int find_owner(const FileStep *file, FileWrite *write, Error *error) {
    const struct passwd *user = file->user ? getpwnam(file->user) : NULL;
    write->uid = user ? (int64_t)user->pw_uid : OWNER_KEPT;
    if (file->user && !user && !parse_id(file->user, &write->uid))
        return error_set(error, ENOENT, "there is no user %s: add it to users, or make it in bootcmd", file->user);
    const struct group *group = file->group ? getgrnam(file->group) : NULL;
    write->gid = group ? (int64_t)group->gr_gid : OWNER_KEPT;
    if (file->group && !group && !parse_id(file->group, &write->gid))
        return error_set(error, ENOENT, "there is no group %s", file->group);
    return 0;
}

static int write_to_kernel(const Run *run, const char *path, const Buffer *contents, Error *error) {
    bool is_log = streq(path, "/dev/stdout") || streq(path, "/dev/stderr");
    AUTO(close) int fd = is_log ? dup(run->log_fd) : open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    int r = fd < 0 ? error_code(errno) : file_write_fd(fd, buffer_text(contents), contents->size);
    return r < 0 ? error_set_errno(error, r, "cannot write %s", path) : 0;
}

int files_apply_step(const Run *run, UndoLog *undo_log, const BootstrapStep *step, Error *error) {
    if (step->file.to_kernel)
        return write_to_kernel(run, step->file.path, &step->contents, error);
    AUTO(free) char *real = files_resolve(step->file.path);
    if (streq(real, "/dev/null")) { /* as a masked unit does */
        run_log(run, "%s leads to /dev/null, and stays so", step->file.path);
        return 0;
    }
    FileWrite write = {step->file.path, &step->contents, (mode_t)step->file.mode, .append = step->file.append};
    return find_owner(&step->file, &write, error) ?: files_write(run, undo_log, &write, error);
}

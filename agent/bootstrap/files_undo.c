#include "agent/bootstrap/files_undo.h"

#include <fcntl.h>

#include "agent/bootstrap/appended.h"
#include "agent/bootstrap/files.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

static bool is_on_another_mount(const Change *change) {
    AUTO(free) char *mount = change->mount ? files_mount_above(change->name) : NULL;
    return !streq(mount, change->mount);
}

void files_mark(Change *change, Usec end) {
    AUTO(file_state_clear) FileState present = {0};
    AUTO(free) char *folder = file_folder_of(change->name);
    if (is_on_another_mount(change) || files_read_state(change->name, &present, NULL) < 0 ||
        files_time_modified(present.exists ? change->name : folder) > end)
        return;
    AUTO(free) char *mark = file_state_mark(&present);
    change_add_mark(change, mark);
}

static int read_copy(const Run *run, const Change *change, const char *name, Buffer *out, Error *error) {
    AUTO(free) char *copy = xasprintf("%s/%s", run->folder, name ?: "");
    int r = file_read(copy, FILE_MAX_SAVED_BYTES, out, error);
    return r < 0 ? error_wrap(error, r, "cannot restore %s", change->name) : 0;
}

static int read_saved(const Run *run, const Change *change, FileState *ret, Error *error) {
    if (change->kind == CHANGE_FILE_ADDED)
        return 0;
    *ret = (FileState){true, .mode = change->mode, .uid = change->uid, .gid = change->gid};
    return read_copy(run, change, change->value, &ret->contents, error);
}

static bool same_contents(const FileState *a, const FileState *b) {
    return a->exists == b->exists && a->contents.size == b->contents.size &&
           memcmp(buffer_text(&a->contents), buffer_text(&b->contents), a->contents.size) == 0;
}

static bool is_as_written(const Change *change, const FileState *present) {
    AUTO(free) char *now = file_state_mark(present);
    FOR_EACH(mark, &change->marks)
        if (strncmp(*mark, now, strcspn(now, " ")) == 0)
            return true;
    return false;
}

/* A mode or an owner that someone has set since stays. */
static void keep_later_attributes(const Change *change, const FileState *present, FileState *wanted) {
    AUTO(free) char *mode = xasprintf(" mode=%04o ", (unsigned)present->mode);
    AUTO(free) char *owner = xasprintf(" owner=%u:%u", (unsigned)present->uid, (unsigned)present->gid);
    bool mode_is_ours = false, owner_is_ours = false;
    FOR_EACH(mark, &change->marks) {
        mode_is_ours |= strstr(*mark, mode) != NULL;
        owner_is_ours |= text_has_suffix(*mark, owner);
    }
    if (!mode_is_ours || change->kind == CHANGE_FILE_ADDED)
        wanted->mode = present->mode;
    if (!owner_is_ours || change->kind == CHANGE_FILE_ADDED) {
        wanted->uid = present->uid;
        wanted->gid = present->gid;
    }
}

static int bring_about(const Run *run, const Change *change, const FileState *present, FileState *wanted,
                       Error *error) {
    if (present->exists)
        keep_later_attributes(change, present, wanted);
    if (same_contents(present, wanted) && present->mode == wanted->mode && present->uid == wanted->uid &&
        present->gid == wanted->gid)
        return 0;
    return files_put_in_place(run, change->name, wanted, error);
}

/* The site's earlier contents would go with the work folder. */
static int leave(const Run *run, const Change *change, const FileState *saved, const char *what, Error *error) {
    if (!saved->exists)
        return run_note_left(run, error, "%s %s", change->name, what);
    AUTO(free) char *copy = NULL;
    int r = run_keep_copy(run, change->name, &saved->contents, &copy, error);
    return r ?: run_note_left(run, error, "%s %s (what it held before bootstrap is in %s)", change->name, what, copy);
}

static int undo_appending(const Run *run, const Change *change, const FileState *present, FileState *saved,
                          Error *error) {
    AUTO(buffer_clear) Buffer appended = {0};
    int r = read_copy(run, change, change->appended, &appended, error);
    if (r < 0)
        return r;
    AUTO(file_state_clear) FileState wanted = {.mode = saved->mode, .uid = saved->uid, .gid = saved->gid};
    bool found_all = appended_lines_remove(&saved->contents, &appended, &present->contents, &wanted.contents);
    wanted.exists = saved->exists || wanted.contents.size > 0;
    if (is_as_written(change, present)) /* then it is the data's own commands that have changed the lines */
        return bring_about(run, change, present, found_all ? &wanted : saved, error);
    r = run_note_left(run, error, "%s was edited, and %s", change->name,
                      found_all ? "has lost only the lines that bootstrap appended"
                                : "may still hold a line or key of bootstrap's in changed form");
    return r ?: bring_about(run, change, present, &wanted, error);
}

static bool is_in_added_home(const UndoLog *undo_log, const char *path) {
    FOR_EACH(change, &undo_log->changes) {
        const char *rest = change->kind == CHANGE_HOME_ADDED ? text_after_prefix(path, change->name) : NULL;
        if (rest && *rest == '/')
            return true;
    }
    return false;
}

int files_undo_write(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    AUTO(file_state_clear) FileState saved = {0};
    AUTO(file_state_clear) FileState present = {0};
    int r = read_saved(run, change, &saved, error);
    if (r < 0)
        return r;
    if (is_on_another_mount(change))
        return leave(run, change, &saved, "stays, since its folder is on another mount now", error);
    r = files_read_state(change->name, &present, error);
    if (r == -ELOOP)
        return leave(run, change, &saved, "stays, since its folder is a symbolic link now", error);
    if (r == -ENOENT || r == -ENOTDIR)
        return saved.exists ? leave(run, change, &saved, "was moved or removed with its folder", error) : 0;
    if (r == -EINVAL || r == -EFBIG || r == -EXDEV)
        return leave(run, change, &saved, "is no longer the file that bootstrap wrote", error);
    if (r < 0)
        return r;

    bool as_written = is_as_written(change, &present);
    if (as_written && (!saved.exists || is_in_added_home(undo_log, change->name)))
        return bring_about(run, change, &present, &(FileState){0}, error);
    if (same_contents(&present, &saved) || (as_written && (!change->appended || !present.exists)))
        return bring_about(run, change, &present, &saved, error);
    if (change->appended && present.exists)
        return undo_appending(run, change, &present, &saved, error);
    return leave(run, change, &saved, present.exists ? "was changed, and stays" : "was removed", error);
}

int files_undo_removal(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    AUTO(free) char *folder = file_folder_of(change->name);
    AUTO(free) char *resolved = files_resolve(folder);
    if (!streq(resolved, folder) || is_on_another_mount(change) ||
        faccessat(AT_FDCWD, change->name, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return 0;
    AUTO(file_state_clear) FileState saved = {0};
    int r = read_saved(run, change, &saved, error);
    r = r ?: file_make_folders(folder, 0755, error);
    return r ?: files_put_in_place(run, change->name, &saved, error);
}

/* A folder stays if others have put something in it, or have made it anew. */
int files_undo_added_folder(UNUSED const Run *run, const UndoLog *undo_log, const Change *change, UNUSED Error *error) {
    struct statx status;
    AUTO(close) int folder = files_open_folder_of(change->name, NULL);
    if (!is_on_another_mount(change) &&
        statx(folder, basename(change->name), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 &&
        files_time_born(&status) <= (Usec)undo_log->end_time)
        unlinkat(folder, basename(change->name), AT_REMOVEDIR);
    return 0;
}

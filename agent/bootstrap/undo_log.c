#include "agent/bootstrap/undo_log.h"

#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define UNDO_LOG_VERSION 1

const char *const change_kind_names[] = {
    "",           "FileAdded",   "FileReplaced", "FolderAdded",         "HomeAdded",     "UserAdded",
    "GroupAdded", "GroupShared", "PasswordSet",  "ServiceReconfigured", "FileProtected", "MountAdded",
    "SwapAdded",  NULL,
};

/* clang-format off */
DEFINE_SCHEMA(change_schema, Change,
    FIELD_ENUM(Change, kind, "kind", change_kind_names),
    FIELD(Change, name, "name"),
    FIELD(Change, value, "value"),
    FIELD(Change, mode, "mode"),
    FIELD(Change, uid, "uid"),
    FIELD(Change, gid, "gid"),
    FIELD(Change, appended, "appended"),
    FIELD(Change, mount, "mount"),
    FIELD(Change, marks, "marks"));
/* clang-format on */

DEFINE_SCHEMA(undo_log_schema, UndoLog, FIELD_LIST(UndoLog, changes, "changes", change_schema),
              FIELD(UndoLog, end_time, "endTime"));

void change_add_mark(Change *change, const char *mark) {
    if (!string_list_contains(&change->marks, mark))
        string_list_add(&change->marks, mark);
}

static char *undo_log_path(const Run *run) {
    return xasprintf("%s/undo.json", run->folder);
}

int undo_log_add(const Run *run, UndoLog *undo_log, const Change *change, Error *error) {
    schema_copy(&change_schema, change, LIST_APPEND(&undo_log->changes));
    return undo_log_save(run, undo_log, error);
}

int undo_log_save(const Run *run, const UndoLog *undo_log, Error *error) {
    AUTO(free) char *path = undo_log_path(run);
    return stored_write(path, UNDO_LOG_VERSION, &undo_log_schema, undo_log, error);
}

Change *undo_log_find(const UndoLog *undo_log, ChangeKind kind, const char *name) {
    FOR_EACH(change, &undo_log->changes)
        if (change->kind == kind && streq(change->name, name))
            return change;
    return NULL;
}

int undo_log_remove(const Run *run, Error *error) {
    AUTO(free) char *path = undo_log_path(run);
    return file_remove_durably(path, error);
}

int undo_log_load(const Run *run, UndoLog *ret, Error *error) {
    AUTO(free) char *path = undo_log_path(run);
    int r = stored_read(path, UNDO_LOG_VERSION, &undo_log_schema, ret, error);
    FOR_EACH(change, &ret->changes)
        if (change->kind == CHANGE_UNKNOWN || !change->name)
            r = error_set(error, EINVAL, "%s: an entry is not understood", path);
    if (r < 0 && r != -ENOENT)
        return error_wrap(error, r, "the undo log is damaged; remove it to release the host without undoing anything");
    return 0;
}

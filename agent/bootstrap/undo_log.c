#include "agent/bootstrap/undo_log.h"

#include <fcntl.h>

#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define UNDO_LOG_VERSION 1
#define MAX_JOURNAL_BYTES (64 * 1024 * 1024)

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
              FIELD(UndoLog, end_time, "endTime"), FIELD(UndoLog, generation, "generation"));

/* A line of the journal. It counts only beside the undo.json of its generation, which is the one that lacks it. */
typedef struct UndoUpdate {
    int64_t generation;
    int64_t index;
    Change change;
} UndoUpdate;
DECLARE_SCHEMA(undo_update, UndoUpdate)

DEFINE_SCHEMA(undo_update_schema, UndoUpdate, FIELD(UndoUpdate, generation, "generation"),
              FIELD(UndoUpdate, index, "index"), FIELD_STRUCT(UndoUpdate, change, "change", change_schema));

void change_add_mark(Change *change, const char *mark) {
    if (!string_list_contains(&change->marks, mark))
        string_list_add(&change->marks, mark);
}

static char *undo_log_path(const Run *run) {
    return xasprintf("%s/undo.json", run->folder);
}

static char *journal_path(const Run *run) {
    return xasprintf("%s/" UNDO_JOURNAL, run->folder);
}

int undo_log_save(const Run *run, UndoLog *undo_log, Error *error) {
    AUTO(free) char *path = undo_log_path(run), *journal = journal_path(run);
    undo_log->generation++;
    undo_log->journal = JOURNAL_UNUSABLE;
    int r = stored_write(path, UNDO_LOG_VERSION, &undo_log_schema, undo_log, error);
    if (r < 0)
        return r;
    unlink(journal);
    undo_log->journal = JOURNAL_EMPTY;
    return 0;
}

static int append_durably(const char *path, const char *text, Error *error) {
    AUTO(close) int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int r = fd < 0 ? error_code(errno) : file_write_fd(fd, text, strlen(text));
    r = r >= 0 && fdatasync(fd) < 0 ? error_code(errno) : r;
    return r < 0 ? error_set_errno(error, r, "cannot write %s", path) : 0;
}

int undo_log_update(const Run *run, UndoLog *undo_log, const Change *change, Error *error) {
    if (undo_log->journal == JOURNAL_UNUSABLE)
        return undo_log_save(run, undo_log, error);
    const UndoUpdate update = {undo_log->generation, change - undo_log->changes.items, *change};
    json_auto_t *json = schema_encode(&undo_update_schema, &update);
    AUTO(free) char *text = json_to_text(json), *line = xasprintf("%s\n", text), *path = journal_path(run);
    int r = undo_log->journal == JOURNAL_EMPTY ? file_write_durably(path, line, strlen(line), 0600, error)
                                               : append_durably(path, line, error);
    undo_log->journal = r < 0 ? JOURNAL_UNUSABLE : JOURNAL_OPEN;
    return r;
}

int undo_log_add(const Run *run, UndoLog *undo_log, const Change *change, Error *error) {
    Change *copy = LIST_APPEND(&undo_log->changes);
    schema_copy(&change_schema, change, copy);
    return undo_log_update(run, undo_log, copy, error);
}

Change *undo_log_find(const UndoLog *undo_log, ChangeKind kind, const char *name) {
    FOR_EACH(change, &undo_log->changes)
        if (change->kind == kind && streq(change->name, name))
            return change;
    return NULL;
}

int undo_log_remove(const Run *run, Error *error) {
    AUTO(free) char *path = undo_log_path(run), *journal = journal_path(run);
    return file_remove_durably(path, error) ?: file_remove_durably(journal, error);
}

static int apply_update(UndoLog *undo_log, const char *line, Error *error) {
    json_auto_t *json = NULL;
    AUTO(undo_update_clear) UndoUpdate update = {0};
    int r = json_parse(line, strlen(line), &json, error) ?: schema_decode(&undo_update_schema, json, &update, error);
    if (r < 0 || update.generation != undo_log->generation)
        return r;
    if ((size_t)update.index > undo_log->changes.count)
        return error_set(error, EINVAL, "an entry is missing");
    if ((size_t)update.index == undo_log->changes.count)
        LIST_APPEND(&undo_log->changes);
    Change *change = &undo_log->changes.items[update.index];
    schema_clear(&change_schema, change);
    *change = TAKE(update.change);
    return 0;
}

/* A power cut can tear the last line, whose change was then never made. */
static int replay_journal(const Run *run, UndoLog *undo_log, Error *error) {
    AUTO(free) char *path = journal_path(run);
    AUTO(buffer_clear) Buffer text = {0};
    int r = file_read(path, MAX_JOURNAL_BYTES, &text, error);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(string_list_clear) StringList lines = string_list_split(buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        r = apply_update(undo_log, lines.items[i], error);
        if (r < 0 && i + 1 < lines.count)
            return error_wrap(error, r, "%s", path);
    }
    return 0;
}

int undo_log_load(const Run *run, UndoLog *ret, Error *error) {
    AUTO(free) char *path = undo_log_path(run);
    int r = stored_read(path, UNDO_LOG_VERSION, &undo_log_schema, ret, error);
    r = r ?: replay_journal(run, ret, error);
    FOR_EACH(change, &ret->changes)
        if (change->kind == CHANGE_UNKNOWN || !change->name)
            r = error_set(error, EINVAL, "%s: an entry is not understood", path);
    if (r < 0 && r != -ENOENT)
        return error_wrap(error, r, "the undo log is damaged; remove it to release the host without undoing anything");
    return 0;
}

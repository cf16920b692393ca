#include "agent/bootstrap/runner/journal.h"

#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define JOURNAL_VERSION 1

const char *const change_kind_names[] = {
    "",           "FileAdded",   "FileReplaced", "FolderAdded",         "HomeAdded",     "UserAdded",
    "GroupAdded", "GroupShared", "PasswordSet",  "ServiceReconfigured", "FileProtected", NULL,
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

DEFINE_SCHEMA(journal_schema, Journal, FIELD_LIST(Journal, changes, "changes", change_schema),
              FIELD(Journal, end_time, "endTime"));

void change_add_mark(Change *change, const char *mark) {
    if (!string_list_contains(&change->marks, mark))
        string_list_add(&change->marks, mark);
}

static char *journal_path(const Workplace *workplace) {
    return xasprintf("%s/undo.json", workplace->folder);
}

int journal_add(const Workplace *workplace, Journal *journal, const Change *change, Error *error) {
    schema_copy(&change_schema, change, LIST_APPEND(&journal->changes));
    return journal_save(workplace, journal, error);
}

int journal_save(const Workplace *workplace, const Journal *journal, Error *error) {
    AUTO(free) char *path = journal_path(workplace);
    return stored_write(path, JOURNAL_VERSION, &journal_schema, journal, error);
}

Change *journal_find(const Journal *journal, ChangeKind kind, const char *name) {
    FOR_EACH(change, &journal->changes)
        if (change->kind == kind && streq(change->name, name))
            return change;
    return NULL;
}

int journal_remove(const Workplace *workplace, Error *error) {
    AUTO(free) char *path = journal_path(workplace);
    return file_remove_durably(path, error);
}

int journal_load(const Workplace *workplace, Journal *ret, Error *error) {
    AUTO(free) char *path = journal_path(workplace);
    int r = stored_read(path, JOURNAL_VERSION, &journal_schema, ret, error);
    FOR_EACH(change, &ret->changes)
        if (change->kind == CHANGE_UNKNOWN || !change->name)
            r = error_set(error, EINVAL, "%s: an entry is not understood", path);
    if (r < 0 && r != -ENOENT)
        return error_wrap(error, r, "the journal is damaged; remove it to release the host without undoing anything");
    return 0;
}

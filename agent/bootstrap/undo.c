#include "agent/bootstrap/undo.h"

#include <fcntl.h>

#include "agent/bootstrap/files.h"
#include "agent/bootstrap/files_undo.h"
#include "agent/bootstrap/mounts.h"
#include "agent/bootstrap/ntp.h"
#include "agent/bootstrap/users_undo.h"
#include "lib/base/file.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

/* A change is made just after the undo log's write that announces it. */
#define TIME_FOR_LAST_CHANGE SECONDS(2)

static const struct {
    void (*mark)(Change *change, Usec end);
    int (*undo)(const Run *run, const UndoLog *undo_log, const Change *change, Error *error);
} kinds[] = {
    [CHANGE_FILE_ADDED] = {files_mark, files_undo_write},
    [CHANGE_FILE_REPLACED] = {files_mark, files_undo_write},
    [CHANGE_FILE_PROTECTED] = {NULL, files_undo_removal},
    [CHANGE_FOLDER_ADDED] = {NULL, files_undo_added_folder},
    [CHANGE_HOME_ADDED] = {users_mark, users_undo_added_home},
    [CHANGE_USER_ADDED] = {users_mark, users_undo_added_user},
    [CHANGE_GROUP_ADDED] = {users_mark, users_undo_added_group},
    [CHANGE_GROUP_SHARED] = {NULL, users_undo_shared_group},
    [CHANGE_PASSWORD_SET] = {users_mark, users_undo_password},
    [CHANGE_SERVICE_RECONFIGURED] = {NULL, ntp_undo_reconfigured_service},
    [CHANGE_MOUNT_ADDED] = {NULL, mounts_undo_mount},
    [CHANGE_SWAP_ADDED] = {NULL, mounts_undo_swap},
};

/* What is older than the work folder is not bootstrap's, though a mount or a rename has brought it to the same path. */
static bool predates_bootstrap(const Run *run, const Change *change) {
    struct statx work, thing;
    return change->name[0] == '/' && statx(AT_FDCWD, run->folder, 0, STATX_BTIME, &work) == 0 &&
           statx(AT_FDCWD, change->name, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_CTIME, &thing) == 0 &&
           (files_time_born(&thing) ?: files_time(&thing.stx_ctime)) < files_time_born(&work);
}

int undo_seal(const Run *run, UndoLog *undo_log, Error *error) {
    FOR_EACH(change, &undo_log->changes)
        if (kinds[change->kind].mark == files_mark && !predates_bootstrap(run, change))
            files_mark(change, ANY_TIME);
    undo_log->end_time = (int64_t)clock_wall();
    return undo_log->changes.count > 0 ? undo_log_save(run, undo_log, error) : 0;
}

static Usec find_last_sign_of_life(const Run *run) {
    const Record *record = run->record;
    AUTO(string_list_clear) StringList paths = {0};
    static const char *const names[] = {"undo.json", UNDO_JOURNAL, "bootcmd.trace", "runcmd.trace"};
    FOR_EACH_IN_ARRAY(name, names)
        string_list_take(&paths, xasprintf("%s/%s", run->folder, *name));
    if (!record_is_releasing(record))
        string_list_take(&paths, record_path(run->records_folder, record->id));

    Usec latest = 0;
    FOR_EACH(path, &paths) {
        Usec modified = files_time_modified(*path);
        latest = modified != ANY_TIME && modified > latest ? modified : latest;
    }
    return latest;
}

static void seal_by_age(const Run *run, UndoLog *undo_log) {
    const Record *record = run->record;
    Usec end = find_last_sign_of_life(run) + TIME_FOR_LAST_CHANGE;
    const char *step = record->outcome.step;
    bool users_are_done = record->stage == RECORD_SUCCEEDED || (step && !text_after_prefix(step, "users["));
    for (size_t i = 0; i < undo_log->changes.count; i++) {
        Change *change = &undo_log->changes.items[i];
        /* Packages add accounts too, so the age of /etc/passwd says little. But a step that fails is the last. */
        bool surely_made = (change->kind == CHANGE_USER_ADDED || change->kind == CHANGE_GROUP_ADDED) &&
                           (users_are_done || i + 1 < undo_log->changes.count);
        bool may_have_moved_on = kinds[change->kind].mark == files_mark || change->kind == CHANGE_PASSWORD_SET;
        if (kinds[change->kind].mark && (may_have_moved_on || change->marks.count == 0) &&
            !predates_bootstrap(run, change))
            kinds[change->kind].mark(change, surely_made ? ANY_TIME : end);
    }
    undo_log->end_time = (int64_t)end;
}

int undo_load(const Run *run, UndoLog *ret, Error *error) {
    int r = undo_log_load(run, ret, error);
    if (r < 0 || ret->end_time > 0 || ret->changes.count == 0)
        return r;
    seal_by_age(run, ret);
    Error cause;
    if (undo_log_save(run, ret, &cause) < 0) /* a full disk does not stop a release */
        run_log(run, "%s", cause.message);
    return 0;
}

int undo_protect_replaced_files(const Run *run, UndoLog *undo_log, Error *error) {
    int r = 0;
    for (size_t i = 0, count = undo_log->changes.count; r >= 0 && i < count; i++)
        if (undo_log->changes.items[i].kind == CHANGE_FILE_REPLACED)
            r = files_protect(run, undo_log, undo_log->changes.items[i].name, error);
    return r;
}

static void remove_unfinished_writes(const UndoLog *undo_log) {
    AUTO(map_clear) Map seen = {0};
    FOR_EACH(change, &undo_log->changes) {
        AUTO(free) char *folder = change->name[0] == '/' ? file_folder_of(change->name) : NULL;
        if (folder && map_find_or_add(&seen, folder)->count++ == 0)
            files_remove_unfinished_beside(change->name);
    }
}

/* What was changed on a mount is out of reach without it, so a later try must not look for that again. */
static int forget_from(const Run *run, UndoLog *undo_log, size_t count, Error *error) {
    int r = users_renew_password_backup(run, undo_log, error);
    if (r < 0 || undo_log->changes.count == count)
        return r;
    while (undo_log->changes.count > count)
        schema_clear(&change_schema, &undo_log->changes.items[--undo_log->changes.count]);
    Error cause;
    if (undo_log_save(run, undo_log, &cause) < 0) /* a full disk does not stop a release */
        run_log(run, "%s", cause.message);
    return 0;
}

int undo_all(const Run *run, UndoLog *undo_log, Error *error) {
    remove_unfinished_writes(undo_log);
    int r = 0;
    for (size_t i = undo_log->changes.count; r >= 0 && i > 0; i--) {
        const Change *change = &undo_log->changes.items[i - 1];
        run_log(run, "undoing %s %s", change_kind_names[change->kind], change->name);
        if (change->kind == CHANGE_MOUNT_ADDED)
            r = forget_from(run, undo_log, i, error);
        r = r ?: kinds[change->kind].undo(run, undo_log, change, error);
    }
    r = r ?: users_renew_password_backup(run, undo_log, error);
    return r ?: undo_log_remove(run, error);
}

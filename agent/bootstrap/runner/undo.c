#include "agent/bootstrap/runner/undo.h"

#include <fcntl.h>

#include "agent/bootstrap/runner/files.h"
#include "agent/bootstrap/runner/files_undo.h"
#include "agent/bootstrap/runner/ntp.h"
#include "agent/bootstrap/runner/users_undo.h"
#include "lib/base/file.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

/* A change is made just after the journal's write that announces it. */
#define TIME_FOR_LAST_CHANGE SECONDS(2)

static const struct {
    void (*mark)(Change *change, Usec end);
    int (*undo)(const Workplace *workplace, const Journal *journal, const Change *change, Error *error);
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
};

/* What is older than the work folder is not bootstrap's, though a mount or a rename has brought it to the same path. */
static bool predates_bootstrap(const Workplace *workplace, const Change *change) {
    struct statx work, thing;
    return change->name[0] == '/' && statx(AT_FDCWD, workplace->folder, 0, STATX_BTIME, &work) == 0 &&
           statx(AT_FDCWD, change->name, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_CTIME, &thing) == 0 &&
           (files_time_born(&thing) ?: files_time(&thing.stx_ctime)) < files_time_born(&work);
}

int undo_seal(const Workplace *workplace, Journal *journal, Error *error) {
    FOR_EACH(change, &journal->changes)
        if (kinds[change->kind].mark == files_mark && !predates_bootstrap(workplace, change))
            files_mark(change, ANY_TIME);
    journal->end_time = (int64_t)clock_wall();
    return journal->changes.count > 0 ? journal_save(workplace, journal, error) : 0;
}

static Usec find_last_sign_of_life(const Workplace *workplace, const Record *record) {
    AUTO(string_list_clear) StringList paths = {0};
    static const char *const names[] = {"undo.json", "bootcmd.trace", "runcmd.trace"};
    FOR_EACH_IN_ARRAY(name, names)
        string_list_take(&paths, xasprintf("%s/%s", workplace->folder, *name));
    if (record->stage < RECORD_RELEASING)
        string_list_take(&paths, record_path(workplace->records_folder, record->id));

    Usec latest = 0;
    FOR_EACH(path, &paths) {
        Usec modified = files_time_modified(*path);
        latest = modified != ANY_TIME && modified > latest ? modified : latest;
    }
    return latest;
}

static void seal_by_age(const Workplace *workplace, const Record *record, Journal *journal) {
    Usec end = find_last_sign_of_life(workplace, record) + TIME_FOR_LAST_CHANGE;
    const char *step = record->outcome.step;
    bool users_are_done = record->stage == RECORD_SUCCEEDED || (step && !text_after_prefix(step, "users["));
    for (size_t i = 0; i < journal->changes.count; i++) {
        Change *change = &journal->changes.items[i];
        /* Packages add accounts too, so the age of /etc/passwd says little. But a step that fails is the last. */
        bool surely_made = (change->kind == CHANGE_USER_ADDED || change->kind == CHANGE_GROUP_ADDED) &&
                           (users_are_done || i + 1 < journal->changes.count);
        bool may_have_moved_on = kinds[change->kind].mark == files_mark || change->kind == CHANGE_PASSWORD_SET;
        if (kinds[change->kind].mark && (may_have_moved_on || change->marks.count == 0) &&
            !predates_bootstrap(workplace, change))
            kinds[change->kind].mark(change, surely_made ? ANY_TIME : end);
    }
    journal->end_time = (int64_t)end;
}

int undo_load(const Workplace *workplace, const Record *record, Journal *ret, Error *error) {
    int r = journal_load(workplace, ret, error);
    if (r < 0 || ret->end_time > 0 || ret->changes.count == 0)
        return r;
    seal_by_age(workplace, record, ret);
    Error cause;
    if (journal_save(workplace, ret, &cause) < 0) /* a full disk does not stop a release */
        workplace_log(workplace, "%s", cause.message);
    return 0;
}

int undo_protect_replaced_files(const Workplace *workplace, Journal *journal, Error *error) {
    int r = 0;
    for (size_t i = 0, count = journal->changes.count; r >= 0 && i < count; i++)
        if (journal->changes.items[i].kind == CHANGE_FILE_REPLACED)
            r = files_protect(workplace, journal, journal->changes.items[i].name, error);
    return r;
}

/* A runner that is killed as it writes leaves a copy beside the file. */
static void remove_unfinished_writes(const Journal *journal) {
    AUTO(map_clear) Map seen = {0};
    FOR_EACH(change, &journal->changes) {
        AUTO(free) char *folder = change->name[0] == '/' ? file_folder_of(change->name) : NULL;
        if (folder && map_find_or_add(&seen, folder)->count++ == 0 && files_enter_folder_of(change->name, NULL) >= 0)
            file_remove_unfinished(".");
    }
}

int undo_all(const Workplace *workplace, const Journal *journal, Error *error) {
    remove_unfinished_writes(journal);
    int r = 0;
    for (size_t i = journal->changes.count; r >= 0 && i > 0; i--) {
        const Change *change = &journal->changes.items[i - 1];
        workplace_log(workplace, "undoing %s %s", change_kind_names[change->kind], change->name);
        r = kinds[change->kind].undo(workplace, journal, change, error);
    }
    r = r ?: users_renew_password_backup(workplace, journal, error);
    return r ?: journal_remove(workplace, error);
}

#include "agent/bootstrap/users_undo.h"

#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <shadow.h>

#include "agent/bootstrap/files.h"
#include "agent/bootstrap/password.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define SHADOW_FILE "/etc/shadow"
#define GROUPDEL_IN_USE 8

static char *id_mark(unsigned id) {
    return xasprintf("id=%u", id);
}

static char *password_mark(const char *hash) {
    return sha256_hex(hash, strlen(hash));
}

static const char *without_lock(const char *hash) {
    return hash + strspn(hash, "!");
}

static bool look_at_home(const char *path, struct statx *ret) {
    AUTO(free) char *resolved = files_resolve(path);
    return streq(resolved, path) && statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME | STATX_INO, ret) == 0;
}

static char *home_mark(const struct statx *status) {
    return xasprintf("inode=%llu born=%" PRIu64, (unsigned long long)status->stx_ino, files_time_born(status));
}

/* Takes the mark. */
static bool has_mark(const Change *change, char *mark) {
    AUTO(free) char *owned = mark;
    return string_list_contains(&change->marks, owned);
}

static char *describe_password(const Change *change, Usec end) {
    const struct spwd *account = getspnam(change->name);
    if (!account)
        return NULL;
    bool only_locked = streq(without_lock(account->sp_pwdp), without_lock(change->value ?: ""));
    return only_locked || files_time_modified(SHADOW_FILE) <= end ? password_mark(account->sp_pwdp) : NULL;
}

static char *describe(const Change *change, Usec end) {
    struct statx home;
    switch (change->kind) {
    case CHANGE_HOME_ADDED:
        return look_at_home(change->name, &home) && files_time_born(&home) <= end ? home_mark(&home) : NULL;
    case CHANGE_USER_ADDED: {
        const struct passwd *user = getpwnam(change->name);
        return user && files_time_modified("/etc/passwd") <= end ? id_mark(user->pw_uid) : NULL;
    }
    case CHANGE_GROUP_ADDED: {
        const struct group *group = getgrnam(change->name);
        return group && files_time_modified("/etc/group") <= end ? id_mark(group->gr_gid) : NULL;
    }
    default:
        return describe_password(change, end);
    }
}

void users_mark(Change *change, Usec end) {
    AUTO(free) char *mark = describe(change, end);
    change_add_mark(change, mark ?: MARK_ABSENT);
}

/* A user who is made again usually gets the same number, but has a new home. */
static bool has_new_home(const UndoLog *undo_log, const struct passwd *user) {
    AUTO(free) char *path = files_resolve(user->pw_dir);
    const Change *added = undo_log_find(undo_log, CHANGE_HOME_ADDED, path);
    struct statx status;
    return added && look_at_home(path, &status) && !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) &&
           !has_mark(added, home_mark(&status));
}

static bool is_hash_of_data(const Change *set, const char *hash) {
    AUTO(free) char *locked = xasprintf("!%s", without_lock(hash));
    return has_mark(set, password_mark(locked)) || has_mark(set, password_mark(without_lock(hash)));
}

/* Whether the account `name` has the password that the data gave to the user of `added`. */
static bool has_password_of_data(const UndoLog *undo_log, const Change *added, const char *name) {
    const Change *set = undo_log_find(undo_log, CHANGE_PASSWORD_SET, added->name);
    const struct spwd *account = getspnam(name);
    return set && account && strchr(account->sp_pwdp, '$') && is_hash_of_data(set, account->sp_pwdp);
}

/* NULL if there is none; allocated. */
static char *find_new_name(const Change *added) {
    char *name = NULL;
    setpwent();
    for (const struct passwd *user; !name && (user = getpwent());)
        name = has_mark(added, id_mark(user->pw_uid)) ? xstrdup(user->pw_name) : NULL;
    endpwent();
    return name;
}

/* Whoever has renamed an account wants it. Only the password is still the cluster's. */
static int leave_renamed_user(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    AUTO(free) char *name = find_new_name(change);
    if (!name)
        return 0;
    int r =
        run_note_left(run, error, "the user %s has the number of bootstrap's user %s, and stays", name, change->name);
    return r >= 0 && has_password_of_data(undo_log, change, name) ? password_write_field(run, name, "!", error) : r;
}

static bool is_primary_group_of_another(gid_t gid, const char *name) {
    bool found = false;
    setpwent();
    for (const struct passwd *user; !found && (user = getpwent());)
        found = user->pw_gid == gid && !streq(user->pw_name, name);
    endpwent();
    return found;
}

/* Forced, so that staying logged in does not keep an account. That also takes a group which others still need. */
static int delete_user(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    const struct group *group = getgrnam(change->name);
    Change shared = {CHANGE_GROUP_SHARED, change->name, .gid = group ? group->gr_gid : 0};
    bool is_shared = group && is_primary_group_of_another((gid_t)shared.gid, change->name);
    int r = run_program_checked(run, ARGV("userdel", "--force", change->name), NULL, error);
    return r >= 0 && is_shared ? users_undo_shared_group(run, undo_log, &shared, error) : r;
}

int users_undo_added_user(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    const struct passwd *user = getpwnam(change->name);
    if (!user)
        return leave_renamed_user(run, undo_log, change, error);
    if (has_mark(change, id_mark(user->pw_uid)) &&
        (!has_new_home(undo_log, user) || has_password_of_data(undo_log, change, change->name)))
        return delete_user(run, undo_log, change, error);
    return run_note_left(run, error, "the user %s is not the one that bootstrap made, and stays", change->name);
}

typedef struct Period {
    Usec start;
    Usec end;
} Period;

/* The time of birth tells what was moved or copied here with an old date. */
static int remove_if_of_bootstrap(const TreeEntry *entry, void *userdata, Error *error) {
    const Period *bootstrap = userdata;
    Usec born = files_time_born(&entry->status);
    bool unchanged = S_ISDIR(entry->status.stx_mode) || files_time(&entry->status.stx_mtime) <= bootstrap->end;
    return unchanged && born >= bootstrap->start && born <= bootstrap->end ? tree_entry_remove(entry, error) : 0;
}

int users_undo_added_home(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    struct statx status;
    if (!look_at_home(change->name, &status))
        return 0;
    if (has_mark(change, home_mark(&status))) {
        Period bootstrap = {files_time_born(&status), (Usec)undo_log->end_time};
        int r = tree_walk(change->name, remove_if_of_bootstrap, &bootstrap, error);
        if (r < 0 || rmdir(change->name) == 0)
            return r;
    }
    return run_note_left(run, error, "%s holds what bootstrap did not put there, which stays", change->name);
}

int users_undo_added_group(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    const struct group *group = getgrnam(change->name);
    if (!group)
        return 0;
    bool is_ours = has_mark(change, id_mark(group->gr_gid)) && !group->gr_mem[0];
    int r = is_ours ? run_program(run, ARGV("groupdel", change->name), NULL, error) : GROUPDEL_IN_USE;
    if (r == GROUPDEL_IN_USE)
        return run_note_left(run, error, "the group %s is in other use, and stays", change->name);
    return r > 0 ? error_set(error, EIO, "groupdel exited with status %d", r) : r;
}

int users_undo_shared_group(const Run *run, UNUSED const UndoLog *undo_log, const Change *change, Error *error) {
    if (getgrnam(change->name))
        return 0;
    AUTO(free) char *gid = xasprintf("--gid=%" PRId64, change->gid);
    return run_program_checked(run, ARGV("groupadd", "--non-unique", gid, change->name), NULL, error);
}

int users_undo_password(const Run *run, const UndoLog *undo_log, const Change *change, Error *error) {
    const struct spwd *account = getspnam(change->name);
    const char *before = change->value ?: "";
    if (!account || streq(account->sp_pwdp, before) || undo_log_find(undo_log, CHANGE_USER_ADDED, change->name))
        return 0;
    if (has_mark(change, password_mark(account->sp_pwdp)))
        return password_write_field(run, change->name, before, error);

    if (!is_hash_of_data(change, account->sp_pwdp))
        return run_note_left(run, error, "the password of %s was changed, and stays", change->name);
    if (account->sp_pwdp[0] != '!') /* it was only unlocked since */
        return streq(account->sp_pwdp, without_lock(before)) ? 0
                                                             : password_write_field(run, change->name, before, error);
    AUTO(free) char *locked = xasprintf("!%s", without_lock(before));
    return run_note_left(run, error, "the password of %s was locked, and stays so", change->name)
               ?: password_write_field(run, change->name, locked, error);
}

int users_renew_password_backup(const Run *run, const UndoLog *undo_log, Error *error) {
    bool changed = false;
    FOR_EACH(change, &undo_log->changes)
        changed |= change->kind == CHANGE_USER_ADDED || change->kind == CHANGE_PASSWORD_SET;
    if (!changed || access(SHADOW_FILE "-", F_OK) < 0)
        return 0;
    AUTO(file_state_clear) FileState shadow = {0};
    int r = files_read_state(SHADOW_FILE, &shadow, error);
    if (r < 0 || !shadow.exists)
        return r;
    files_remove_unfinished_beside(SHADOW_FILE);
    return files_put_in_place(run, SHADOW_FILE "-", &shadow, error);
}

#include "agent/bootstrap/users.h"

#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <sys/stat.h>

#include "agent/bootstrap/files.h"
#include "agent/bootstrap/password.h"
#include "agent/bootstrap/users_undo.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define SUDOERS_FILE "/etc/sudoers.d/90-ferrule-users"
#define FIRST_UID 1000
#define LAST_UID 59000 /* useradd needs room below its UID_MAX, 60000 */

/* Whatever the tool's `result`, the undo log learns what it has really made. */
static int mark_entry(const Run *run, UndoLog *undo_log, ChangeKind kind, const char *name, int result, Error *error) {
    Change *change = undo_log_find(undo_log, kind, name);
    if (!change)
        return result;
    users_mark(change, ANY_TIME);
    int r = undo_log_update(run, undo_log, change, result < 0 ? NULL : error);
    return result ?: r;
}

static int add_group(const Run *run, UndoLog *undo_log, char *name, Error *error) {
    int64_t number;
    if (!name || getgrnam(name) || text_parse_int(name, 10, &number))
        return 0;
    int r = undo_log_add(run, undo_log, &(Change){CHANGE_GROUP_ADDED, name}, error);
    r = r ?: run_program_checked(run, ARGV("groupadd", name), NULL, error);
    return mark_entry(run, undo_log, CHANGE_GROUP_ADDED, name, r, error);
}

static int add_groups(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error) {
    if (!user->create_groups)
        return 0;
    int r = add_group(run, undo_log, user->primary_group, error);
    FOR_EACH(group, &user->groups)
        r = r ?: add_group(run, undo_log, *group, error);
    return r;
}

/* 0 unless that is the number of an ordinary user who has been removed. */
static uid_t former_owner_of(const char *path) {
    struct stat status;
    bool is_ordinary = lstat(path, &status) == 0 && status.st_uid >= FIRST_UID && status.st_uid < LAST_UID;
    return is_ordinary && !getpwuid(status.st_uid) ? status.st_uid : 0;
}

/* A release can leave a home without its user, whose number useradd would give to the next one. So a user gets its own
 * home's number, and no other home's. Returns an option for useradd, or NULL; allocated. */
static char *choose_number(const char *home) {
    uid_t own = former_owner_of(home), highest = 0;
    if (own)
        return xasprintf("--uid=%u", own);
    AUTO(free) char *homes = file_folder_of(home);
    AUTO(string_list_clear) StringList names = {0};
    if (file_list_folder(homes, &names, NULL) < 0)
        return NULL;
    FOR_EACH(name, &names) {
        AUTO(free) char *path = xasprintf("%s/%s", homes, *name);
        uid_t owner = former_owner_of(path);
        highest = owner > highest ? owner : highest;
    }
    return highest ? xasprintf("--key=UID_MIN=%u", highest + 1) : NULL;
}

static StringList useradd_arguments(const UserStep *user, const char *home, bool make_home) {
    /* Rather than take a group of the user's name, useradd fails. */
    const char *namesake = !user->no_user_group && getgrnam(user->name) ? user->name : NULL;
    AUTO(free) char *groups = string_list_join(&user->groups, ",");
    const struct {
        const char *name;
        const char *value;
    } options[] = {
        {"--comment", user->gecos},
        {"--home-dir", home},
        {"--gid", user->primary_group ?: namesake},
        {"--uid", user->uid},
        {"--groups", groups},
        {"--shell", user->shell},
        {"--inactive", user->inactive},
        {"--expiredate", user->expiredate},
        {"--selinux-user", user->selinux_user},
    };
    const char *const flags[] = {
        make_home ? "--create-home" : "--no-create-home",
        user->system ? "--system" : NULL,
        user->no_user_group ? "--no-user-group" : NULL,
        user->no_log_init ? "--no-log-init" : NULL,
    };
    StringList arguments = {0};
    string_list_add(&arguments, "useradd");
    FOR_EACH_IN_ARRAY(option, options)
        if (!text_is_empty(option->value))
            string_list_take(&arguments, xasprintf("%s=%s", option->name, option->value));
    FOR_EACH_IN_ARRAY(flag, flags)
        if (*flag)
            string_list_add(&arguments, *flag);
    char *number = user->uid || user->system ? NULL : choose_number(home);
    if (number)
        string_list_take(&arguments, number);
    string_list_add(&arguments, user->name);
    string_list_take(&arguments, NULL);
    return arguments;
}

/* The home is always named, because the undo log must know beforehand whether it is new. */
static int add_user(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error) {
    AUTO(free) char *home = user->homedir ? xstrdup(user->homedir) : xasprintf("/home/%s", user->name);
    AUTO(free) char *real_home = files_resolve(home);
    bool make_home = !user->no_create_home && !user->system;
    int r = add_groups(run, undo_log, user, error);
    if (r >= 0 && make_home && access(real_home, F_OK) < 0 && errno == ENOENT)
        r = undo_log_add(run, undo_log, &(Change){CHANGE_HOME_ADDED, real_home}, error);
    const struct group *namesake = getgrnam(user->name);
    if (r >= 0 && namesake)
        r = undo_log_add(run, undo_log, &(Change){CHANGE_GROUP_SHARED, user->name, .gid = namesake->gr_gid}, error);

    AUTO(string_list_clear) StringList arguments = useradd_arguments(user, home, make_home);
    r = r ?: undo_log_add(run, undo_log, &(Change){CHANGE_USER_ADDED, user->name}, error);
    r = r ?: run_program_checked(run, (const char *const *)arguments.items, NULL, error);
    r = mark_entry(run, undo_log, CHANGE_HOME_ADDED, real_home, r, error);
    return mark_entry(run, undo_log, CHANGE_USER_ADDED, user->name, r, error);
}

static int apply_password(const Run *run, UndoLog *undo_log, const UserStep *user, bool is_new, Error *error) {
    const struct spwd *present = getspnam(user->name);
    if (!present) /* a directory service's user */
        return 0;
    int r = 0;
    if (!undo_log_find(undo_log, CHANGE_PASSWORD_SET, user->name))
        r = undo_log_add(run, undo_log, &(Change){CHANGE_PASSWORD_SET, user->name, present->sp_pwdp}, error);

    const char *hash = user->hashed_passwd ?: (is_new && !user->plain_text_passwd ? user->passwd : NULL);
    if (!text_is_empty(hash))
        r = r ?: password_set(run, user->name, hash, true, error);
    else if (!text_is_empty(user->plain_text_passwd))
        r = r ?: password_set(run, user->name, user->plain_text_passwd, false, error);
    present = getspnam(user->name);
    if (user->lock_passwd)
        r = r ?: run_program_checked(run, ARGV("usermod", "--lock", user->name), NULL, error);
    else if (present && present->sp_pwdp[0] == '!' && password_exists(present->sp_pwdp))
        r = r ?: run_program_checked(run, ARGV("usermod", "--unlock", user->name), NULL, error);
    return mark_entry(run, undo_log, CHANGE_PASSWORD_SET, user->name, r, error);
}

static int apply_sudo(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error) {
    AUTO(buffer_clear) Buffer rules = {0};
    FOR_EACH(rule, &user->sudo)
        buffer_printf(&rules, "%s %s\n", user->name, *rule);
    FileWrite write = {SUDOERS_FILE, &rules, 0440, .append = true, .folder_mode = 0750};
    return rules.size > 0 ? files_write(run, undo_log, &write, error) : 0;
}

int users_apply_keys(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error) {
    if (user->ssh_authorized_keys.count == 0)
        return 0;
    const struct passwd *account = getpwnam(user->name);
    if (!account || account->pw_dir[0] != '/')
        return error_set(error, ENOENT, "the user %s has no home for SSH keys", user->name);

    AUTO(free) char *home = files_resolve(account->pw_dir);
    AUTO(free) char *path = xasprintf("%s/.ssh/authorized_keys", streq(home, "/") ? "" : home);
    AUTO(buffer_clear) Buffer keys = {0};
    AUTO(file_state_clear) FileState present = {0};
    if (files_read_state(path, &present, NULL) >= 0 && present.contents.size > 0 &&
        present.contents.data[present.contents.size - 1] != '\n')
        buffer_append_text(&keys, "\n");
    FOR_EACH(key, &user->ssh_authorized_keys)
        buffer_printf(&keys, "%s%s", *key, text_has_suffix(*key, "\n") ? "" : "\n");
    FileWrite write = {
        path, &keys, 0600, account->pw_uid, account->pw_gid, .append = true, .folder_mode = 0700, .refuse_links = true,
    };
    return files_write(run, undo_log, &write, error);
}

int users_apply(const Run *run, UndoLog *undo_log, const UserStep *user, Error *error) {
    bool is_new = !getpwnam(user->name);
    int r = is_new ? add_user(run, undo_log, user, error) : 0;
    r = r ?: apply_password(run, undo_log, user, is_new, error);
    r = r ?: apply_sudo(run, undo_log, user, error);
    return r ?: users_apply_keys(run, undo_log, user, error);
}

#include "agent/bootstrap/runner/files.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_LINKS 40
#define MAX_REPLACED_BYTES (256 * 1024 * 1024)

static char *resolve(const char *path, unsigned *links) {
    char *real = realpath(path, NULL);
    if (real)
        return real;
    AUTO(free) char *written_folder = file_folder_of(path);
    if (streq(written_folder, path))
        return xstrdup(path);
    AUTO(free) char *folder = resolve(written_folder, links);
    char *joined = xasprintf("%s/%s", streq(folder, "/") ? "" : folder, basename(path));

    char target[PATH_MAX] = {0};
    if (readlink(joined, target, sizeof target - 1) < 0 || ++*links > MAX_LINKS)
        return joined;
    string_take(&joined, target[0] == '/' ? xstrdup(target) : xasprintf("%s/%s", folder, target));
    string_take(&joined, resolve(joined, links));
    return joined;
}

char *files_resolve(const char *path) {
    return resolve(path, &(unsigned){0});
}

/* Makes the folder of `path` the working directory, unless a link leads there (-ELOOP). Files are then reached by their
 * names alone, so that a user who owns a folder on the way cannot send root elsewhere. */
static int enter_folder_of(const char *path, Error *error) {
    AUTO(free) char *folder = file_folder_of(path);
    if (chdir(folder) < 0)
        return error_set_errno(error, errno, "%s", folder);
    AUTO(free) char *reached = getcwd(NULL, 0);
    return streq(reached, folder) ? 0 : error_set(error, ELOOP, "%s is reached through a symbolic link", folder);
}

static int restore_label(const Workplace *workplace, const char *path, Error *error) {
    if (access("/sys/fs/selinux/enforce", F_OK) < 0)
        return 0;
    return workplace_run_checked(workplace, ARGV("restorecon", path), NULL, error);
}

static int make_folder(const Workplace *workplace, Journal *journal, const char *path, mode_t mode,
                       const FileWrite *write, Error *error) {
    struct stat status;
    if (lstat(path, &status) == 0)
        return 0;
    AUTO(free) char *parent = file_folder_of(path);
    int r = make_folder(workplace, journal, parent, 0755, write, error);
    r = r ?: journal_add(workplace, journal, &(Change){CHANGE_FOLDER_ADDED, (char *)path}, error);
    r = r ?: enter_folder_of(path, error);
    if (r < 0)
        return r;
    if (mkdir(basename(path), mode) < 0 || lchown(basename(path), (uid_t)write->uid, (gid_t)write->gid) < 0)
        return error_set_errno(error, errno, "cannot create %s", path);
    return restore_label(workplace, path, error);
}

/* Leaves `status` as it is if there is no such file. */
static int read_present(const char *path, struct stat *status, Buffer *contents, Error *error) {
    if (lstat(basename(path), status) < 0)
        return errno == ENOENT ? 0 : error_set_errno(error, errno, "%s", path);
    if (!S_ISREG(status->st_mode))
        return error_set(error, EINVAL, "%s exists, and is not a regular file", path);
    AUTO(close) int fd = open(basename(path), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    int r = fd < 0 ? error_code(errno) : file_read_fd(fd, MAX_REPLACED_BYTES, contents);
    return r < 0 ? error_set_errno(error, r, "cannot keep a copy of %s", path) : 0;
}

static int enter_in_journal(const Workplace *workplace, Journal *journal, char *path, const struct stat *status,
                            const Buffer *contents, Error *error) {
    if (journal_has(journal, CHANGE_FILE_ADDED, path) || journal_has(journal, CHANGE_FILE_REPLACED, path))
        return 0;
    if (status->st_mode == 0)
        return journal_add(workplace, journal, &(Change){CHANGE_FILE_ADDED, path}, error);

    AUTO(free) char *name = xasprintf("saved-%zu", journal->changes.count);
    AUTO(free) char *copy = xasprintf("%s/%s", workplace->folder, name);
    Change change = {CHANGE_FILE_REPLACED, path, name, status->st_mode & ALLPERMS, status->st_uid, status->st_gid};
    int r = file_write_durably(copy, contents->data, contents->size, 0600, error);
    return r ?: journal_add(workplace, journal, &change, error);
}

int files_protect(const Workplace *workplace, Journal *journal, const char *path, Error *error) {
    AUTO(free) char *real = files_resolve(path);
    AUTO(buffer_clear) Buffer contents = {0};
    struct stat present = {0};
    int r = enter_folder_of(real, error) ?: read_present(real, &present, &contents, error);
    return r ?: enter_in_journal(workplace, journal, real, &present, &contents, error);
}

static int put_in_place(const Workplace *workplace, const char *path, const Buffer *contents, mode_t mode, int64_t uid,
                        int64_t gid, Error *error) {
    int r = file_write_durably_as(basename(path), contents->data, contents->size, mode, (uid_t)uid, (gid_t)gid, NULL);
    return r < 0 ? error_set_errno(error, r, "cannot write %s", path) : restore_label(workplace, path, error);
}

int files_write(const Workplace *workplace, Journal *journal, const FileWrite *write, Error *error) {
    AUTO(free) char *path = write->refuse_links ? xstrdup(write->path) : files_resolve(write->path);
    AUTO(free) char *folder = file_folder_of(path);
    AUTO(buffer_clear) Buffer contents = {0};
    struct stat present = {0};
    int r = make_folder(workplace, journal, folder, write->folder_mode ?: 0755, write, error);
    r = r ?: enter_folder_of(path, error);
    r = r ?: read_present(path, &present, &contents, error);
    r = r ?: enter_in_journal(workplace, journal, path, &present, &contents, error);
    if (r < 0)
        return r;

    if (!write->append)
        buffer_clear(&contents);
    buffer_append(&contents, write->contents->data, write->contents->size);
    return put_in_place(workplace, path, &contents, write->mode, write->uid == OWNER_KEPT ? present.st_uid : write->uid,
                        write->gid == OWNER_KEPT ? present.st_gid : write->gid, error);
}

static bool parse_id(const char *text, int64_t *ret) {
    return text_parse_int(text, 10, ret) && *ret >= 0 && *ret < UINT32_MAX;
}

static int find_owner(const FileStep *file, FileWrite *write, Error *error) {
    const struct passwd *user = file->user ? getpwnam(file->user) : NULL;
    write->uid = user ? (int64_t)user->pw_uid : OWNER_KEPT;
    if (file->user && !user && !parse_id(file->user, &write->uid))
        return error_set(error, ENOENT,
                         "there is no user %s; files come before users, unless they have \"defer: true\"", file->user);
    const struct group *group = file->group ? getgrnam(file->group) : NULL;
    write->gid = group ? (int64_t)group->gr_gid : OWNER_KEPT;
    if (file->group && !group && !parse_id(file->group, &write->gid))
        return error_set(error, ENOENT, "there is no group %s", file->group);
    return 0;
}

int files_apply_step(const Workplace *workplace, Journal *journal, const Step *step, Error *error) {
    FileWrite write = {step->file.path, &step->contents, (mode_t)step->file.mode, .append = step->file.append};
    return find_owner(&step->file, &write, error) ?: files_write(workplace, journal, &write, error);
}

int files_undo_added_file(UNUSED const Workplace *workplace, const Change *change, Error *error) {
    int r = enter_folder_of(change->name, error);
    if (r < 0) /* a folder that has gone, or has become a link, no longer holds anything of ours */
        return r == -ENOENT || r == -ENOTDIR || r == -ELOOP ? 0 : r;
    /* Where the write failed, as on a read-only file system, the removal would fail too. */
    struct stat status = {0};
    if ((lstat(basename(change->name), &status) < 0 && errno == ENOENT) || S_ISDIR(status.st_mode))
        return 0;
    r = file_remove_durably(basename(change->name), NULL);
    return r < 0 ? error_set_errno(error, r, "cannot remove %s", change->name) : 0;
}

static bool is_as_saved(const Change *change, const Buffer *saved) {
    AUTO(buffer_clear) Buffer contents = {0};
    struct stat status = {0};
    return read_present(change->name, &status, &contents, NULL) >= 0 && status.st_mode == (S_IFREG | change->mode) &&
           status.st_uid == change->uid && status.st_gid == change->gid && contents.size == saved->size &&
           memcmp(buffer_text(&contents), buffer_text(saved), saved->size) == 0;
}

int files_undo_replaced_file(const Workplace *workplace, const Change *change, Error *error) {
    AUTO(free) char *copy = xasprintf("%s/%s", workplace->folder, change->value ?: "");
    AUTO(buffer_clear) Buffer saved = {0};
    int r = file_read(copy, MAX_REPLACED_BYTES, &saved, error);
    if (r < 0)
        return error_wrap(error, r, "cannot restore %s", change->name);

    AUTO(free) char *folder = file_folder_of(change->name);
    AUTO(free) char *resolved = files_resolve(folder);
    if (!streq(resolved, folder)) {
        workplace_log(workplace, "not restored, because %s has become a link", folder);
        return 0;
    }
    r = file_make_folders(folder, 0755, error) ?: enter_folder_of(change->name, error);
    if (r < 0 || is_as_saved(change, &saved))
        return r;
    return put_in_place(workplace, change->name, &saved, (mode_t)change->mode, change->uid, change->gid, error);
}

/* A folder stays if others have put something in it. */
int files_undo_added_folder(UNUSED const Workplace *workplace, const Change *change, UNUSED Error *error) {
    if (enter_folder_of(change->name, NULL) >= 0)
        rmdir(basename(change->name));
    return 0;
}

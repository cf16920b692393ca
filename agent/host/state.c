#include "agent/host/state.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>

#include "lib/base/clock.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define SET_ASIDE "set-aside"
#define MAX_OPEN_FOLDERS 8

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int state_lock(const char *folder, Error *error) {
    int r = file_make_folders(folder, 0700, error);
    if (r < 0)
        return r;
    AUTO(close) int fd = open_folder(folder);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        return TAKE_FD(fd);
    return errno == EWOULDBLOCK ? error_set(error, EBUSY, "%s is in use by a running agent", folder)
                                : error_set_errno(error, errno, "cannot use %s", folder);
}

int state_set_aside(const char *folder, const char *last_name, char **ret_path, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    AUTO(free) char *parent = xasprintf("%s/" SET_ASIDE, folder);
    int r = file_list_folder(folder, &names, error) ?: file_make_folders(parent, 0700, error);
    if (r < 0)
        return r;
    AUTO(free) char *now = timestamp_format(timestamp_now());
    AUTO(free) char *path = xasprintf("%s/%s-XXXXXX", parent, now);
    AUTO(close) int from = open_folder(folder);
    AUTO(close) int to = mkdtemp(path) ? open_folder(path) : -1;
    if (from < 0 || to < 0)
        return error_set_errno(error, errno, "cannot create %s", path);

    FOR_EACH(name, &names)
        if (!streq(*name, SET_ASIDE) && !streq(*name, last_name) && renameat(from, *name, to, *name) < 0)
            return error_set_errno(error, errno, "cannot move %s/%s", folder, *name);
    if (fsync(from) < 0 || renameat(from, last_name, to, last_name) < 0 || fsync(to) < 0 || fsync(from) < 0)
        return error_set_errno(error, errno, "cannot move %s/%s", folder, last_name);
    *ret_path = TAKE(path);
    return 0;
}

int state_check_contents(const char *folder, Error *error) {
    static const char *const own_names[] = {IDENTITY_FILE, BASELINE_FILE, SET_ASIDE};
    AUTO(string_list_clear) StringList names = {0};
    int r = file_list_folder(folder, &names, error);
    if (r < 0 || names.count == 0)
        return r;
    FOR_EACH_IN_ARRAY(name, own_names)
        if (string_list_contains(&names, *name))
            return 0;
    return error_set(error, EINVAL,
                     "%s is not an agent's state folder: it has neither " IDENTITY_FILE " nor " BASELINE_FILE, folder);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type, struct FTW *position) {
    return position->level > 0 ? remove(path) : 0;
}

int state_erase(const char *folder, Error *error) {
    /* The dot follows the folder itself if it is a link, which the walk would not. */
    AUTO(free) char *top = xasprintf("%s/.", folder);
    AUTO(close) int fd = open_folder(folder);
    if (fd < 0 || nftw(top, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) < 0 || fsync(fd) < 0)
        return error_set_errno(error, errno, "cannot empty %s", folder);
    return 0;
}

#include "agent/hooks/trust.h"

#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_LINKS 16

static int check_path(const char *path, unsigned links, Error *error);

static int check_link(const char *path, const char *folder, unsigned links, Error *error) {
    char target[4096] = "";
    if (links == MAX_LINKS || readlink(path, target, sizeof target - 1) < 0)
        return error_set_errno(error, links == MAX_LINKS ? ELOOP : errno, "%s", path);
    AUTO(free) char *next = target[0] == '/' ? xstrdup(target) : xasprintf("%s/%s", folder, target);
    return check_path(next, links + 1, error);
}

/* Whoever can write to a folder on the way can swap the file, unless the folder is sticky. */
static int check_path(const char *path, unsigned links, Error *error) {
    AUTO(free) char *folder = file_folder_of(path);
    int r = streq(folder, path) ? 0 : check_path(folder, links, error);
    if (r < 0)
        return r;
    struct stat status;
    if (lstat(path, &status) < 0)
        return error_set_errno(error, errno, "%s", path);
    if (status.st_uid != 0)
        return error_set(error, EPERM, "%s is not owned by root", path);
    if (S_ISLNK(status.st_mode))
        return check_link(path, folder, links, error);
    bool sticky = S_ISDIR(status.st_mode) && status.st_mode & S_ISVTX;
    bool shared =
        status.st_mode & S_IWOTH || (status.st_mode & S_IWGRP && !(S_ISDIR(status.st_mode) && status.st_gid == 0));
    return shared && !sticky ? error_set(error, EPERM, "users other than root can write to %s", path) : 0;
}

int trust_check_program(const char *path, Error *error) {
    return check_path(path, 0, error);
}

int trust_check_start(const char *name, const char *start, Error *error) {
    if (text_after_prefix(start, "\xef\xbb\xbf"))
        return error_set(error, ENOEXEC, "%s starts with a byte-order mark", name);
    if (text_after_prefix(start, "#!") && start[strcspn(start, "\r\n")] == '\r')
        return error_set(error, ENOEXEC, "%s has Windows line ends (CRLF)", name);
    if (!text_after_prefix(start, "#!") && !text_after_prefix(start, "\177ELF"))
        return error_set(error, ENOEXEC, "%s does not start with #!", name);
    return 0;
}

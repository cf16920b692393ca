#include "lib/base/tree.h"

#include <fcntl.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_DEPTH 256
#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

typedef struct Walk {
    TreeVisit visit;
    void *userdata;
    Error *error;
} Walk;

/* Takes `fd`, which is the result of opening `path`. */
static int walk_folder(const Walk *walk, int fd, const char *path, unsigned depth) {
    AUTO(closedir) DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return errno == ENOENT ? 0 : error_set_errno(walk->error, errno, "%s", path);
    if (depth > MAX_DEPTH)
        return error_set(walk->error, ELOOP, "folders are nested deeper than the limit of %d at %s", MAX_DEPTH, path);

    int r = 0;
    for (const struct dirent *found; r >= 0 && (found = readdir(folder));) {
        if (streq(found->d_name, ".") || streq(found->d_name, ".."))
            continue;
        AUTO(free) char *child = xasprintf("%s/%s", path, found->d_name);
        TreeEntry entry = {child, fd, found->d_name};
        if (statx(fd, entry.name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
                  STATX_BASIC_STATS | STATX_BTIME, &entry.status) < 0) {
            r = errno == ENOENT ? 0 : error_set_errno(walk->error, errno, "%s", child);
        } else if (!(entry.status.stx_attributes & STATX_ATTR_MOUNT_ROOT)) { /* st_dev would miss a bind mount */
            if (S_ISDIR(entry.status.stx_mode))
                r = walk_folder(walk, openat(fd, entry.name, OPEN_FOLDER | O_NOFOLLOW), child, depth + 1);
            r = r ?: walk->visit(&entry, walk->userdata, walk->error);
        }
    }
    return r;
}

int tree_walk(const char *top, TreeVisit visit, void *userdata, Error *error) {
    return walk_folder(&(Walk){visit, userdata, error}, open(top, OPEN_FOLDER), top, 0);
}

int tree_entry_remove(const TreeEntry *entry, Error *error) {
    if (unlinkat(entry->folder, entry->name, S_ISDIR(entry->status.stx_mode) ? AT_REMOVEDIR : 0) == 0 ||
        errno == ENOENT || errno == ENOTEMPTY)
        return 0;
    return error_set_errno(error, errno, "cannot remove %s", entry->path);
}

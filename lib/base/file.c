#include "lib/base/file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "lib/base/random.h"
#include "lib/base/text.h"

#define MAX_SMALL_FILE_BYTES (64 * 1024)
#define TEMPORARY_PREFIX ".ferrule-"
#define ACL_ATTRIBUTE "system.posix_acl_access"
#define SPARE_DESCRIPTORS 12

static _Thread_local int shortage;

void file_note_failure(int error_number) {
    if (error_number == EMFILE || error_number == ENFILE || error_number == ENOMEM)
        shortage = error_code(error_number);
}

int file_check_resources(void) {
    int spare[SPARE_DESCRIPTORS];
    FOR_EACH_IN_ARRAY(fd, spare)
        if ((*fd = open("/", O_PATH | O_CLOEXEC)) < 0)
            file_note_failure(errno);
    FOR_EACH_IN_ARRAY(fd, spare)
        close_at_scope_end(fd);
    return TAKE(shortage);
}

int file_read_fd(int fd, size_t max_bytes, Buffer *out) {
    for (size_t total = 0;;) {
        char chunk[16384];
        ssize_t size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (size < 0)
            return error_code(errno);
        total += (size_t)size;
        if (total > max_bytes)
            return -EFBIG;
        buffer_append(out, chunk, (size_t)size);
        if (size == 0)
            return 0;
    }
}

int file_read(const char *path, size_t max_bytes, Buffer *out, Error *error) {
    AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int r = fd < 0 ? error_code(errno) : file_read_fd(fd, max_bytes, out);
    file_note_failure(-r);
    if (r == -EFBIG)
        return error_set(error, r, "%s: larger than the limit of %zu bytes", path, max_bytes);
    return r < 0 ? error_set_errno(error, r, "%s", path) : 0;
}

int file_read_end(const char *path, size_t max_bytes, Buffer *out) {
    AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    AUTO(free) char *end = xmalloc(max_bytes);
    ssize_t length = size < 0 ? -1 : pread(fd, end, max_bytes, size > (off_t)max_bytes ? size - (off_t)max_bytes : 0);
    if (length < 0)
        return error_code(errno);
    buffer_append(out, end, (size_t)length);
    return 0;
}

char *file_read_trimmed(const char *path) {
    AUTO(buffer_clear) Buffer contents = {0};
    if (file_read(path, MAX_SMALL_FILE_BYTES, &contents, NULL) < 0 || text_is_empty(text_trim(contents.data)))
        return NULL;
    return buffer_take(&contents);
}

int file_write_fd(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return error_code(errno);
        done += (size_t)written;
    }
    return 0;
}

int file_in_memory(const char *name, const void *data, size_t size) {
    AUTO(close) int fd = memfd_create(name, MFD_CLOEXEC);
    if (fd < 0 || file_write_fd(fd, data, size) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        return error_code(errno);
    return TAKE_FD(fd);
}

char *file_folder_of(const char *path) {
    AUTO(free) char *copy = xstrdup(path);
    return xstrdup(dirname(copy));
}

static int open_folder_of(const char *path) {
    AUTO(free) char *folder = file_folder_of(path);
    return open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int sync_folder_of(const char *path, Error *error) {
    AUTO(close) int fd = open_folder_of(path);
    return fd < 0 || fsync(fd) < 0 ? error_set_errno(error, errno, "cannot sync the folder of %s", path) : 0;
}

static int copy_access_list(int folder, const char *name, int fd) {
    char list[4096];
    AUTO(close) int earlier = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t size = fgetxattr(earlier, ACL_ATTRIBUTE, list, sizeof list);
    return size > 0 ? fsetxattr(fd, ACL_ATTRIBUTE, list, (size_t)size, 0) : 0;
}

int file_write_durably_at(int folder, const char *name, const void *data, size_t size, mode_t mode, uid_t owner,
                          gid_t group) {
    AUTO(free) char *id = random_id();
    AUTO(free) char *temporary = xasprintf(TEMPORARY_PREFIX "%.6s", id);
    AUTO(close) int fd = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_code(errno);

    /* The owner goes first, because changing it clears the set-ID bits. */
    bool keep_owner = owner == (uid_t)-1 && group == (gid_t)-1;
    if (file_write_fd(fd, data, size) < 0 || (!keep_owner && fchown(fd, owner, group) < 0) ||
        copy_access_list(folder, name, fd) < 0 || fchmod(fd, mode) < 0 || fsync(fd) < 0 ||
        renameat(folder, temporary, folder, name) < 0) {
        int r = error_code(errno);
        unlinkat(folder, temporary, 0);
        return r;
    }
    return fsync(folder) < 0 ? error_code(errno) : 0;
}

int file_write_durably(const char *path, const void *data, size_t size, mode_t mode, Error *error) {
    AUTO(close) int folder = open_folder_of(path);
    int r = folder < 0 ? error_code(errno)
                       : file_write_durably_at(folder, strrchr(path, '/') ? strrchr(path, '/') + 1 : path, data, size,
                                               mode, (uid_t)-1, (gid_t)-1);
    return r < 0 ? error_set_errno(error, r, "cannot write %s", path) : 0;
}

void file_remove_unfinished(int at, const char *folder) {
    AUTO(closedir) DIR *entries = fdopendir(openat(at, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (fnmatch(TEMPORARY_PREFIX "??????", entry->d_name, 0) == 0)
            unlinkat(dirfd(entries), entry->d_name, 0);
}

int file_remove_durably(const char *path, Error *error) {
    if (unlink(path) < 0)
        return errno == ENOENT ? 0 : error_set_errno(error, errno, "cannot remove %s", path);
    return sync_folder_of(path, error);
}

int file_make_folders(const char *path, mode_t mode, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? 0 : error_set_errno(error, ENOTDIR, "cannot create %s", path);

    AUTO(free) char *parent = file_folder_of(path);
    int r = streq(parent, path) ? 0 : file_make_folders(parent, 0755, error);
    if (r < 0)
        return r;
    if (mkdir(path, mode) < 0 && errno != EEXIST)
        return error_set_errno(error, errno, "cannot create %s", path);
    return sync_folder_of(path, error);
}

int file_list_folder(const char *path, StringList *out, Error *error) {
    AUTO(closedir) DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT ? 0 : error_set_errno(error, errno, "%s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            string_list_add(out, entry->d_name);
    string_list_sort(out);
    return 0;
}

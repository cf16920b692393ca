/* Files: bounded reads, and the one durable write. Errors name the path. */
#pragma once

#include <dirent.h>
#include <sys/types.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"
#include "lib/base/list.h"

DEFINE_AUTO(DIR *, closedir)

/* `AUTO(close) int fd = open(...)` */
static inline void close_at_scope_end(const int *fd) {
    if (*fd >= 0)
        close(*fd);
}

#define TAKE_FD(variable) \
    ({ \
        int fd_ = (variable); \
        (variable) = -1; \
        fd_; \
    })

/* Append all of a file to `out`, or fail with -EFBIG if it holds more than `max_bytes`. */
MUST_USE int file_read(const char *path, size_t max_bytes, Buffer *out, Error *error);
MUST_USE int file_read_fd(int fd, size_t max_bytes, Buffer *out);
/* The last `max_bytes` of a regular file. */
MUST_USE int file_read_end(const char *path, size_t max_bytes, Buffer *out);
/* A small file's text without the blanks around it; NULL if it is unreadable or empty. Allocated. */
char *file_read_trimmed(const char *path);

/* Readers that take an unreadable file for an absent one call this before and after their work. It fails if there are
 * too few descriptors for such work, or if a read of this thread has lacked descriptors or memory since the last call.
 * Readers outside this file tell it of their `errno` with the second function. */
MUST_USE int file_check_resources(void);
void file_note_failure(int error_number);

MUST_USE int file_write_fd(int fd, const void *data, size_t size);

/* A descriptor of a file that lives in memory alone and holds `data`, positioned at its start. */
MUST_USE int file_in_memory(const char *name, const void *data, size_t size);

/* After a crash the file holds the old contents or the new, never a part; once this returns, the new. It keeps
 * its access control list. */
MUST_USE int file_write_durably(const char *path, const void *data, size_t size, mode_t mode, Error *error);
MUST_USE int file_write_durably_at(int folder, const char *name, const void *data, size_t size, mode_t mode,
                                   uid_t owner, gid_t group);
/* Removes the copies that those two leave in a folder if they are killed. Nobody may be writing there. */
void file_remove_unfinished(int at, const char *folder);
/* A file that is absent already is no error. */
MUST_USE int file_remove_durably(const char *path, Error *error);

/* Like mkdir -p: `mode` is for the last folder, and those above it get 0755. */
MUST_USE int file_make_folders(const char *path, mode_t mode, Error *error);
/* Adds the names in a folder to `out`, sorted and without hidden ones. A missing folder is empty. */
MUST_USE int file_list_folder(const char *path, StringList *out, Error *error);
/* The folder that holds `path`; allocated. */
char *file_folder_of(const char *path);

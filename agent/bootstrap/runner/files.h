/* Writes files on the host, each after its entry in the journal. */
#pragma once

#include <sys/stat.h>

#include "agent/bootstrap/data/data.h"
#include "agent/bootstrap/runner/journal.h"

#define OWNER_KEPT (-1)
#define FILE_MAX_SAVED_BYTES (256 * 1024 * 1024)

typedef struct FileWrite {
    const char *path;
    const Buffer *contents;
    mode_t mode;
    int64_t uid; /* or OWNER_KEPT; new folders get the owner too */
    int64_t gid;
    bool append;
    mode_t folder_mode; /* of the file's folder, if that is new; 0 is 0755 */
    bool refuse_links;  /* for a path that a user controls */
} FileWrite;

MUST_USE int files_write(const Workplace *workplace, Journal *journal, const FileWrite *write, Error *error);
MUST_USE int files_apply_step(const Workplace *workplace, Journal *journal, const Step *step, Error *error);
/* Keeps a copy of the file as it is now, so that undoing brings it back if it has gone. */
MUST_USE int files_protect(const Workplace *workplace, Journal *journal, const char *path, Error *error);

/* An absolute path with every link in it followed, whether or not its end exists; allocated. */
char *files_resolve(const char *path);

/* The mount point that the folder of `path` lies under, or would; allocated. */
char *files_mount_above(const char *path);

typedef struct FileState {
    bool exists;
    Buffer contents;
    int64_t mode;
    int64_t uid;
    int64_t gid;
} FileState;
void file_state_clear(FileState *state);
DEFINE_AUTO_CLEAR(FileState, file_state_clear)
/* For a Change's marks; allocated. */
char *file_state_mark(const FileState *state);

/* Makes the folder of `path` the working directory, unless a link leads there (-ELOOP). The next two functions then
 * reach the file by its name alone, so that a user who owns a folder on the way cannot send root elsewhere. */
MUST_USE int files_enter_folder_of(const char *path, Error *error);
/* -EINVAL if it is not a regular file, -EXDEV if it is mounted there, and -EFBIG if it is too large to save. */
MUST_USE int files_read_state(const char *path, FileState *ret, Error *error);
MUST_USE int files_put_in_place(const Workplace *workplace, const char *path, const FileState *state, Error *error);

Usec files_time(const struct statx_timestamp *time);
/* 0 on a file system that does not keep it. */
Usec files_time_born(const struct statx *status);
/* ANY_TIME if it cannot be read. */
Usec files_time_modified(const char *path);

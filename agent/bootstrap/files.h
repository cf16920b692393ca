/* Writes files on the host, each after its entry in the undo log. */
#pragma once

#include <sys/stat.h>

#include "agent/bootstrap/undo_log.h"
#include "agent/cloud_config/data.h"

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

MUST_USE int files_write(const Run *run, UndoLog *undo_log, const FileWrite *write, Error *error);
MUST_USE int files_apply_step(const Run *run, UndoLog *undo_log, const BootstrapStep *step, Error *error);
/* Like mkdir -p, for a path without links. */
MUST_USE int files_make_folder(const Run *run, UndoLog *undo_log, const char *path, Error *error);
/* Keeps a copy of the file as it is now, so that undoing brings it back if it has gone. */
MUST_USE int files_protect(const Run *run, UndoLog *undo_log, const char *path, Error *error);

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

/* Unless a link leads there (-ELOOP): a user who owns a folder on the way must not send root elsewhere. The next
 * three functions reach their file by it. */
MUST_USE int files_open_folder_of(const char *path, Error *error);
/* -EINVAL if it is not a regular file, -EXDEV if it is mounted there, and -EFBIG if it is too large to save. */
MUST_USE int files_read_state(const char *path, FileState *ret, Error *error);
/* Removes the file if the state is that of none. */
MUST_USE int files_put_in_place(const Run *run, const char *path, const FileState *state, Error *error);
/* A runner that is killed as it writes leaves a copy beside the file. */
void files_remove_unfinished_beside(const char *path);

Usec files_time(const struct statx_timestamp *time);
/* 0 on a file system that does not keep it. */
Usec files_time_born(const struct statx *status);
/* ANY_TIME if it cannot be read. */
Usec files_time_modified(const char *path);

/* Writes files on the host, and takes them back. */
#pragma once

#include "agent/bootstrap/data/data.h"
#include "agent/bootstrap/runner/journal.h"

#define OWNER_KEPT (-1)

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
/* Enters the file in the journal as it is now, so that undoing brings it back. */
MUST_USE int files_protect(const Workplace *workplace, Journal *journal, const char *path, Error *error);

MUST_USE int files_undo_added_file(const Workplace *workplace, const Change *change, Error *error);
MUST_USE int files_undo_replaced_file(const Workplace *workplace, const Change *change, Error *error);
MUST_USE int files_undo_added_folder(const Workplace *workplace, const Change *change, Error *error);

/* An absolute path with every link in it followed, whether or not its end exists; allocated. */
char *files_resolve(const char *path);

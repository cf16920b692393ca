/* Whether disk_setup and fs_setup keep what they find, write, or refuse. What is as asked is kept even with
 * `overwrite`: each machine of a rollout has the same data, and must not destroy its predecessor's. */
#pragma once

#include "agent/bootstrap/volumes.h"

#define FORMAT_KEEP 0
#define FORMAT_WRITE 1

typedef struct FormatInput {
    const Volumes *volumes;
    bool kept;               /* the disk holds the data of an earlier machine of this group */
    int64_t number;          /* of the partition that the step's device names, or WHOLE_DISK */
    const StringList *taken; /* the volumes of earlier entries of fs_setup */
} FormatInput;

/* Each returns one of the two, or fails and says what is in the way. `ret` is the volume to keep or to write. */
MUST_USE int format_decide_table(const FormatInput *input, const TableStep *step, Error *error);
MUST_USE int format_decide_file_system(const FormatInput *input, const FileSystemStep *step, const Volume **ret,
                                       Error *error);

/* sfdisk's input for a new table. */
MUST_USE int format_table_script(const TableStep *step, int64_t disk_bytes, Buffer *out, Error *error);
/* Whether it has the step's type, and its label if the step has one. */
bool format_is_as_asked(const Volume *volume, const FileSystemStep *step);

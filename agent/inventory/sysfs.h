/* Reads the kernel's small files, relative to an open folder, which is several times faster than libudev for many
 * devices. Nothing here fails: what is missing or absurd is NULL, unknown or empty, also under a folder that could
 * not be opened; file_check_resources() tells whether that was our own fault. Strings are allocated. */
#pragma once

#include <fcntl.h>

#include "lib/base/file.h"
#include "lib/base/schema.h"

/* A descriptor for use as `folder`, or -1. With an absolute path, `folder` can be AT_FDCWD. */
int sysfs_open(int folder, const char *path);
bool sysfs_exists(int folder, const char *path);
/* The names in a folder that start with `prefix`, with numbers in order: cpu2 before cpu10. */
StringList sysfs_list(int folder, const char *path, const char *prefix);

/* Appends up to `max_bytes`, with a NUL after them; false if the file is unreadable or larger. */
bool sysfs_read(int folder, const char *path, size_t max_bytes, Buffer *out);
/* One line as it is, without the blanks around it. */
char *sysfs_line(int folder, const char *path);
/* The same, through inventory_text(). */
char *sysfs_text(int folder, const char *path);
OptionalInt sysfs_number(int folder, const char *path, int64_t min, int64_t max);

/* Where a link leads, and the last part of that. */
char *sysfs_link(int folder, const char *path);
char *sysfs_link_name(int folder, const char *path);

/* The rest of the first line in `text` that starts with `key`, blanks and `separator`, trimmed. */
char *sysfs_find_value(const char *text, const char *key, char separator);

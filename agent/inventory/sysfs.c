#include "agent/inventory/sysfs.h"

#include <limits.h>

#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define MAX_ATTRIBUTE_BYTES 4096

static int open_at(int folder, const char *path, int flags) {
    int fd = openat(folder, path, flags | O_CLOEXEC);
    if (fd < 0)
        file_note_failure(errno);
    return fd;
}

int sysfs_open(int folder, const char *path) {
    return open_at(folder, path, O_PATH | O_DIRECTORY);
}

bool sysfs_exists(int folder, const char *path) {
    return faccessat(folder, path, F_OK, 0) == 0;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

StringList sysfs_list(int folder, const char *path, const char *prefix) {
    StringList names = {0};
    AUTO(close) int fd = open_at(folder, path, O_RDONLY | O_DIRECTORY);
    AUTO(closedir) DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    if (!listing)
        return names;
    TAKE_FD(fd);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && text_after_prefix(entry->d_name, prefix))
            string_list_add(&names, entry->d_name);
    LIST_SORT(&names, compare_names);
    return names;
}

static int open_file(int folder, const char *path) {
    return open_at(folder, path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
}

bool sysfs_read(int folder, const char *path, size_t max_bytes, Buffer *out) {
    AUTO(close) int fd = open_file(folder, path);
    return fd >= 0 && file_read_fd(fd, max_bytes, out) >= 0;
}

char *sysfs_line(int folder, const char *path) {
    char text[MAX_ATTRIBUTE_BYTES + 1];
    AUTO(close) int fd = open_file(folder, path);
    ssize_t size = fd < 0 ? -1 : read(fd, text, MAX_ATTRIBUTE_BYTES);
    if (size <= 0)
        return NULL;
    text[size] = '\0';
    return text_is_empty(text_trim(text)) ? NULL : xstrdup(text);
}

char *sysfs_text(int folder, const char *path) {
    AUTO(free) char *line = sysfs_line(folder, path);
    return inventory_text(line);
}

OptionalInt sysfs_number(int folder, const char *path, int64_t min, int64_t max) {
    AUTO(free) char *line = sysfs_line(folder, path);
    int64_t value;
    if (!text_parse_int(line, text_after_prefix(line, "0x") ? 16 : 10, &value) || value < min || value > max)
        return (OptionalInt){0};
    return (OptionalInt){true, value};
}

char *sysfs_link(int folder, const char *path) {
    char target[PATH_MAX];
    ssize_t size = readlinkat(folder, path, target, sizeof target);
    return size > 0 ? xstrndup(target, (size_t)size) : NULL;
}

char *sysfs_link_name(int folder, const char *path) {
    AUTO(free) char *target = sysfs_link(folder, path);
    return target ? inventory_text(basename(target)) : NULL;
}

char *sysfs_find_value(const char *text, const char *key, char separator) {
    for (const char *line = text; !text_is_empty(line);) {
        const char *end = strchrnul(line, '\n');
        const char *rest = text_after_prefix(line, key);
        if (rest)
            rest += strspn(rest, " \t");
        if (rest && *rest == separator)
            return text_trim(xstrndup(rest + 1, (size_t)(end - rest - 1)));
        line = *end ? end + 1 : end;
    }
    return NULL;
}

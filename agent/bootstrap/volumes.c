#include "agent/bootstrap/volumes.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "agent/disks/block.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define EDGE_BYTES (1024 * 1024)
#define MAX_LABEL_BYTES 255

/* clang-format off */
static DEFINE_SCHEMA(volume_schema, Volume,
    FIELD(Volume, name, "name"),
    FIELD(Volume, number, "number"),
    FIELD(Volume, partition_type, "partitionType"),
    FIELD(Volume, signatures, "signatures"),
    FIELD(Volume, label, "label"),
    FIELD(Volume, uuid, "uuid"));

DEFINE_SCHEMA(volumes_schema, Volumes,
    FIELD_LIST(Volumes, list, "list", volume_schema),
    FIELD_ENUM(Volumes, table, "table", table_type_names));
/* clang-format on */

/* To util-linux, a device that gives only errors has no signatures. Those lie at its two ends. */
static int check_readable(const char *name, const char *node, Error *error) {
    AUTO(close) int fd = open(node, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_set_errno(error, errno, "cannot open %s", node);
    if (!S_ISBLK(status.st_mode) || status.st_rdev != block_number(name))
        return error_set(error, ESTALE, "%s is another device than the kernel's %s", node, name);
    off_t size = lseek(fd, 0, SEEK_END), edge = MIN(size, EDGE_BYTES);
    AUTO(free) char *bytes = xmalloc(EDGE_BYTES);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
    if (size <= 0 || pread(fd, bytes, (size_t)edge, 0) != edge || pread(fd, bytes, (size_t)edge, size - edge) != edge)
        return error_set(error, EIO, "%s cannot be read, so what it holds is not known", node);
    return 0;
}

/* util-linux writes odd bytes as \x20. NULL for an empty text; allocated. */
static char *unescape(const char *text) {
    Buffer plain = {0};
    while (text && *text) {
        bool is_escape =
            text_after_prefix(text, "\\x") && isxdigit((unsigned char)text[2]) && isxdigit((unsigned char)text[3]);
        char byte = (char)(is_escape ? strtol((char[]){text[2], text[3], 0}, NULL, 16) : *text);
        buffer_append(&plain, &byte, 1);
        text += is_escape ? strlen("\\x20") : 1;
    }
    return plain.data;
}

/* Unlike blkid, wipefs shows all of several signatures, and those whose checksum is wrong. */
static int add_volume(const Run *run, Volumes *volumes, const char *name, int64_t number, Error *error) {
    Volume *volume = LIST_APPEND(&volumes->list);
    *volume = (Volume){xstrdup(name), number};
    AUTO(free) char *node = block_node(name);
    AUTO(string_list_clear) StringList lines = {0};
    const char *const *argv =
        ARGV("wipefs", "--no-act", "--parsable", "--noheadings", "--output=TYPE,UUID,LABEL", node);
    int r = check_readable(name, node, error) ?: run_program_lines(run, argv, &lines, error);
    FOR_EACH(line, &lines) {
        char *rest = *line;
        const char *type = strsep(&rest, ","), *uuid = strsep(&rest, ",");
        if (string_list_contains(&volume->signatures, type))
            continue;
        string_list_add(&volume->signatures, type);
        string_take(&volume->uuid, volume->signatures.count == 1 ? unescape(uuid) : NULL);
        string_take(&volume->label, volume->signatures.count == 1 ? unescape(rest) : NULL);
    }
    return r;
}

static bool has_attribute(const char *name, const char *file, const char *value) {
    AUTO(free) char *text = block_attribute(name, file);
    return streq(text, value);
}

/* The kernel's name for it, if the kernel has it where the table does; allocated. */
static char *find_partition(const char *disk, const char *number, const char *start) {
    AUTO(string_list_clear) StringList names = {0};
    block_add_partitions(disk, &names);
    FOR_EACH(name, &names)
        if (has_attribute(*name, "partition", number) && has_attribute(*name, "start", start))
            return xstrdup(*name);

    /* The partitions of a multipath disk are mappings that hold it. */
    AUTO(string_list_clear) StringList holders = block_relatives(disk, "holders");
    AUTO(free) char *prefix = xasprintf("part%s-", number);
    FOR_EACH(holder, &holders) {
        AUTO(free) char *uuid = block_attribute(*holder, "dm/uuid");
        if (text_after_prefix(uuid, prefix))
            return xstrdup(*holder);
    }
    return NULL;
}

static int add_partitions(const Run *run, const char *disk, Volumes *volumes, Error *error) {
    AUTO(free) char *node = block_node(disk);
    AUTO(string_list_clear) StringList lines = {0};
    int r =
        run_program_lines(run, ARGV("partx", "--raw", "--noheadings", "--output=NR,START,TYPE", node), &lines, error);
    for (size_t i = 0; r >= 0 && i < lines.count; i++) {
        char *type = lines.items[i];
        const char *number = strsep(&type, " "), *start = strsep(&type, " ");
        AUTO(free) char *name = type ? find_partition(disk, number, start) : NULL;
        if (!name)
            return error_set(error, ENXIO, "the kernel does not have partition %s of %s where the disk's table does",
                             number, node);
        r = add_volume(run, volumes, name, strtol(number, NULL, 10), error);
        volumes->list.items[volumes->list.count - 1].partition_type = xstrdup(type);
    }
    return r;
}

int volumes_read(const Run *run, const char *disk, Volumes *ret, Error *error) {
    volumes_clear(ret);
    int r = add_volume(run, ret, disk, WHOLE_DISK, error);
    if (r < 0)
        return r;
    const StringList *signatures = &ret->list.items[0].signatures;
    if (string_list_contains(signatures, "gpt"))
        ret->table = TABLE_GPT;
    else if (string_list_contains(signatures, "dos"))
        ret->table = TABLE_MBR;
    return ret->table ? add_partitions(run, disk, ret, error) : 0;
}

static bool has_volume(const Volumes *volumes, const char *name) {
    FOR_EACH(volume, &volumes->list)
        if (streq(volume->name, name))
            return true;
    return false;
}

int volumes_add_stacked(const Run *run, Volumes *volumes, Error *error) {
    int r = 0;
    for (size_t i = 0; r >= 0 && i < volumes->list.count; i++) {
        const Volume *below = &volumes->list.items[i];
        AUTO(string_list_clear) StringList above = block_relatives(below->name, "holders");
        if (below->number == NOT_ON_DISK)
            block_add_partitions(below->name, &above);
        FOR_EACH(name, &above)
            if (r >= 0 && !has_volume(volumes, *name))
                r = add_volume(run, volumes, *name, NOT_ON_DISK, error);
    }
    return r;
}

const Volume *volumes_find(const Volumes *volumes, int64_t number) {
    FOR_EACH(volume, &volumes->list)
        if (volume->number == number)
            return volume;
    return NULL;
}

const char *volume_type(const Volume *volume) {
    return volume->signatures.count == 1 ? volume->signatures.items[0] : NULL;
}

bool volume_can_hold_data(const Volumes *volumes, const Volume *volume) {
    const char *type = volume->partition_type;
    if (volume->number == WHOLE_DISK)
        return !volumes->table;
    return !streq(type, "0x5") && !streq(type, "0xf") && !streq(type, "0x85");
}

char *volume_describe(const Volume *volume) {
    if (volume->signatures.count == 0)
        return xasprintf("%s is blank", volume->name);
    AUTO(free) char *types = string_list_join(&volume->signatures, " and ");
    AUTO(free) char *label = text_clean_line(volume->label, MAX_LABEL_BYTES);
    return label ? xasprintf("%s holds %s, labelled \"%s\"", volume->name, types, label)
                 : xasprintf("%s holds %s", volume->name, types);
}

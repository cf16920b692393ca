#include "agent/disks/block.h"

#include <sys/sysmacros.h>

#include "agent/inventory/disk_identity.h"
#include "agent/inventory/sysfs.h"
#include "lib/base/text.h"

char *block_node(const char *name) {
    return text_replace(xasprintf("/dev/%s", name), '!', '/'); /* cciss!c0d0 */
}

char *block_path_of_source(const char *source) {
    const char *equals = strchr(source, '=');
    if (!equals || source[0] == '/')
        return xstrdup(source);
    AUTO(free) char *tag = text_lower(xstrndup(source, (size_t)(equals - source)));
    const char *value = equals + 1 + strspn(equals + 1, "\"'");
    return xasprintf("/dev/disk/by-%s/%.*s", tag, (int)strcspn(value, "\"'"), value);
}

char *block_attribute(const char *name, const char *file) {
    AUTO(free) char *path = xasprintf("/sys/class/block/%s/%s", name, file);
    return sysfs_line(AT_FDCWD, path);
}

char *block_common_name(const char *name) {
    return block_attribute(name, "dm/name") ?: xstrdup(name);
}

dev_t block_number(const char *name) {
    AUTO(free) char *text = block_attribute(name, "dev");
    AUTO(string_list_clear) StringList halves = string_list_split(text ?: "", ":");
    int64_t high, low;
    if (halves.count != 2 || !text_parse_int(halves.items[0], 10, &high) || !text_parse_int(halves.items[1], 10, &low))
        return 0;
    return makedev(high, low);
}

StringList block_relatives(const char *name, const char *folder) {
    AUTO(free) char *path = xasprintf("/sys/class/block/%s/%s", name, folder);
    return sysfs_list(AT_FDCWD, path, "");
}

void block_add_partitions(const char *name, StringList *names) {
    AUTO(free) char *path = xasprintf("/sys/class/block/%s", name);
    AUTO(string_list_clear) StringList partitions = sysfs_list(AT_FDCWD, path, name);
    FOR_EACH(partition, &partitions)
        string_list_add(names, *partition);
}

static void add_other_paths(const Disk *disk, StringList *names) {
    AUTO(close) int block = sysfs_open(AT_FDCWD, "/sys/block");
    AUTO(string_list_clear) StringList others = sysfs_list(block, ".", "sd");
    FOR_EACH(other, &others) {
        AUTO(close) int folder = sysfs_open(block, *other);
        AUTO(free) char *wwn = disk_read_wwn(folder, NULL);
        if (wwn && streq(wwn, disk->wwn) && !streq(*other, disk->name))
            string_list_add(names, *other);
    }
}

StringList block_parts(const Disk *disk) {
    StringList names = {0};
    string_list_add(&names, disk->name);
    if (disk->paths > 1 && !text_after_prefix(disk->name, "dm-"))
        add_other_paths(disk, &names);
    for (size_t i = 0, whole = names.count; i < whole; i++)
        block_add_partitions(names.items[i], &names);
    return names;
}

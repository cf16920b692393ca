#include "agent/disks/layout.h"

#include <endian.h>
#include <linux/raid/md_p.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/disks/lvm_text.h"
#include "agent/inventory/value.h"
#include "lib/base/text.h"

#define SECTOR 512
#define MAX_STRIPES 1024
#define MD_1_2_OFFSET 4096

#define LVM_LABEL_SECTORS 4
#define LVM_UUID_CHARACTERS 32
#define LVM_MAX_TEXT_BYTES (16 * 1024 * 1024)

typedef struct LvmLocation {
    uint64_t offset;
    uint64_t size;
} LvmLocation;

/* One of a physical volume's first sectors. */
typedef struct LvmLabel {
    char magic[8];
    char unused[16];
    char type[8];
    char uuid[LVM_UUID_CHARACTERS];
    uint64_t device_size;
    LvmLocation data, end_of_data, metadata;
    char rest[392];
} LvmLabel;
_Static_assert(sizeof(LvmLabel) == SECTOR, "a label is a sector");

/* The first sector of a metadata area. The rest is a ring of texts. */
typedef struct LvmAreaHeader {
    char unused[40];
    LvmLocation text;
} LvmAreaHeader;

typedef struct Reader {
    int fd;
    VolumePiece within;
    int failure;
} Reader;

static bool fits(const VolumePiece *within, uint64_t offset, uint64_t size) {
    return size <= (uint64_t)within->size && offset <= (uint64_t)within->size - size;
}

static bool read_at(Reader *reader, uint64_t offset, void *data, size_t size) {
    if (!fits(&reader->within, offset, size))
        return false;
    ssize_t got = pread(reader->fd, data, size, reader->within.start + (off_t)offset);
    if (got != (ssize_t)size)
        reader->failure = got < 0 ? errno : EIO;
    return got == (ssize_t)size;
}

static bool add_within(DiskLayout *layout, const VolumePiece *outer, VolumePiece inner) {
    if (inner.size <= 0 || !fits(outer, (uint64_t)inner.start, (uint64_t)inner.size) || inner.offset < 0 ||
        inner.stripes < 1 || inner.stripes > MAX_STRIPES)
        return false;
    inner.start += outer->start;
    *LIST_APPEND(&layout->volumes) = inner;
    return true;
}

/* -1 unless it is plausible. */
static int64_t to_bytes(int64_t count, int64_t unit) {
    return count >= 0 && unit > 0 && count <= MAX_PLAUSIBLE_BYTES / unit ? count * unit : -1;
}

static int64_t count_md_stripes(const struct mdp_superblock_1 *md) {
    int64_t disks = le32toh(md->raid_disks), near_copies = le32toh(md->layout) & 0xff;
    switch (le32toh(md->level)) {
    case 0:
        return disks;
    case 4:
    case 5:
        return disks - 1;
    case 6:
        return disks - 2;
    case 10:
        return disks / MAX(near_copies, 1);
    default:
        return 1;
    }
}

/* With the formats 0.90 and 1.0 an array begins where its member does, so they add nothing. */
static void enter_md_array(DiskLayout *layout, Reader *reader) {
    struct mdp_superblock_1 md;
    for (uint64_t offset = 0; offset <= MD_1_2_OFFSET; offset += MD_1_2_OFFSET) {
        if (!read_at(reader, offset, &md, sizeof md) || le32toh(md.magic) != MD_SB_MAGIC)
            continue;
        /* Members can be larger than what the array uses of them. RAID 0 does not say. */
        const VolumePiece data = {
            .start = to_bytes((int64_t)le64toh(md.data_offset), SECTOR),
            .size = to_bytes((int64_t)le64toh(md.size ?: md.data_size), SECTOR),
            .stripes = count_md_stripes(&md),
        };
        if (add_within(layout, &reader->within, data))
            reader->within = layout->volumes.items[layout->volumes.count - 1];
        return;
    }
}

static json_t *read_lvm_metadata(Reader *reader, const LvmLabel *label) {
    uint64_t area = le64toh(label->metadata.offset), area_size = le64toh(label->metadata.size);
    LvmAreaHeader header;
    if (!fits(&reader->within, area, area_size) || !read_at(reader, area, &header, sizeof header))
        return NULL;
    uint64_t offset = le64toh(header.text.offset), size = le64toh(header.text.size);
    if (offset >= area_size || size > LVM_MAX_TEXT_BYTES)
        return NULL;
    AUTO(free) char *text = xcalloc(size + 1, 1);
    uint64_t first = MIN(size, area_size - offset);
    bool is_whole =
        read_at(reader, area + offset, text, first) && read_at(reader, area + SECTOR, text + first, size - first);
    return is_whole ? lvm_text_parse(text) : NULL;
}

static int64_t number_at(const json_t *section, const char *key) {
    return json_integer_value(json_object_get(section, key));
}

/* RAID, thin and cached volumes are made of hidden ones that have such segments. */
static void add_segment(DiskLayout *layout, const VolumePiece *member, const char *member_name, const json_t *group,
                        const json_t *segment) {
    const json_t *own = json_object_get(json_object_get(group, "physical_volumes"), member_name);
    const json_t *areas = json_object_get(segment, "stripes"); /* a member's name, its first extent, and so on */
    int64_t extent = to_bytes(number_at(group, "extent_size"), SECTOR), stripes = (int64_t)json_array_size(areas) / 2;
    int64_t data_start = to_bytes(number_at(own, "pe_start"), SECTOR);
    for (size_t i = 0; i < (size_t)stripes; i++) {
        int64_t first = to_bytes(json_integer_value(json_array_get(areas, 2 * i + 1)), extent);
        if (streq(json_string_value(json_array_get(areas, 2 * i)), member_name) && data_start >= 0 && first >= 0)
            add_within(layout, member,
                       (VolumePiece){data_start + first, to_bytes(number_at(segment, "extent_count") / stripes, extent),
                                     to_bytes(number_at(segment, "start_extent"), extent), stripes});
    }
}

/* The text has hyphens in a UUID, and the label has none. */
static bool is_uuid_of(const LvmLabel *label, const char *uuid) {
    size_t matched = 0;
    for (; *uuid && matched < LVM_UUID_CHARACTERS; uuid++)
        if (*uuid != '-' && *uuid != label->uuid[matched++])
            return false;
    return matched == LVM_UUID_CHARACTERS;
}

static void add_volume_group(DiskLayout *layout, const VolumePiece *member, const LvmLabel *label,
                             const json_t *group) {
    const char *name, *member_name = NULL;
    json_t *each, *segment;
    json_object_foreach(json_object_get(group, "physical_volumes"), name, each) {
        const char *uuid = json_text_at(each, "id");
        if (uuid && is_uuid_of(label, uuid))
            member_name = name;
        else if (uuid)
            string_list_add(&layout->physical_volumes, uuid);
    }
    if (!member_name)
        return;
    json_object_foreach(json_object_get(group, "logical_volumes"), name, each) {
        const char *key;
        json_object_foreach(each, key, segment)
            add_segment(layout, member, member_name, group, segment);
    }
}

static void add_logical_volumes(DiskLayout *layout, Reader *reader) {
    LvmLabel label;
    for (uint64_t sector = 0; sector < LVM_LABEL_SECTORS; sector++) {
        if (!read_at(reader, sector * SECTOR, &label, sizeof label) ||
            memcmp(label.magic, "LABELONE", sizeof label.magic) != 0)
            continue;
        /* A volume that filled the member may have been removed, and the next would begin at the same place. */
        int64_t data_start = to_bytes((int64_t)le64toh(label.data.offset), 1);
        add_within(layout, &reader->within, (VolumePiece){data_start, reader->within.size - data_start, .stripes = 1});

        json_auto_t *metadata = read_lvm_metadata(reader, &label);
        const char *name;
        json_t *group;
        json_object_foreach(metadata, name, group)
            add_volume_group(layout, &reader->within, &label, group);
        return;
    }
}

int disk_layout_add(DiskLayout *layout, int fd, int64_t start, int64_t size, Error *error) {
    Reader reader = {fd, {start, size, .stripes = 1}};
    *LIST_APPEND(&layout->volumes) = reader.within;
    enter_md_array(layout, &reader);
    if (reader.within.stripes == 1)
        add_logical_volumes(layout, &reader);
    return reader.failure ? error_set_errno(error, reader.failure, "cannot read what lies within it") : 0;
}

void disk_layout_clear(DiskLayout *layout) {
    free(TAKE(layout->volumes).items);
    string_list_clear(&layout->physical_volumes);
}

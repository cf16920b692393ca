#include "agent/bootstrap/format_decide.h"

#include <inttypes.h>

#include "lib/base/text.h"

#define MIB (1024 * 1024)
#define MAX_MBR_BYTES (INT64_C(1) << 41)

static int refuse(const Volume *volume, const char *why, Error *error) {
    AUTO(free) char *contents = volume_describe(volume);
    return error_set(error, EEXIST, "%s, %s", contents, why);
}

static int write_over(const FormatInput *input, const Volume *volume, bool overwrite, Error *error) {
    if (volume->signatures.count > 0 && !overwrite)
        return refuse(volume, "which is not what the data asks for: wipe the disk, or set overwrite to destroy that",
                      error);
    bool is_gpt = input->volumes->table == TABLE_GPT && string_list_contains(&volume->signatures, "PMBR");
    if (input->kept && volume->signatures.count > (is_gpt ? 2 : 1))
        return refuse(volume, "and one of them may be the kept data: remove the other with wipefs, or wipe the disk",
                      error);
    return FORMAT_WRITE;
}

/* As in cloud-init, sizes are not compared, and "layout: true" is content with any partitions. */
static bool table_is_as_asked(const Volumes *volumes, const TableStep *step) {
    size_t index = 0;
    FOR_EACH(volume, &volumes->list) {
        if (volume->number <= WHOLE_DISK)
            continue;
        const char *type = index < step->layout.count ? step->layout.items[index].type : NULL;
        if (type && !streq(partition_type_in(volumes->table, type), volume->partition_type))
            return false;
        index++;
    }
    return index > 0 && (!step->type || step->type == volumes->table) &&
           (step->layout.count == 0 || step->layout.count == index);
}

int format_decide_table(const FormatInput *input, const TableStep *step, Error *error) {
    if (input->number != WHOLE_DISK)
        return error_set(error, EINVAL, "%s is not a whole disk", step->device);
    if (table_is_as_asked(input->volumes, step))
        return FORMAT_KEEP;
    return write_over(input, volumes_find(input->volumes, WHOLE_DISK), step->overwrite, error);
}

int format_table_script(const TableStep *step, int64_t disk_bytes, Buffer *out, Error *error) {
    bool fits_mbr = disk_bytes <= MAX_MBR_BYTES;
    if (step->type == TABLE_MBR && !fits_mbr)
        return error_set(error, EFBIG, "an MBR table ends at 2 TiB, and the disk is larger: use gpt");
    TableType table = step->type ?: fits_mbr ? TABLE_MBR : TABLE_GPT;
    buffer_printf(out, "label: %s\n", table == TABLE_GPT ? "gpt" : "dos");
    for (size_t i = 0; i == 0 || i < step->layout.count; i++) {
        const PartitionShare *share = step->layout.count > 0 ? &step->layout.items[i] : &(PartitionShare){0};
        const char *type = partition_type_in(table, share->type ?: "0x83");
        if (!type)
            return error_set(error, EINVAL, "the disk is too large for MBR, and GPT has no type %s", share->type);
        if (i + 1 < step->layout.count) /* the last takes the rest, as in cloud-init */
            buffer_printf(out, "size=%" PRId64 "MiB, ", disk_bytes / MIB * share->percent / 100 ?: 1);
        buffer_printf(out, "type=%s\n", text_after_prefix(type, "0x") ?: type);
    }
    return 0;
}

static bool has_type(const Volume *volume, const char *type) {
    return type && streq(volume_type(volume), streq(type, "fat") || streq(type, "msdos") ? "vfat" : type);
}

bool format_is_as_asked(const Volume *volume, const FileSystemStep *step) {
    return has_type(volume, step->filesystem) && (!step->label || streq(step->label, volume->label));
}

/* What "any" and "auto" make of a volume; the best first. */
typedef enum Fitness {
    FITNESS_AS_ASKED,
    FITNESS_SAME_TYPE,
    FITNESS_BLANK,
    FITNESS_AS_ASKED_BEFORE,
    FITNESS_TO_REPLACE,
    FITNESS_OTHER,
    FITNESS_NONE,
} Fitness;

static Fitness rate(const FormatInput *input, const FileSystemStep *step, const Volume *volume) {
    bool is_taken = string_list_contains(input->taken, volume->name);
    if (volume->number == NOT_ON_DISK || !volume_can_hold_data(input->volumes, volume))
        return FITNESS_NONE;
    if (format_is_as_asked(volume, step))
        return is_taken ? FITNESS_AS_ASKED_BEFORE : FITNESS_AS_ASKED;
    if (is_taken)
        return FITNESS_NONE;
    if (streq(step->partition, "any") && has_type(volume, step->filesystem) && (input->kept || !step->overwrite))
        return FITNESS_SAME_TYPE;
    if (volume->signatures.count == 0)
        return FITNESS_BLANK;
    return has_type(volume, step->replace_fs) ? FITNESS_TO_REPLACE : FITNESS_OTHER;
}

static int choose(const FormatInput *input, const FileSystemStep *step, const Volume **ret, Error *error) {
    Fitness best = FITNESS_NONE;
    size_t candidates = 0;
    FOR_EACH(volume, &input->volumes->list) {
        Fitness fitness = rate(input, step, volume);
        candidates += fitness != FITNESS_NONE;
        if (fitness < best) {
            best = fitness;
            *ret = volume;
        }
    }
    if (best == FITNESS_NONE)
        return refuse(volumes_find(input->volumes, WHOLE_DISK), "with no place left for this file system", error);
    if (best == FITNESS_OTHER && candidates > 1)
        return error_set(error, EEXIST,
                         "no partition of %s is blank or as asked: name one by its number, with overwrite",
                         step->device);
    if (best == FITNESS_BLANK || best >= FITNESS_TO_REPLACE)
        return write_over(input, *ret, step->overwrite, error);
    return FORMAT_KEEP;
}

int format_decide_file_system(const FormatInput *input, const FileSystemStep *step, const Volume **ret, Error *error) {
    if (input->number == NOT_ON_DISK)
        return error_set(error, EINVAL, "%s is not a disk or partition: format it with a command", step->device);
    int64_t number = input->number ?: strtol(step->partition, NULL, 10);
    if (number == WHOLE_DISK && !streq(step->partition, "none"))
        return choose(input, step, ret, error);

    *ret = volumes_find(input->volumes, number);
    if (!*ret || (number != WHOLE_DISK && !volume_can_hold_data(input->volumes, *ret)))
        return error_set(error, ENXIO, "%s has no partition %" PRId64 " to format", input->volumes->list.items[0].name,
                         number);
    if (format_is_as_asked(*ret, step))
        return FORMAT_KEEP;
    FOR_EACH(volume, &input->volumes->list)
        if ((volume == *ret || number == WHOLE_DISK) && string_list_contains(input->taken, volume->name))
            return refuse(volume, "which an earlier entry of fs_setup asks for", error);
    return write_over(input, *ret, step->overwrite, error);
}

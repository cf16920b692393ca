#include "agent/work/record.h"

#include <ctype.h>
#include <fcntl.h>

#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define RECORD_VERSION 1
#define MAX_ID_BYTES 128

#define RECORD_SUFFIX ".json"
#define WORK_SUFFIX ".work"
#define RELEASED_SUFFIX ".released"

static const char *const stage_names[] = {
    "",          "Preparing",     "WantsReboot",        "Started", "Succeeded", "Failed",
    "Releasing", "ReleaseFailed", "ReleaseWantsReboot", "Cleaned", "Verified",  "Prepared",
    NULL,
};

/* clang-format off */
DEFINE_SCHEMA(record_schema, Record,
    FIELD(Record, id, "id"),
    FIELD_ENUM(Record, stage, "stage", stage_names),
    FIELD(Record, boot_id, "bootID"),
    FIELD(Record, untouched, "untouched"),
    FIELD(Record, reboots, "reboots"),
    FIELD_STRUCT(Record, outcome, "outcome", work_result_schema));
/* clang-format on */

bool record_id_is_valid(const char *id) {
    if (text_is_empty(id) || !isalnum((unsigned char)id[0]) || strlen(id) > MAX_ID_BYTES)
        return false;
    for (const char *c = id; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c))
            return false;
    return true;
}

bool record_is_releasing(const Record *record) {
    static const bool releasing[] = {[RECORD_RELEASING] = true,
                                     [RECORD_RELEASE_FAILED] = true,
                                     [RECORD_RELEASE_WANTS_REBOOT] = true,
                                     [RECORD_CLEANED] = true,
                                     [RECORD_VERIFIED] = true};
    return record->stage < ARRAY_SIZE(releasing) && releasing[record->stage];
}

static char *path_of(const char *folder, const char *id, const char *suffix) {
    return xasprintf("%s/%s%s", folder, id, suffix);
}

char *record_work_folder(const char *folder, const char *id) {
    return path_of(folder, id, WORK_SUFFIX);
}

char *record_path(const char *folder, const char *id) {
    return path_of(folder, id, RECORD_SUFFIX);
}

static Record load_record(const char *folder, const char *id) {
    AUTO(free) char *path = record_path(folder, id);
    AUTO(record_clear) Record record = {0};
    Error error;
    int r = stored_read(path, RECORD_VERSION, &record_schema, &record, &error);
    if (r >= 0 && (record.stage == RECORD_DAMAGED || !streq(record.id, id) || !record.boot_id))
        r = error_set(&error, EINVAL, "%s: the record is incomplete", path);
    if (r < 0)
        return (Record){.id = xstrdup(id),
                        .stage = RECORD_DAMAGED,
                        .outcome.message = text_clean_line(error.message, OUTCOME_MAX_MESSAGE_BYTES)};
    return TAKE(record);
}

static bool is_released(const StringList *names, const char *id) {
    AUTO(free) char *marker = xasprintf("%s" RELEASED_SUFFIX, id);
    return string_list_contains(names, marker);
}

/* Of a record or a work folder, or else NULL; allocated. */
static char *id_in_name(const char *name) {
    if (!text_has_suffix(name, RECORD_SUFFIX) && !text_has_suffix(name, WORK_SUFFIX))
        return NULL;
    return xstrndup(name, (size_t)(strrchr(name, '.') - name));
}

static bool has_file(const char *folder, const char *id, const char *suffix, Records *records) {
    AUTO(free) char *path = path_of(folder, id, suffix);
    if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        return true;
    if (errno != ENOENT)
        string_take(&records->problem, xasprintf("%s: %s", path, strerror(errno)));
    return false;
}

Records records_load(const char *folder, const char *id) {
    Records records = {0};
    if (has_file(folder, id, RELEASED_SUFFIX, &records)) {
        AUTO(free) char *marker = path_of(folder, id, RELEASED_SUFFIX);
        AUTO(free) char *left = file_read_trimmed(marker);
        records.released = true;
        records.left = left ? text_clean_line(left, OUTCOME_MAX_MESSAGE_BYTES) : NULL;
    } else if (has_file(folder, id, RECORD_SUFFIX, &records) || has_file(folder, id, WORK_SUFFIX, &records)) {
        records.held = load_record(folder, id);
    }
    return records;
}

/* The ID comes from the names in the folder, so that it is known however little is left in the files. */
Records records_load_held(const char *folder, const char *id) {
    AUTO(string_list_clear) StringList names = {0};
    Error error;
    if (file_list_folder(folder, &names, &error) < 0)
        return (Records){.problem = xstrdup(error.message)};

    Records records = record_id_is_valid(id) ? records_load(folder, id) : (Records){0};
    FOR_EACH(name, &names) {
        AUTO(free) char *other = id_in_name(*name);
        if (!records.held.id && record_id_is_valid(other) && !is_released(&names, other))
            records.held = load_record(folder, other);
    }
    return records;
}

bool records_allow_resuming(const Records *records) {
    RecordStage stage = records->held.stage;
    return !records->problem && (stage == RECORD_PREPARING || stage == RECORD_PREPARED || stage == RECORD_STARTED);
}

bool records_allow_run(const Records *records, const char *id, const char *boot_id) {
    const Record *held = &records->held;
    if (records->problem || records->released)
        return false;
    return !held->id || (streq(held->id, id) && held->stage == RECORD_WANTS_REBOOT && !streq(held->boot_id, boot_id));
}

void records_clear(Records *records) {
    record_clear(&records->held);
    free(TAKE(records->left));
    free(TAKE(records->problem));
}

int record_save(const char *folder, const Record *record, Error *error) {
    AUTO(free) char *path = record_path(folder, record->id);
    return stored_write(path, RECORD_VERSION, &record_schema, record, error);
}

static int remove_entry(const TreeEntry *entry, UNUSED void *userdata, Error *error) {
    return tree_entry_remove(entry, error);
}

/* The marker overrules whatever of this stays behind. */
static void remove_leavings(const char *folder, const char *id) {
    AUTO(free) char *work = record_work_folder(folder, id);
    if (tree_walk(work, remove_entry, NULL, NULL) >= 0)
        rmdir(work);
    AUTO(free) char *record = record_path(folder, id);
    unlink(record);
}

void records_remove_unfinished(const char *folder) {
    AUTO(free) char *copies = xasprintf("%s/removed", folder);
    file_remove_unfinished(AT_FDCWD, folder);
    file_remove_unfinished(AT_FDCWD, copies);
    AUTO(string_list_clear) StringList names = {0};
    if (file_list_folder(folder, &names, NULL) < 0)
        return;
    FOR_EACH(name, &names) {
        AUTO(free) char *id = id_in_name(*name);
        if (id && is_released(&names, id))
            remove_leavings(folder, id);
    }
}

int record_mark_released(const char *folder, const char *id, Error *error) {
    AUTO(free) char *marker = path_of(folder, id, RELEASED_SUFFIX);
    AUTO(free) char *notes = path_of(folder, id, WORK_SUFFIX "/" RECORD_LEFT_FILE);
    AUTO(free) char *left = file_read_trimmed(notes) ?: xstrdup("");
    int r = stored_write_text(marker, left, error);
    if (r >= 0)
        remove_leavings(folder, id);
    return r;
}

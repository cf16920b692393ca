#include "agent/bootstrap/record.h"

#include <ctype.h>

#include "lib/base/file.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define RECORD_VERSION 1
#define MAX_ID_BYTES 128

#define RECORD_SUFFIX ".json"
#define WORK_SUFFIX ".work"
#define RELEASED_SUFFIX ".released"

static const char *const stage_names[] = {
    "",          "Preparing",     "WantsReboot",        "Started", "Succeeded", "Failed",
    "Releasing", "ReleaseFailed", "ReleaseWantsReboot", "Cleaned", "Verified",  NULL,
};

/* clang-format off */
DEFINE_SCHEMA(record_schema, Record,
    FIELD(Record, id, "id"),
    FIELD_ENUM(Record, stage, "stage", stage_names),
    FIELD(Record, boot_id, "bootID"),
    FIELD(Record, untouched, "untouched"),
    FIELD(Record, reboots, "reboots"),
    FIELD_STRUCT(Record, outcome, "outcome", assignment_report_schema));
/* clang-format on */

bool record_id_is_valid(const char *id) {
    if (text_is_empty(id) || !isalnum((unsigned char)id[0]) || strlen(id) > MAX_ID_BYTES)
        return false;
    for (const char *c = id; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c))
            return false;
    return true;
}

char *records_folder(const char *state_dir) {
    return xasprintf("%s/assignments", state_dir);
}

static char *path_of(const char *folder, const char *id, const char *suffix) {
    return xasprintf("%s/%s%s", folder, id, suffix);
}

char *record_work_folder(const char *folder, const char *id) {
    return path_of(folder, id, WORK_SUFFIX);
}

static Record load_record(const char *folder, const char *id) {
    AUTO(free) char *path = path_of(folder, id, RECORD_SUFFIX);
    AUTO(record_clear) Record record = {0};
    Error error;
    int r = stored_read(path, RECORD_VERSION, &record_schema, &record, &error);
    if (r >= 0 && (record.stage == RECORD_DAMAGED || !streq(record.id, id) || !record.boot_id))
        r = error_set(&error, EINVAL, "%s: not a whole record", path);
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

/* The ID comes from the names in the folder, so that it is known however little is left in the files. */
Records records_load(const char *folder, const char *id) {
    AUTO(string_list_clear) StringList names = {0};
    Error error;
    if (file_list_folder(folder, &names, &error) < 0)
        return (Records){.problem = xstrdup(error.message)};

    AUTO(free) char *held = NULL;
    FOR_EACH(name, &names) {
        if (!text_has_suffix(*name, RECORD_SUFFIX) && !text_has_suffix(*name, WORK_SUFFIX))
            continue;
        AUTO(free) char *found = xstrndup(*name, (size_t)(strrchr(*name, '.') - *name));
        if (record_id_is_valid(found) && !is_released(&names, found) && (!held || streq(found, id)))
            string_take(&held, TAKE(found));
    }
    return (Records){.held = held ? load_record(folder, held) : (Record){0}, .released = id && is_released(&names, id)};
}

void records_clear(Records *records) {
    record_clear(&records->held);
    free(TAKE(records->problem));
}

int record_save(const char *folder, const Record *record, Error *error) {
    AUTO(free) char *path = path_of(folder, record->id, RECORD_SUFFIX);
    return stored_write(path, RECORD_VERSION, &record_schema, record, error);
}

int record_mark_released(const char *folder, const char *id, Error *error) {
    AUTO(free) char *marker = path_of(folder, id, RELEASED_SUFFIX);
    int r = file_make_folders(folder, 0700, error) ?: file_write_durably(marker, "", 0, 0600, error);
    if (r < 0)
        return r;

    /* The marker overrules whatever of this stays behind. */
    AUTO(free) char *work = record_work_folder(folder, id);
    AUTO(string_list_clear) StringList names = {0};
    if (file_list_folder(work, &names, NULL) >= 0) {
        FOR_EACH(name, &names) {
            AUTO(free) char *file = path_of(work, *name, "");
            unlink(file);
        }
    }
    rmdir(work);
    AUTO(free) char *record = path_of(folder, id, RECORD_SUFFIX);
    unlink(record);
    return 0;
}

#include "lib/base/stored.h"

#include <sys/param.h>

#include "lib/base/errand.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_STORED_BYTES (16 * 1024 * 1024)
#define LONGEST_PATIENCE SECONDS(20)

int stored_read(const char *path, int version, const Schema *schema, void *object, Error *error) {
    AUTO(buffer_clear) Buffer text = {0};
    int r = file_read(path, MAX_STORED_BYTES, &text, error);
    if (r < 0)
        return r;
    json_auto_t *json = NULL;
    r = json_parse(text.data, text.size, &json, error);
    if (r >= 0 && json_integer_value(json_at(json, "version")) != version)
        r = error_set(error, EPROTO, "not in version %d of its format, which is the one that this program reads",
                      version);
    if (r >= 0)
        r = schema_decode(schema, json, object, error);
    if (r >= 0)
        return 0;
    schema_clear(schema, object);
    return error_wrap(error, r, "%s", path);
}

typedef struct Write {
    char *path;
    char *text;
    mode_t mode;
    int result;
    Error error;
    Usec duration;
} Write;

static bool writes_are_errands;
static Write latest;
static Errand *unfinished;

static void do_write(void *userdata) {
    Write *write = userdata;
    Usec start = clock_monotonic();
    AUTO(free) char *folder = file_folder_of(write->path);
    write->result =
        file_make_folders(folder, 0700, &write->error)
            ?: file_write_durably(write->path, write->text, strlen(write->text), write->mode, &write->error);
    write->duration = clock_monotonic() - start;
    free(TAKE(write->path));
    free(TAKE(write->text));
}

void stored_stop_waiting_for_disk(void) {
    writes_are_errands = true;
}

static int write_text(const char *path, const char *text, mode_t mode, Error *error) {
    if (errand_has_ended(&unfinished)) {
        /* A disk that is only slow gets the time that it needs, at the next try. */
        Usec patience = MIN(ERRAND_PATIENCE + 2 * latest.duration, LONGEST_PATIENCE);
        AUTO(free) char *what = xasprintf("writing %s", path);
        latest = (Write){xstrdup(path), xstrdup(text), mode};
        if (writes_are_errands)
            unfinished = errand_run(what, do_write, &latest, patience);
        else
            do_write(&latest);
    }
    if (unfinished)
        return error_set(error, ETIMEDOUT, "cannot write %s: its disk does not answer", path);
    return latest.result < 0 ? error_set(error, latest.result, "%s", latest.error.message) : 0;
}

int stored_write_text(const char *path, const char *text, Error *error) {
    return write_text(path, text, 0600, error);
}

int stored_write_script(const char *path, const char *text, Error *error) {
    return write_text(path, text, 0700, error);
}

int stored_write(const char *path, int version, const Schema *schema, const void *object, Error *error) {
    json_auto_t *json = json_pack("{si}", "version", version);
    json_object_update_new(json, schema_encode(schema, object));
    AUTO(free) char *text = json_to_indented_text(json);
    return stored_write_text(path, text, error);
}

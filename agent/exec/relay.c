#include "agent/exec/relay.h"

#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"

#define FOLDER "/run/ferrule/relay"
#define FORMAT_VERSION 1

typedef struct RelayedCommand {
    StringList argv;
    StringMap environment;
    char *input;
    int64_t time_limit;
    int64_t max_output_bytes;
} RelayedCommand;

typedef struct RelayedResult {
    char *failure;
    int64_t end;
    int64_t exit_status;
    char *output; /* these two in base64 */
    char *errors;
} RelayedResult;

/* clang-format off */
static DEFINE_SCHEMA(command_schema, RelayedCommand,
    FIELD(RelayedCommand, argv, "argv"),
    FIELD(RelayedCommand, environment, "environment"),
    FIELD(RelayedCommand, input, "input"),
    FIELD(RelayedCommand, time_limit, "timeLimit"),
    FIELD(RelayedCommand, max_output_bytes, "maxOutputBytes"));

static DEFINE_SCHEMA(result_schema, RelayedResult,
    FIELD(RelayedResult, failure, "failure"),
    FIELD_ALWAYS(RelayedResult, end, "end"),
    FIELD(RelayedResult, exit_status, "exitStatus"),
    FIELD(RelayedResult, output, "output"),
    FIELD(RelayedResult, errors, "errors"));
/* clang-format on */

static char *path_of(const char *name, const char *suffix) {
    return xasprintf(FOLDER "/%s.%s", name, suffix);
}

/* Not stored_write(), which fails while the state folder's disk hangs: that is when hooks have most to say. */
static int put(const char *path, const Schema *schema, const void *object, Error *error) {
    json_auto_t *json = schema_encode(schema, object);
    json_object_set_new(json, "version", json_integer(FORMAT_VERSION));
    AUTO(free) char *text = json_to_text(json);
    return file_make_folders(FOLDER, 0700, error) ?: file_write_durably(path, text, strlen(text), 0600, error);
}

static int take(const char *path, const Schema *schema, void *object, Error *error) {
    int r = stored_read(path, FORMAT_VERSION, schema, object, error);
    unlink(path);
    return r;
}

int relay_put_command(const char *name, const ChildCommand *command, Error *error) {
    AUTO(string_list_clear) StringList argv = {0};
    for (const char *const *word = command->argv; *word; word++)
        string_list_add(&argv, *word);
    const RelayedCommand relayed = {argv, command->environment ? *command->environment : (StringMap){0},
                                    (char *)command->input, (int64_t)command->time_limit,
                                    (int64_t)command->max_output_bytes};
    AUTO(free) char *path = path_of(name, "command"), *stale = path_of(name, "result");
    unlink(stale);
    return put(path, &command_schema, &relayed, error);
}

int relay_take_result(const char *name, ChildResult *ret, Error *error) {
    AUTO(free) char *path = path_of(name, "result");
    RelayedResult result = {0};
    if (take(path, &result_schema, &result, error) < 0)
        return error_set(error, EIO, "its unit ended without a result: see `journalctl -u %s`", name);
    *ret = (ChildResult){(ChildEnd)result.end, (int)result.exit_status};
    int r = result.failure ? error_set(error, EIO, "%s", result.failure) : 0;
    r = r ?: base64_decode(result.output ?: "", &ret->output, error);
    r = r ?: base64_decode(result.errors ?: "", &ret->errors, error);
    schema_clear(&result_schema, &result);
    return r;
}

void relay_remove_files(const char *name) {
    AUTO(free) char *command = path_of(name, "command"), *result = path_of(name, "result");
    unlink(command);
    unlink(result);
}

static void note_result(const ChildResult *child, void *result) {
    *(RelayedResult *)result = (RelayedResult){
        .end = child->end,
        .exit_status = child->exit_status,
        .output = base64_encode(buffer_text(&child->output), child->output.size),
        .errors = base64_encode(buffer_text(&child->errors), child->errors.size),
    };
}

static int run(RelayedCommand *relayed, RelayedResult *result, Error *error) {
    string_list_take(&relayed->argv, NULL);
    const ChildCommand command = {(const char *const *)relayed->argv.items, &relayed->environment, relayed->input,
                                  (Usec)relayed->time_limit, (size_t)relayed->max_output_bytes};
    AUTO(sd_event_unref) sd_event *loop = NULL;
    AUTO(child_free) Child *child = NULL;
    int r = loop_new(&loop, error) ?: child_start(loop, &command, note_result, result, &child, error);
    while (r >= 0 && !result->output)
        if ((r = sd_event_run(loop, UINT64_MAX)) < 0)
            return error_set_errno(error, r, "cannot wait for %s", command.argv[0]);
    return r;
}

int relay_main(const char *name) {
    AUTO(free) char *command_path = path_of(name, "command"), *result_path = path_of(name, "result");
    RelayedCommand command = {0};
    RelayedResult result = {0};
    Error error;
    if (take(command_path, &command_schema, &command, &error) < 0 || run(&command, &result, &error) < 0)
        result.failure = xstrdup(error.message);
    int r = put(result_path, &result_schema, &result, &error);
    if (r < 0)
        log_error("%s", error.message);
    schema_clear(&command_schema, &command);
    schema_clear(&result_schema, &result);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

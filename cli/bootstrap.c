/* ferrulectl bootstrap --dry-run: what the agent would do with bootstrap data. */
#include <inttypes.h>

#include "agent/cloud_config/mask.h"
#include "agent/cloud_config/parse.h"
#include "cli/commands.h"
#include "cli/common/output.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define MAX_SHOWN_BYTES 4096

static void put_text(json_t *object, const char *key, const char *text) {
    AUTO(free) char *clean = text ? text_clean_block(text, strlen(text), strlen(text)) : NULL;
    if (clean)
        json_object_set_new(object, key, json_string(clean));
}

static void put_list(json_t *object, const char *key, const StringList *list) {
    json_t *array = json_array();
    FOR_EACH(item, list) {
        AUTO(free) char *clean = text_clean_block(*item, strlen(*item), strlen(*item));
        json_array_append_new(array, json_string(clean));
    }
    json_object_set_new(object, key, array);
}

static StringList masked_commands(const BootstrapStep *step) {
    StringList commands = {0};
    FOR_EACH(command, &step->commands)
        string_list_take(&commands, mask_block(*command, strlen(*command)));
    return commands;
}

static char *interpreter_of(const BootstrapStep *step) {
    AUTO(free) char *line = xstrndup(step->contents.data, strcspn(step->contents.data, "\n"));
    return xstrdup(text_trim(line + strlen("#!")));
}

static void put_file_system(json_t *json, const FileSystemStep *step) {
    put_text(json, "device", step->device);
    put_text(json, "partition", step->partition);
    put_text(json, "filesystem", step->filesystem);
    put_text(json, "label", step->label);
    put_text(json, "replaceFS", step->replace_fs);
    put_list(json, "extraOpts", &step->extra_opts);
    json_object_set_new(json, "overwrite", json_boolean(step->overwrite));
}

/* Contents and passwords are left out, so that the output can be shared. */
static json_t *encode_step(const BootstrapStep *step) {
    static const char *const kinds[] = {"Commands",       "File",       "User",  "NTP",    "Script",
                                        "PartitionTable", "FileSystem", "Mount", "SSHKeys"};
    json_t *json = json_pack("{ssss}", "name", step->name, "kind", kinds[step->kind]);
    if (step->kind == STEP_COMMANDS) {
        AUTO(string_list_clear) StringList commands = masked_commands(step);
        put_list(json, "commands", &commands);
    } else if (step->kind == STEP_FILE) {
        put_text(json, "path", step->file.path);
        put_text(json, "user", step->file.user);
        put_text(json, "group", step->file.group);
        json_object_set_new(json, "permissions", json_sprintf("%04" PRIo64, step->file.mode));
        json_object_set_new(json, "append", json_boolean(step->file.append));
        json_object_set_new(json, "sizeBytes", json_integer((json_int_t)step->contents.size));
    } else if (step->kind == STEP_USER) {
        put_text(json, "user", step->user.name);
        put_list(json, "groups", &step->user.groups);
        put_list(json, "sudo", &step->user.sudo);
        put_list(json, "sshAuthorizedKeys", &step->user.ssh_authorized_keys);
        json_object_set_new(json, "lockPassword", json_boolean(step->user.lock_passwd));
    } else if (step->kind == STEP_KEYS) {
        put_text(json, "user", step->user.name);
        put_list(json, "sshAuthorizedKeys", &step->user.ssh_authorized_keys);
    } else if (step->kind == STEP_NTP) {
        put_list(json, "servers", &step->ntp.servers);
        put_list(json, "pools", &step->ntp.pools);
    } else if (step->kind == STEP_TABLE) {
        json_object_update_new(json, schema_encode(&table_step_schema, &step->table));
    } else if (step->kind == STEP_FILE_SYSTEM) {
        put_file_system(json, &step->file_system);
    } else if (step->kind == STEP_MOUNT) {
        AUTO(free) char *options = mask_line(step->mount.options, MAX_SHOWN_BYTES);
        json_object_update_new(json, schema_encode(&mount_step_schema, &step->mount));
        put_text(json, "options", options);
    } else {
        AUTO(free) char *interpreter = interpreter_of(step);
        put_text(json, "interpreter", interpreter);
        json_object_set_new(json, "sizeBytes", json_integer((json_int_t)step->contents.size));
    }
    return json;
}

static void print_as_json(const BootstrapData *data) {
    json_t *steps = json_array();
    FOR_EACH(step, &data->steps)
        json_array_append_new(steps, encode_step(step));
    json_t *notes = json_array();
    FOR_EACH(note, &data->notes) {
        json_t *entry = json_object();
        put_text(entry, "message", *note);
        json_array_append_new(notes, entry);
    }
    json_auto_t *document = json_pack("{s:o, s:s, s:o}", "steps", steps, "successCriterion",
                                      data->names_sentinel ? "Sentinel" : "ExitStatus", "notes", notes);
    print_json(document);
}

static void describe_list(Buffer *text, const char *label, const StringList *list) {
    AUTO(free) char *joined = string_list_join(list, ", ");
    if (list->count > 0)
        buffer_printf(text, "; %s: %s", label, joined);
}

static void describe_overwrite(Buffer *text, bool overwrite) {
    buffer_printf(text, ", unless it is so already; anything else there %s",
                  overwrite ? "is DESTROYED" : "is an error");
}

static void describe_table(Buffer *text, const TableStep *table) {
    buffer_printf(text, "partition %s (%s", table->device,
                  table->type ? table_type_names[table->type] : "mbr if it fits");
    FOR_EACH(share, &table->layout)
        buffer_printf(text, ", %" PRId64 "%%", share->percent);
    buffer_append_text(text, table->layout.count > 0 ? ")" : ", 100%)");
    describe_overwrite(text, table->overwrite);
}

static void describe_file_system(Buffer *text, const FileSystemStep *step) {
    buffer_printf(text, "make %s on %s (partition %s", step->filesystem, step->device, step->partition);
    if (step->label)
        buffer_printf(text, ", label %s", step->label);
    buffer_append_text(text, ")");
    describe_overwrite(text, step->overwrite);
    describe_list(text, "options", &step->extra_opts);
}

static char *describe_step(const BootstrapStep *step) {
    Buffer text = {0};
    if (step->kind == STEP_FILE) {
        const FileStep *file = &step->file;
        buffer_printf(&text, "%s %s (%zu bytes, %04" PRIo64 ", %s:%s)", file->append ? "append to" : "write",
                      file->path, step->contents.size, file->mode, file->user ?: "", file->group ?: "");
    } else if (step->kind == STEP_USER) {
        buffer_printf(&text, "add the user %s; password %s; SSH keys: %zu", step->user.name,
                      step->user.lock_passwd ? "locked" : "not locked", step->user.ssh_authorized_keys.count);
        describe_list(&text, "groups", &step->user.groups);
        describe_list(&text, "sudo", &step->user.sudo);
    } else if (step->kind == STEP_KEYS) {
        buffer_printf(&text, "give %s its SSH keys: %zu", step->user.name, step->user.ssh_authorized_keys.count);
    } else if (step->kind == STEP_NTP) {
        buffer_append_text(&text, "restart the time daemon");
        describe_list(&text, "servers", &step->ntp.servers);
        describe_list(&text, "pools", &step->ntp.pools);
    } else if (step->kind == STEP_TABLE) {
        describe_table(&text, &step->table);
    } else if (step->kind == STEP_FILE_SYSTEM) {
        describe_file_system(&text, &step->file_system);
    } else if (step->kind == STEP_MOUNT) {
        AUTO(free) char *options = mask_line(step->mount.options, MAX_SHOWN_BYTES);
        buffer_printf(&text, "mount %s on %s (%s, %s)", step->mount.source, step->mount.target, step->mount.type,
                      options);
    } else {
        AUTO(free) char *interpreter = interpreter_of(step);
        buffer_printf(&text, "run %zu bytes with %s", step->contents.size, interpreter);
    }
    return buffer_take(&text);
}

static void add_rows(Table *table, const BootstrapStep *step) {
    if (step->kind != STEP_COMMANDS) {
        AUTO(free) char *description = describe_step(step);
        table_add_row(table, step->name, description);
        return;
    }
    AUTO(string_list_clear) StringList commands = masked_commands(step);
    for (size_t i = 0; i < commands.count; i++) {
        AUTO(free) char *name = xasprintf("%s[%zu]", step->name, i);
        char *rest = commands.items[i];
        for (const char *label = name; *label || !text_is_empty(rest); label = "")
            table_add_row(table, label, strsep(&rest, "\n"));
    }
}

static void print_as_text(const BootstrapData *data) {
    print_line(COLOUR_GREEN, "The data is valid. With sample values for its variables, a host would do this:");
    AUTO(table_clear) Table table = {.indent = 2};
    FOR_EACH(step, &data->steps)
        add_rows(&table, step);
    if (data->steps.count == 0)
        table_add_row(&table, "nothing");
    table_print(&table);
    print_line(COLOUR_NONE, "Success is %s.", data->names_sentinel ? "the file " BOOTSTRAP_SENTINEL : "exit status 0");
    FOR_EACH(note, &data->notes)
        print_line(COLOUR_YELLOW, "Note: %s.", *note);
}

static int run(Cli *cli, Error *error) {
    if (!command_line_has(&cli->line, "dry-run"))
        return usage_error(error, "--dry-run is required: only the agent runs bootstrap data");
    const char *name = cli->line.arguments.items[0];
    const char *path = streq(name, "-") ? "/dev/stdin" : name;

    AUTO(buffer_clear) Buffer bytes = {0};
    AUTO(variables_clear) Variables samples = variables_sample();
    AUTO(bootstrap_data_clear) BootstrapData data = {0};
    int r = file_read(path, BOOTSTRAP_MAX_BYTES, &bytes, error);
    r = r ?: bootstrap_data_parse(path, bytes.data, bytes.size, &samples, &data, error);
    if (r < 0)
        return r;
    if (cli->json)
        print_as_json(&data);
    else
        print_as_text(&data);
    return 0;
}

const Command bootstrap_command = {
    .name = "bootstrap",
    .usage = "--dry-run FILE",
    .summary = "Check bootstrap data, and show what a host would do with it",
    .details = "FILE is cloud-config or a #! script, gzipped or not; - is standard input. Nothing is run or written.",
    .flags = (const Flag[]){{"dry-run", 0, NULL, "only check and show (required)"}, {0}},
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};

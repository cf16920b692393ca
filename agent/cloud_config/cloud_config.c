#include "agent/cloud_config/cloud_config.h"

#include "agent/cloud_config/arrange.h"
#include "agent/cloud_config/keys.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

static const char *const ntp_client_names[] = {"auto", "chrony", "systemd-timesyncd", "ntp", NULL};

/* clang-format off */
DEFINE_SCHEMA(ntp_step_schema, NtpStep,
    FIELD(NtpStep, enabled, "enabled"),
    FIELD_ENUM(NtpStep, client, "ntp_client", ntp_client_names),
    FIELD(NtpStep, servers, "servers"),
    FIELD(NtpStep, pools, "pools"));
/* clang-format on */

static int check_command_text(const YamlNode *node, Error *error) {
    if (node->kind == YAML_KIND_MAPPING)
        return yaml_tree_error(error, node, "YAML reads this command as a mapping: put it in quotes");
    if (!node->text)
        return yaml_tree_error(error, node, "each word of a command must be text: put it in quotes");
    return strlen(node->text) == node->length ? 0 : yaml_tree_error(error, node, "a command cannot hold a NUL byte");
}

/* An empty entry becomes an empty line, so that the others keep their numbers. */
static int read_command(const YamlNode *entry, Buffer *line, Error *error) {
    if (entry->kind == YAML_KIND_SCALAR || entry->kind == YAML_KIND_MAPPING) {
        buffer_append_text(line, entry->text ?: "");
        return check_command_text(entry, error);
    }
    FOR_EACH(word, &entry->children) {
        int r = check_command_text(word, error);
        if (r < 0)
            return r;
        buffer_append_text(line, line->size > 0 ? " " : "");
        shell_append_quoted(line, word->text);
    }
    return 0;
}

static int read_commands(YamlNode *list, BootstrapData *data, Error *error) {
    int r = bootstrap_data_check_list(list, error);
    if (r < 0 || list->children.count == 0)
        return r;
    BootstrapStep *step = bootstrap_data_add_step(data, STEP_COMMANDS, xstrdup(list->key));
    FOR_EACH(entry, &list->children) {
        AUTO(buffer_clear) Buffer line = {0};
        r = read_command(entry, &line, error);
        if (r < 0)
            return r;
        string_list_add(&step->commands, buffer_text(&line));
    }
    return 0;
}

static int check_time_sources(const YamlNode *list, Error *error) {
    if (list)
        FOR_EACH(source, &list->children)
            if (text_is_empty(source->text) || strpbrk(source->text, " \t\r\n"))
                return yaml_tree_error(error, source, "each of %s must be a host name or an address", list->key);
    return 0;
}

static int read_ntp(YamlNode *node, BootstrapData *data, Error *error) {
    AUTO(ntp_step_clear) NtpStep ntp = {.enabled = true};
    cloud_config_drop_empty_values(node, NULL);
    int r = yaml_schema_load(&ntp_step_schema, node, UNKNOWN_KEYS_REFUSED, &ntp, error);
    r = r ?: check_time_sources(yaml_tree_get(node, "servers"), error);
    r = r ?: check_time_sources(yaml_tree_get(node, "pools"), error);
    if (r >= 0 && ntp.enabled)
        bootstrap_data_add_step(data, STEP_NTP, xstrdup("ntp"))->ntp = TAKE(ntp);
    return r;
}

/* In the order of the modules in cloud-init's cloud.cfg, whatever the order in the document. */
static const struct {
    const char *key;
    int (*read)(YamlNode *node, BootstrapData *data, Error *error);
} modules[] = {
    {"bootcmd", read_commands},
    {"write_files", cloud_config_read_files},
    {"disk_setup", cloud_config_read_tables},
    {"fs_setup", cloud_config_read_file_systems},
    {"mounts", cloud_config_read_mounts},
    {"users", cloud_config_read_users},
    {"ntp", read_ntp},
    {"write_files", cloud_config_read_deferred_files},
    {"runcmd", read_commands},
};

static bool is_supported(const char *key) {
    FOR_EACH_IN_ARRAY(module, modules)
        if (streq(module->key, key))
            return true;
    return false;
}

static int check_keys(const YamlNode *top, Error *error) {
    const YamlNode *first = NULL;
    AUTO(buffer_clear) Buffer names = {0};
    FOR_EACH(node, &top->children) {
        if (is_supported(node->key) || names.size > 300)
            continue;
        buffer_printf(&names, "%s%s", first ? ", " : "", yaml_tree_quote_key(node));
        first = first ?: node;
    }
    if (first)
        return yaml_tree_error(
            error, first,
            "not supported: %s. The keys are bootcmd, write_files, disk_setup, fs_setup, mounts, users, ntp and runcmd",
            names.data);
    return 0;
}

static void note_repeats(const YamlNode *top, BootstrapData *data) {
    FOR_EACH_IN_ARRAY(module, modules) {
        size_t count = 0;
        FOR_EACH(node, &top->children)
            count += streq(node->key, module->key);
        AUTO(free) char *note =
            xasprintf("%s appears %zu times; as in cloud-init, only the last counts", module->key, count);
        if (count > 1 && !string_list_contains(&data->notes, note))
            string_list_add(&data->notes, note);
    }
}

/* Cluster API pastes a file under "content: |" as it stands, and YAML takes the block's indentation from its first
 * line. Returns the number of a first line that is indented more than a later one, or 0. */
static size_t find_overindented_block(const char *text) {
    size_t key_indent = 0, block_indent = 0, block_line = 0;
    bool in_block = false;
    for (size_t number = 1; *text; number++) {
        const char *line = text, *end = strchrnul(line, '\n');
        text = *end ? end + 1 : end;
        size_t indent = strspn(line, " ");
        if (line + strspn(line, " \r") == end)
            continue;
        if (!in_block || indent <= key_indent) {
            key_indent = strspn(line, " -");
            in_block = text_after_prefix(line + key_indent, "content: |");
            block_line = 0;
        } else if (block_line == 0) {
            block_line = number;
            block_indent = indent;
        } else if (indent < block_indent) {
            return block_line;
        }
    }
    return 0;
}

int cloud_config_read(const char *source, const char *text, size_t size, BootstrapData *data, Error *error) {
    AUTO(yaml_tree_clear) YamlNode top = {0};
    Error cause;
    int r = yaml_tree_parse(source, text, size, YAML_ALLOW_REPEATED_KEYS | YAML_SECRET, &top, &cause);
    size_t line = r < 0 ? find_overindented_block(text) : 0;
    if (line > 0)
        return error_set(error, r,
                         "%s. The content that starts on line %zu is indented more there than further on: remove the "
                         "leading blanks, or encode the file",
                         cause.message, line);
    if (r < 0)
        return error_set(error, r, "%s", cause.message);
    if (top.kind != YAML_KIND_MAPPING && top.kind != YAML_KIND_NULL)
        return yaml_tree_error(error, &top, "cloud-config must be a mapping");

    r = check_keys(&top, error);
    FOR_EACH_IN_ARRAY(module, modules) {
        YamlNode *node = (YamlNode *)yaml_tree_get(&top, module->key);
        if (r >= 0 && node)
            r = module->read(node, data, error);
    }
    note_repeats(&top, data);
    return r ?: cloud_config_arrange(source, data, error);
}

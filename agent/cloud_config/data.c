#include "agent/cloud_config/data.h"

BootstrapStep *bootstrap_data_add_step(BootstrapData *data, BootstrapStepKind kind, char *name) {
    BootstrapStep *step = LIST_APPEND(&data->steps);
    step->kind = kind;
    step->name = name;
    return step;
}

void shell_append_quoted(Buffer *out, const char *word) {
    buffer_append_text(out, "'");
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            buffer_append_text(out, "'\\''");
        else
            buffer_append(out, c, 1);
    buffer_append_text(out, "'");
}

void bootstrap_data_clear(BootstrapData *data) {
    FOR_EACH(step, &data->steps) {
        free(step->name);
        string_list_clear(&step->commands);
        buffer_clear(&step->contents);
        free(step->file.path);
        free(step->file.user);
        free(step->file.group);
        user_step_clear(&step->user);
        ntp_step_clear(&step->ntp);
        table_step_clear(&step->table);
        file_system_step_clear(&step->file_system);
        mount_step_clear(&step->mount);
    }
    free(data->steps.items);
    string_list_clear(&data->notes);
    *data = (BootstrapData){0};
}

int bootstrap_data_check_list(const YamlNode *node, Error *error) {
    if (node->kind != YAML_KIND_SEQUENCE && node->kind != YAML_KIND_NULL)
        return yaml_tree_error(error, node, "%s must be a list", node->key);
    return bootstrap_data_check_count(node, error);
}

int bootstrap_data_check_count(const YamlNode *node, Error *error) {
    if (node->children.count > BOOTSTRAP_MAX_ENTRIES)
        return yaml_tree_error(error, node, "%s has more than the limit of %d entries", node->key,
                               BOOTSTRAP_MAX_ENTRIES);
    return 0;
}

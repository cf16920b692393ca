#include "agent/cloud_config/entries.h"

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

void cloud_config_add_scalar(YamlNode *parent, const char *key, const char *text) {
    *LIST_APPEND(&parent->children) = (YamlNode){
        .kind = YAML_KIND_SCALAR,
        .source = parent->source,
        .line = parent->line,
        .secret = true,
        .key = xstrdup(key),
        .text = xstrdup(text),
        .length = strlen(text),
    };
}

int cloud_config_make_list(YamlNode *node, const char *separators, size_t *room, Error *error) {
    if (node->kind != YAML_KIND_SCALAR)
        return 0;
    node->kind = YAML_KIND_SEQUENCE;
    for (const char *text = node->text; *(text += strspn(text, separators)); --*room) {
        if (*room == 0)
            return yaml_tree_error(error, node, "more than the limit of %d values", YAML_MAX_NODES);
        AUTO(free) char *piece = xstrndup(text, strcspn(text, separators));
        cloud_config_add_scalar(node, NULL, piece);
        text += strlen(piece);
    }
    return 0;
}

char *cloud_config_normal_path(const char *path) {
    AUTO(string_list_clear) StringList parts = string_list_split(path, "/");
    Buffer normal = {0};
    FOR_EACH(part, &parts) {
        if (streq(*part, "..") && normal.size > 0) {
            normal.size = (size_t)(strrchr(normal.data, '/') - normal.data);
            normal.data[normal.size] = '\0';
        } else if (!streq(*part, "..") && !streq(*part, ".")) {
            buffer_printf(&normal, "/%s", *part);
        }
    }
    return buffer_take(&normal);
}

int cloud_config_load_but(const Schema *schema, const YamlNode *mapping, const char *key, void *object, Error *error) {
    YamlNode rest = {.kind = YAML_KIND_MAPPING, .source = mapping->source, .line = mapping->line};
    FOR_EACH(child, &mapping->children)
        if (!streq(child->key, key))
            *LIST_APPEND(&rest.children) = *child;
    int r = yaml_schema_load(schema, &rest, UNKNOWN_KEYS_REFUSED, object, error);
    free(rest.children.items);
    return r;
}

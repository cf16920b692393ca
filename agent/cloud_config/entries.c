#include "agent/cloud_config/entries.h"

#include <limits.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/base/yaml_schema.h"

#define MAX_PATH_DEPTH 100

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

void cloud_config_drop_empty_values(YamlNode *mapping, const char *but) {
    FOR_EACH(value, &mapping->children)
        if (value->kind == YAML_KIND_SCALAR && value->length == 0 && !streq(value->key, but))
            value->kind = YAML_KIND_NULL;
}

int cloud_config_check_path(const YamlNode *node, const char *path, Error *error) {
    if (strlen(path) + (path[0] != '/') >= PATH_MAX)
        return yaml_tree_error(error, node, "the path is longer than the limit of %d bytes", PATH_MAX - 1);
    AUTO(string_list_clear) StringList parts = string_list_split(path, "/");
    if (parts.count > MAX_PATH_DEPTH)
        return yaml_tree_error(error, node, "the path is deeper than the limit of %d folders", MAX_PATH_DEPTH);
    FOR_EACH(part, &parts)
        if (strlen(*part) > NAME_MAX)
            return yaml_tree_error(error, node, "a name in the path is longer than the limit of %d bytes", NAME_MAX);
    json_auto_t *storable = json_string(path);
    return storable ? 0 : yaml_tree_error(error, node, "the path is not UTF-8");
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

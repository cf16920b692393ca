#include "lib/base/yaml_schema.h"

#include <strings.h>

#include "lib/base/text.h"

static int wrong_type(const YamlNode *node, const char *wanted, Error *error) {
    const char *subject = node->key ?: "this";
    /* Only a short, plain value is quoted: anything else could be a key or a token. */
    if (node->plain && !node->secret && node->length > 0 && node->length <= 16)
        return yaml_tree_error(error, node, "%s must be %s, not \"%s\"", subject, wanted, node->text);
    return yaml_tree_error(error, node, "%s must be %s", subject, wanted);
}

static int load_string(const YamlNode *node, char **ret, Error *error) {
    if (node->kind != YAML_KIND_SCALAR || strlen(node->text) != node->length)
        return wrong_type(node, "text", error);
    string_set(ret, node->text);
    return 0;
}

static int load_int(const YamlNode *node, int64_t *ret, Error *error) {
    return text_parse_int(node->text, 10, ret) ? 0 : wrong_type(node, "a whole number", error);
}

int yaml_schema_load_bool(const YamlNode *node, bool *ret, Error *error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; node->text && i < ARRAY_SIZE(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *ret = i % 2;
            return 0;
        }
    }
    return wrong_type(node, "true or false", error);
}

static int load_enum(const Field *field, const YamlNode *node, int *ret, Error *error) {
    int value = text_is_empty(node->text) ? -1 : enum_from_name(field->names, node->text);
    if (value >= 0) {
        *ret = value;
        return 0;
    }
    AUTO(string_list_clear) StringList names = {0};
    for (const char *const *name = field->names; *name; name++)
        if (**name)
            string_list_add(&names, *name);
    AUTO(free) char *choices = string_list_join(&names, ", ");
    AUTO(free) char *wanted = xasprintf("one of %s", choices);
    return wrong_type(node, wanted, error);
}

static int load_list(const Field *field, const YamlNode *node, UnknownKeys unknown, void *list, Error *error) {
    if (node->kind != YAML_KIND_SEQUENCE)
        return wrong_type(node, "a list", error);
    schema_clear_field(field, list);
    FOR_EACH(item, &node->children) {
        int r = field->type == FIELD_TYPE_LIST
                    ? yaml_schema_load(field->schema, item, unknown, schema_append_to_list(field->schema, list), error)
                    : load_string(item, LIST_APPEND((StringList *)list), error);
        if (r < 0)
            return r;
    }
    return 0;
}

static int load_string_map(const YamlNode *node, StringMap *map, Error *error) {
    if (node->kind != YAML_KIND_MAPPING)
        return wrong_type(node, "a mapping", error);
    FOR_EACH(child, &node->children) {
        AUTO(free) char *value = NULL;
        int r = load_string(child, &value, error);
        if (r < 0)
            return r;
        string_map_set(map, child->key, value);
    }
    return 0;
}

static int load_field(const Field *field, const YamlNode *node, UnknownKeys unknown, void *member, Error *error) {
    switch (field->type) {
    case FIELD_TYPE_STRING:
        return load_string(node, member, error);
    case FIELD_TYPE_INT:
        return load_int(node, member, error);
    case FIELD_TYPE_BOOL:
        return yaml_schema_load_bool(node, member, error);
    case FIELD_TYPE_OPTIONAL_INT:
        ((OptionalInt *)member)->known = true;
        return load_int(node, &((OptionalInt *)member)->value, error);
    case FIELD_TYPE_OPTIONAL_BOOL:
        ((OptionalBool *)member)->known = true;
        return yaml_schema_load_bool(node, &((OptionalBool *)member)->value, error);
    case FIELD_TYPE_ENUM:
        return load_enum(field, node, member, error);
    case FIELD_TYPE_STRING_MAP:
        return load_string_map(node, member, error);
    case FIELD_TYPE_STRING_LIST:
    case FIELD_TYPE_LIST:
        return load_list(field, node, unknown, member, error);
    case FIELD_TYPE_STRUCT:
        return yaml_schema_load(field->schema, node, unknown, member, error);
    case FIELD_TYPE_POINTER:
        if (!*(void **)member)
            *(void **)member = xcalloc(1, field->schema->size);
        return yaml_schema_load(field->schema, node, unknown, *(void **)member, error);
    case FIELD_TYPE_JSON:
    case FIELD_TYPE_TIMESTAMP:
        break;
    }
    return yaml_tree_error(error, node, "%s cannot be set here", field->name);
}

static const Field *find_field(const Schema *schema, const char *name) {
    FOR_EACH(field, schema)
        if (streq(field->name, name))
            return field;
    return NULL;
}

static int refuse_key(const Schema *schema, const YamlNode *node, Error *error) {
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(field, schema)
        string_list_add(&names, field->name);
    AUTO(free) char *known = string_list_join(&names, ", ");
    return yaml_tree_error(error, node, "unknown key \"%s\" (known here: %s)", yaml_tree_quote_key(node), known);
}

int yaml_schema_load(const Schema *schema, const YamlNode *node, UnknownKeys unknown, void *object, Error *error) {
    if (node->kind != YAML_KIND_MAPPING && node->kind != YAML_KIND_NULL)
        return wrong_type(node, "a mapping of keys to values", error);
    FOR_EACH(child, &node->children) {
        const Field *field = find_field(schema, child->key);
        if (!field && unknown == UNKNOWN_KEYS_REFUSED)
            return refuse_key(schema, child, error);
        if (!field || child->kind == YAML_KIND_NULL)
            continue;
        int r = load_field(field, child, unknown, (char *)object + field->offset, error);
        if (r < 0)
            return r;
    }
    return 0;
}

json_t *yaml_to_json(const YamlNode *node) {
    if (node->kind == YAML_KIND_NULL)
        return json_null();
    if (node->kind == YAML_KIND_SCALAR)
        return (node->plain ? json_loads(node->text, JSON_DECODE_ANY, NULL) : NULL) ?: json_string(node->text);
    json_t *json = node->kind == YAML_KIND_MAPPING ? json_object() : json_array();
    FOR_EACH(child, &node->children) {
        if (node->kind == YAML_KIND_MAPPING)
            json_object_set_new(json, child->key, yaml_to_json(child));
        else
            json_array_append_new(json, yaml_to_json(child));
    }
    return json;
}

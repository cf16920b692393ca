/* Reads YAML that a person wrote into a struct, by the struct's table of fields. */
#pragma once

#include "lib/base/schema.h"
#include "lib/base/yaml_tree.h"

typedef enum UnknownKeys {
    UNKNOWN_KEYS_REFUSED,
    UNKNOWN_KEYS_IGNORED,
} UnknownKeys;

/* Lays the mapping over what `object` holds, so that defaults and drop-ins work: scalars and lists replace, structs and
 * maps merge, and an empty value changes nothing. Field names are single keys, without dots; fields of json_t and
 * Timestamp are not read. */
MUST_USE int yaml_schema_load(const Schema *schema, const YamlNode *node, UnknownKeys unknown, void *object,
                              Error *error);

MUST_USE int yaml_schema_load_bool(const YamlNode *node, bool *ret, Error *error);

/* For what has no table: a plain scalar that JSON reads as a number or a boolean becomes one. */
json_t *yaml_to_json(const YamlNode *node);

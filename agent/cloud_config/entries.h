/* What the readers of cloud-config's keys share. */
#pragma once

#include "lib/base/schema.h"
#include "lib/base/yaml_tree.h"

#define DISK_VARIABLE "{{ ferrule.disks.NAME.path }}"

void cloud_config_add_scalar(YamlNode *parent, const char *key, const char *text);
/* Turns a scalar into the list of its pieces. YAML's limit has counted the text as one value, so `room` counts the
 * pieces of all such lists. */
MUST_USE int cloud_config_make_list(YamlNode *node, const char *separators, size_t *room, Error *error);
/* Providers write "" for what is not set. The key `but` keeps its value; it may be NULL. */
void cloud_config_drop_empty_values(YamlNode *mapping, const char *but);
/* Refuses a path that no host could make. */
MUST_USE int cloud_config_check_path(const YamlNode *node, const char *path, Error *error);
/* Absolute, and without "." and "..", by its text alone; allocated. */
char *cloud_config_normal_path(const char *path);
/* Loads every key but one, which the caller reads, and refuses unknown ones. */
MUST_USE int cloud_config_load_but(const Schema *schema, const YamlNode *mapping, const char *key, void *object,
                                   Error *error);

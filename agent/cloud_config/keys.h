/* The readers of single keys of cloud-config. They add steps to `data`, and may rewrite the node. */
#pragma once

#include "agent/cloud_config/data.h"
#include "agent/cloud_config/entries.h"

MUST_USE int cloud_config_read_files(YamlNode *list, BootstrapData *data, Error *error);
MUST_USE int cloud_config_read_deferred_files(YamlNode *list, BootstrapData *data, Error *error);
MUST_USE int cloud_config_read_tables(YamlNode *mapping, BootstrapData *data, Error *error);
MUST_USE int cloud_config_read_file_systems(YamlNode *list, BootstrapData *data, Error *error);
MUST_USE int cloud_config_read_mounts(YamlNode *list, BootstrapData *data, Error *error);
MUST_USE int cloud_config_read_users(YamlNode *list, BootstrapData *data, Error *error);

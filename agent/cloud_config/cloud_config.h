/* The cloud-config format. */
#pragma once

#include "agent/cloud_config/data.h"

MUST_USE int cloud_config_read(const char *source, const char *text, size_t size, BootstrapData *data, Error *error);

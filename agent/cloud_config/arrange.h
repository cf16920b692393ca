/* What only the steps of a cloud-config together decide. */
#pragma once

#include "agent/cloud_config/data.h"

/* Moves the files that need one of the data's users behind those, and refuses steps that contradict each other. */
MUST_USE int cloud_config_arrange(const char *source, BootstrapData *data, Error *error);

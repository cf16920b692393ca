/* Reads bootstrap data in any format that is supported. */
#pragma once

#include "agent/cloud_config/data.h"

/* Errors start with `source`, and quote no value, as they go into statuses. `ret` needs clearing whatever the result.
 */
MUST_USE int bootstrap_data_parse(const char *source, const char *bytes, size_t size, const Variables *variables,
                                  BootstrapData *ret, Error *error);

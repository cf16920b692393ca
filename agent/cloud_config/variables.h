/* The variables of bootstrap data. docs/bootstrap.md lists them. */
#pragma once

#include "lib/api/assignment.h"

/* What the values come from. Any of the strings may be NULL. */
typedef struct Variables {
    char *host_name; /* the FerruleHost's */
    char *node_name;
    StringList addresses; /* the host's own, the best first */
    Assignment assignment;
    bool samples; /* the first port and the first disk answer to every name, and every label is there */
} Variables;
DECLARE_SCHEMA(variables, Variables)

/* Made-up values, for a dry run. */
Variables variables_sample(void);

/* `name` has dots between its parts. Fails for an unknown name, a missing value, and a value that is not what its
 * variable promises; so the result, which is allocated, holds nothing that YAML or a shell would act on. */
MUST_USE int variables_look_up(const Variables *variables, const char *name, char **ret, Error *error);

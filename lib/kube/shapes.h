/* Which parts of an API server's answers are kept, for each table of fields. */
#pragma once

#include "lib/base/schema.h"
#include "lib/base/sieve.h"

/* In one field. The longest that is real is an operation's list of 5,000 hosts. */
#define KUBE_MAX_FIELD_VALUES 20000

typedef struct KubeShapes {
    Shape *object;
    Shape *list;
    Shape *event;
} KubeShapes;

/* NULL stands for all but the managed fields. The result lasts as long as the process. */
const KubeShapes *kube_shapes_of(const Schema *schema);

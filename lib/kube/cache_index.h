/* A cache's objects, found by a value. */
#pragma once

#include "lib/base/map.h"
#include "lib/kube/meta.h"

/* Gives an object's value (allocated), or NULL to leave it out. */
typedef char *(*KubeIndex)(const void *object);
typedef LIST_OF(const void *) KubeObjects;

typedef struct Index {
    KubeIndex function; /* NULL: by each label */
    Map buckets;        /* value -> KubeObjects */
} Index;

/* Starts as {0}. Each index is built on its first use. */
typedef LIST_OF(Index) Indexes;

const KubeObjects *indexes_find(Indexes *indexes, const Map *objects, KubeIndex function, const char *value);
/* Either may be NULL. */
void indexes_replace(Indexes *indexes, const void *before, const void *after);
void indexes_clear(Indexes *indexes);
/* What the index by labels knows that label by; allocated. */
char *label_index_value(const char *namespace, const StringPair *label);

/* Walks what is in a folder, without following a link below it and without entering or showing a mount. */
#pragma once

#include <sys/stat.h>

#include "lib/base/error.h"

typedef struct TreeEntry {
    const char *path;
    int folder; /* with `name`, for the *at() calls: nobody can then swap a part of the path for a link */
    const char *name;
    struct statx status;
} TreeEntry;

/* Returns a negative errno to end the walk. */
typedef int (*TreeVisit)(const TreeEntry *entry, void *userdata, Error *error);

/* A folder comes after what it holds, and `top` itself is left out. A missing `top` is empty. */
MUST_USE int tree_walk(const char *top, TreeVisit visit, void *userdata, Error *error);

/* One that has gone already, and a folder that is not empty, are no error. */
MUST_USE int tree_entry_remove(const TreeEntry *entry, Error *error);

/* The form in which a cache holds an object: one block for the struct, its lists and its FIELD_UNIQUE strings. Objects
 * repeat most of their other text (label keys, conditions, owners, vendors), so all share one counted copy of each such
 * string, and equal ones have the same address. That takes a fleet's caches to a third of the size. */
#pragma once

#include "lib/base/schema.h"

/* The copy must not be changed, and can be freed only by the second function. */
void *packed_copy(const Schema *schema, void *object);
void packed_free(const Schema *schema, void *packed);

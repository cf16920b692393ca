/* Cached objects repeat most of their text: label keys, conditions, owners, vendors. Keeping one counted copy of each
 * string takes a fleet's caches to less than half the size. */
#pragma once

#include "lib/kube/meta.h"

/* Afterwards the object must not be changed, and can be freed only by the second function. */
void shared_strings_adopt(const Schema *schema, ObjectMeta *object);
void shared_strings_free_object(const Schema *schema, ObjectMeta *object);

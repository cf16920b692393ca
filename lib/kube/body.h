/* The JSON that an API server sends. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/json.h"

/* Parsing is most of what an object costs, so lists that nobody reads are emptied first, at any depth: those under the
 * keys in `unread` (NULL, or ending with NULL) and under `managedFields`, where an empty list also means "unchanged" in
 * an update. `text` is used up. */
MUST_USE int kube_body_parse(Buffer *text, const char *const *unread, json_t **ret, Error *error);

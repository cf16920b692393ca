/* The JSON that an API server sends. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/json.h"

/* Every `managedFields` comes out empty, which also means "unchanged" in an update. They are half of an object's text
 * and more of the cost of parsing it, and nothing of ours reads them. `text` is used up. */
MUST_USE int kube_body_parse(Buffer *text, json_t **ret, Error *error);

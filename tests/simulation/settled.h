/* What the objects must look like in the end, once the faults have stopped. */
#pragma once

#include "lib/api/reason.h"
#include "lib/base/json.h"

/* What is not in order yet; NULL if all is. Allocated. */
char *settled_find_fault(void);

/* Of a stored object, which may be NULL. */
Reason stored_reason(const json_t *object, const char *type);

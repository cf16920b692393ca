/* The kinds of work that this agent can do. */
#pragma once

#include "agent/work/run.h"

/* NULL if there is none of that name. */
const WorkKind *work_kind_find(const char *name);
void work_kinds_add_capabilities(StringList *capabilities);

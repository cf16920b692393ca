/* Carries out FerruleOperations, and drains hosts in maintenance. One reconciler gives out each operation's turns and
 * writes its status; another takes each host through its turn. docs/architecture.md describes the whole. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct Operations Operations;

Operations *operations_new(Manager *manager);
void operations_free(Operations *operations);

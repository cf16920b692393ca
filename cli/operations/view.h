/* FerruleOperations, for people and for programs. */
#pragma once

#include "cli/common/output.h"
#include "lib/api/operation.h"

Colour colour_of_operation_phase(OperationPhase phase);

void operation_view_add_heading(Table *table, bool with_namespace);
void operation_view_add_row(Table *table, bool with_namespace, const Operation *operation);
/* One operation's page: what it orders, and how each listed host stands. */
void operation_view_print(const Operation *operation);
/* The operation as the API has it. */
json_t *operation_view_encode(const Operation *operation);

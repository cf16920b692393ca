/* The FerruleRemediation reconciler: which changes concern a remediation, and what is gathered to decide about it. */
#pragma once

#include "controller/runtime/manager.h"

typedef struct Remediations Remediations;

Remediations *remediations_new(Manager *manager);
void remediations_free(Remediations *remediations);

/* The writes that carry a verdict out, and the remediation's status. */
#pragma once

#include "controller/remediation/view.h"

void remediation_decide(Plan *plan, const RemediationView *view);

/* A host runs the operation of one name once, so each try of each remediation has its own. Allocated. */
char *remediation_operation_name(const Remediation *remediation, const char *id, int64_t try);

/* What to do about the open requests for one name. Pure: docs/security.md gives the rules. */
#pragma once

#include "controller/enrollment/view.h"

/* True if the plan creates the host. */
bool enrollment_decide(Plan *plan, const EnrollmentView *view);

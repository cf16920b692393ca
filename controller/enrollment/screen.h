/* What a request must be like, and whom it must come from, before its claim is looked at. */
#pragma once

#include "controller/enrollment/view.h"

/* True if it passes; if not, its denial is in the plan. */
bool screen_applicant(Plan *plan, const Applicant *applicant);

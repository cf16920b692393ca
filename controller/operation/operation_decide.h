/* The decisions about an operation as a whole. */
#pragma once

#include "controller/operation/admission.h"

/* For an operation without a ledger: chooses its hosts, once. */
void operation_choose_hosts(Plan *plan, const OperationView *view);
void operation_decide(Plan *plan, const OperationView *view);

/* The three things that the controller says to a request. Its agent shows them in `ferrulectl status`. */
#pragma once

#include "controller/runtime/plan.h"
#include "lib/api/csr.h"

void answer_approve(Plan *plan, const Csr *csr, const Host *host);
void answer_deny(Plan *plan, const Csr *csr, Reason reason, const char *format, ...) PRINTF(4, 5);
/* Adds nothing if the request says so already. */
void answer_wait(Plan *plan, const Csr *csr, Reason reason, const char *format, ...) PRINTF(4, 5);

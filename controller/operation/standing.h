/* What is said of one host of an operation. */
#pragma once

#include "controller/operation/ledger.h"

typedef struct Standing {
    HostResult result;
    char *reason; /* NULL if there is nothing to say */
    char *message;
} Standing;

Standing standing_of(HostResult result, Reason reason, const char *format, ...) PRINTF(3, 4);
/* In the agent's words, made safe. */
Standing standing_from_agent(HostResult result, const WorkResult *said);
void standing_clear(Standing *standing);
DEFINE_AUTO_CLEAR(Standing, standing_clear)

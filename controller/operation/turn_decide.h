/* Takes one turn from the agent's first answer to the host's return. */
#pragma once

#include "controller/operation/turn_view.h"

typedef struct TurnDecision {
    Standing standing; /* for the ledger */
    bool ends;
    Turn next;       /* with an ID if the turn moves on */
    WorkOrder order; /* with an ID if the host is to have one */
    bool wants_cordon;
    bool wants_pods;
} TurnDecision;

/* Plans the drain and the Secret for logs. The writes to the host are the caller's. */
TurnDecision turn_decide(Plan *plan, const TurnView *view);
void turn_decision_clear(TurnDecision *decision);

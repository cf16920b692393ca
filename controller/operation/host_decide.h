/* Joins what a host's turns and its maintenance want into writes to the host and its Node. */
#pragma once

#include "controller/operation/turn_decide.h"

/* Fills in `decisions`, which the caller clears. Returns whether the Node's pods are wanted. */
bool host_work_decide(Plan *plan, const TurnView views[SLOT_COUNT], TurnDecision decisions[SLOT_COUNT]);
/* Whether the above has anything to do for it. */
bool host_has_work(const Host *host);

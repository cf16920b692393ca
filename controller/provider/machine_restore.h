/* Gives a machine its host back after the FerruleHost was deleted and created again. The machine's status.resolved has
 * the assignment, and the agent's report proves that the server still holds it. */
#pragma once

#include "controller/provider/machine_view.h"

/* For a machine that holds no host. Returns whether the plan restores its assignment. */
bool machine_restore_decide(Plan *plan, const FerruleMachineView *view);

/* Whether it is too early to tell, because the host is not approved or has not reported. */
bool machine_restore_is_awaited(const FerruleMachineView *view);

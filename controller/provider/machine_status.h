/* A FerruleMachine's status. Each function plans the write, if there is anything to change. */
#pragma once

#include "controller/provider/machine_view.h"

/* Of a machine that holds no host. The message says why, and what to do. */
void machine_status_plan_waiting(Plan *plan, const FerruleMachineView *view, Reason reason, const char *format, ...)
    PRINTF(4, 5);
/* Of one that does. `provider_id` is what its spec has once the plan's earlier steps are taken, or NULL. */
void machine_status_plan_held(Plan *plan, const FerruleMachineView *view, const char *provider_id);
/* All but Paused stays as it was. */
void machine_status_plan_paused(Plan *plan, const FerruleMachineView *view);

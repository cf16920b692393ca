/* The whole decision on a FerruleMachine. Pure, but for the view's `choose`. */
#pragma once

#include "controller/provider/machine_view.h"

/* Returns whether the machine keeps its place in the pool: it waits there, or is claiming what it was given. */
bool ferrule_machine_decide(Plan *plan, const FerruleMachineView *view);

/* Taking a Machine apart, stage by stage. */
#pragma once

#include "controller/machine/view.h"

/* Adds the Deleting condition to `fresh`, the stages' start times to `status`, and the next writes to `plan`, which
 * must follow the write of that status. Returns whether the Node's contents are needed. */
bool deletion_decide(const MachineView *view, MachineStatus *status, ConditionList *fresh, Plan *plan);

/* The conditions that every host has, assigned or not: Approved, Connected, ChecksPassed and HardwareHealthy. */
#pragma once

#include "controller/host/view.h"

void health_add_conditions(ConditionList *conditions, const HostView *view);

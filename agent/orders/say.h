/* What decisions are made of. */
#pragma once

#include "agent/orders/decision.h"

Decision say(WorkState state, Reason reason, const char *format, ...) PRINTF(3, 4);
Decision say_outcome(WorkState state, const Record *record);
Decision say_disabled(WorkState state);
Decision at_step(const Record *record, Decision decision);
/* Adds an action. While that meets an obstacle, the report is about the obstacle, in the state `if_hindered`. */
Decision attempt(const Situation *situation, Action action, WorkState if_hindered, Decision decision);

/* Since the record was written. */
bool has_rebooted(const Situation *situation);
/* The record's outcome is then the progress. */
bool is_wiping(const Situation *situation);

/* Whether a host is back from its work: its checks are no worse, and its Node is Ready. */
#pragma once

#include "controller/operation/turn_view.h"

/* Notes in the turn how the host is before the work. */
void recovery_note_start(Turn *turn, const TurnView *view);
/* What is still awaited; without a reason if nothing is. */
Standing recovery_check(const TurnView *view);

/* Wipes and erases disks, for a release and for the `wipe` operation. docs/retire.md says what that promises. */
#pragma once

#include "agent/work/run.h"
#include "lib/api/assignment.h"

#define STEP_WIPE "wipe"

typedef struct WipeTarget {
    const ResolvedDisk *chosen;
    bool erase;
    bool is_zeroed; /* set once it is, even if another disk fails */
} WipeTarget;
typedef LIST_OF(WipeTarget) WipeTargets;

/* Nothing is written unless each disk is the one that was chosen, and is idle. Progress is saved under `stage`. There
 * is no limit on the whole, only on the time without progress. -ECANCELED after a request to stop. */
MUST_USE int disks_wipe(Run *run, WipeTargets *targets, RecordStage stage, Error *error);

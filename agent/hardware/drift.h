/* Holds a host's baseline: takes the first, and replaces it when a change is accepted. */
#pragma once

#include "agent/checks/baseline.h"
#include "agent/checks/host_facts.h"
#include "agent/checks/settings.h"

/* Set the first two, and leave the rest zero. */
typedef struct DriftKeeper {
    char *state_dir;
    bool read_only;
    bool loaded; /* clear it when the file may have changed */
    bool has_baseline;
    Baseline baseline;
    char *fault; /* why a file that is there cannot be used */
} DriftKeeper;

typedef struct DriftFinding {
    char *hash;       /* of the current hardware */
    const char *note; /* why there is no baseline, borrowed from the keeper; NULL if there is one */
    Drift drift;
} DriftFinding;

/* `complete` says that the host's devices have all had time to appear. */
DriftFinding drift_keeper_compare(DriftKeeper *keeper, const Inventory *inventory, const HostFacts *facts,
                                  bool complete);
void drift_keeper_clear(DriftKeeper *keeper);

/* All that the checks go by. */
#pragma once

#include "agent/checks/baseline.h"
#include "agent/checks/host_facts.h"
#include "agent/checks/probe.h"
#include "agent/checks/readings.h"
#include "agent/checks/settings.h"
#include "agent/hooks/inspector.h"

/* What keeps the agent from knowing the host as it is now. All zero if nothing does. */
typedef struct Sight {
    const char *overdue; /* a call that has not returned */
    const char *failure;
    bool never_looked;
    bool serious; /* what is known is too old to give the host to a machine */
} Sight;

typedef struct CheckInput {
    const CheckSettings *settings;
    const HostFacts *facts;
    const Inventory *inventory;
    const Readings *readings;
    const Probed *probed;
    const Drift *drift;        /* NULL without a baseline */
    const char *baseline_note; /* then: why there is none */
    bool awaiting_devices;     /* early in the boot, when a part that is missing may yet appear */
    const HookReportList *hooks;
    Sight sight;
} CheckInput;

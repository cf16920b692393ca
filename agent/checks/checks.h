/* The readiness checks, as a pure function of what was found. No message holds a value that always moves. */
#pragma once

#include "agent/checks/baseline.h"
#include "agent/checks/hardware.h"
#include "agent/checks/probe.h"
#include "agent/checks/readings.h"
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

/* Ours, then the hooks', with the settings' severities and the host's ignoreChecks applied. */
CheckList checks_evaluate(const CheckInput *input);
bool checks_allow_ready(const CheckList *checks);

/* Orders versions such as "2.9" and "2.19", as strcmp() does strings. */
int version_compare(const char *a, const char *b);

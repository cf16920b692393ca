/* Keeps a host's inventory and checks current: it listens to udev and rtnetlink, rescans, runs the inspect hooks,
 * and holds the hardware baseline. */
#pragma once

#include "agent/checks/host_facts.h"
#include "agent/checks/settings.h"

typedef struct HardwareState {
    Inventory inventory; /* within the document's limits */
    CheckList checks;
    bool ready;
    char *hash; /* what spec.acceptedHardware would have to be */
} HardwareState;

typedef struct HardwareOptions {
    const HardwareSettings *settings;
    const HostFacts *facts; /* may be NULL */
    const char *state_dir;
    const char *hooks_dir;          /* NULL for the usual two */
    Systemd *systemd;               /* borrowed; it must outlive the Hardware */
    const Executor *executor;       /* the same */
    const StringMap *profile_hooks; /* the same, and may be NULL */
    bool read_only;                 /* for a look beside the agent: nothing is stored */
    /* May be NULL. Called from the loop, never from a call below, once the state has changed. */
    void (*changed)(void *userdata);
    void *userdata;
} HardwareOptions;

typedef struct Hardware Hardware;

/* Copies the options, and has a state when it returns. An event source that cannot be opened costs a warning. */
Hardware *hardware_new(sd_event *loop, const HardwareOptions *options);
void hardware_free(Hardware *hardware);
DEFINE_AUTO(Hardware *, hardware_free)

/* The address stays the same; what it holds is valid until the next call below or turn of the loop. */
const HardwareState *hardware_state(const Hardware *hardware);

/* These copy their argument, and bring the state up to date before they return, unless a read hangs. The first does
 * nothing if the facts are as before; the second also rescans and runs the hooks again. */
void hardware_set_facts(Hardware *hardware, const HostFacts *facts);
void hardware_set_settings(Hardware *hardware, const HardwareSettings *settings);
/* Looks again now, as after a release: no report should pair its end with checks from before it. */
void hardware_refresh(Hardware *hardware);

/* Whether hooks are running, or about to, or a slow look may yet end. */
bool hardware_is_busy(const Hardware *hardware);

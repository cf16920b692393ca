/* What takes a while to find out: systemd's view of the boot and of units, and the versions of installed programs. */
#pragma once

#include "agent/systemd/systemd.h"

/* ferrule-ready.target waits for this unit, and the boot may wait for that target. */
#define WAIT_READY_UNIT "ferrule-wait-ready.service"

/* The container runtimes that a kubelet can talk to; ends with NULL. */
extern const char *const runtime_units[];

typedef struct ProgramVersion {
    char *file; /* what tells this build of the program from the next */
    char *version;
} ProgramVersion;

/* Starts as {0}. */
typedef struct Probed {
    bool has_systemd;
    char *systemd_failure;
    char *system_state;
    bool boot_waits_for_us;
    StringMap unit_states; /* the active state of each required unit and runtime, or "not-found" */
    ProgramVersion kubelet;
    ProgramVersion runtime;
} Probed;
void probed_clear(Probed *probed);

bool probed_is_booting(const Probed *probed);

typedef struct Program {
    char *path; /* NULL unless it is installed, and safe to run */
    char *file; /* as in ProgramVersion */
} Program;

typedef struct Programs {
    Program kubelet;
    Program runtime;
} Programs;
/* It reads the disk, so it is not for the loop. */
Programs programs_find(void);
void programs_clear(Programs *programs);

typedef struct Prober Prober;

/* Keeps `probed` up to date, and calls `answered` after each answer. */
Prober *prober_new(sd_event *loop, Systemd *systemd, Probed *probed, void (*answered)(void *), void *userdata);
void prober_free(Prober *prober);
DEFINE_AUTO(Prober *, prober_free)
void prober_start(Prober *prober, const Programs *programs, const StringList *required_units);

/* For start-up, so that the first report is already right. It waits for three seconds at most, on a loop of its own.
 * `main_loop` reaps the programs that have not answered by then. */
void probe_and_wait(sd_event *main_loop, Probed *probed, const Programs *programs, const StringList *required_units);

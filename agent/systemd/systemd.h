/* Asks things of systemd over the system bus, without blocking. It connects when first needed, and again after the
 * bus has gone away. A host without systemd is normal: there, calls end with -ENOSYS. */
#pragma once

#include "lib/base/list.h"
#include "lib/base/loop.h"

typedef struct Systemd Systemd;
typedef struct SystemdCall SystemdCall;

Systemd *systemd_new(sd_event *loop);
/* Calls that are under way end with it, without their callbacks. */
void systemd_free(Systemd *systemd);
DEFINE_AUTO(Systemd *, systemd_free)

/* Whether systemd is this host's init. */
bool systemd_is_present(void);

/* Every call's callback comes once, from the loop, within 25 s. The call is freed after it: forget the handle there.
 * Until then, cancelling it (NULL is allowed) means that the callback does not come. */
void systemd_call_cancel(SystemdCall *call);

/* `result` is 0, or a negative errno with a message. */
typedef void (*SystemdDone)(int result, const char *message, void *userdata);

/* A service that runs as root with no sandbox, logs to the journal, outlives us, and is forgotten once it ends. */
typedef struct TransientUnit {
    const char *name; /* ferrule-*.service */
    const char *description;
    const char *const *argv; /* ends with NULL; argv[0] is an absolute path; taken literally */
    bool keep_processes;     /* what the program leaves running is not killed when it ends */
} TransientUnit;

/* Done once systemd has queued the start; -EEXIST if a unit of that name is still there. */
SystemdCall *systemd_start_unit(Systemd *systemd, const TransientUnit *unit, SystemdDone done, void *userdata);
void systemd_stop_unit(Systemd *systemd, const char *name);
/* An orderly reboot. */
SystemdCall *systemd_reboot(Systemd *systemd, SystemdDone done, void *userdata);

typedef struct UnitState {
    char *name;
    char *load_state;   /* loaded, not-found, masked, ... */
    char *active_state; /* active, activating, inactive, failed, ... */
    bool has_job;
} UnitState;
typedef LIST_OF(UnitState) UnitStateList;

/* `units` is borrowed, and empty on failure. */
typedef void (*SystemdUnitsDone)(int result, const char *message, const UnitStateList *units, void *userdata);
/* A unit that does not exist is "not-found" and "inactive". */
SystemdCall *systemd_get_units(Systemd *systemd, const StringList *names, SystemdUnitsDone done, void *userdata);

/* `state` is what `systemctl is-system-running` prints, or NULL on failure. */
typedef void (*SystemdStateDone)(int result, const char *message, const char *state, void *userdata);
SystemdCall *systemd_get_system_state(Systemd *systemd, SystemdStateDone done, void *userdata);

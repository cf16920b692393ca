/* What the agent does about its assignment, and what it says about it: a pure function of present state. */
#pragma once

#include "agent/bootstrap/record.h"

typedef enum Action {
    ACTION_NONE,
    ACTION_BOOTSTRAP, /* fetch and check the data, and start the runner on it */
    ACTION_ADOPT,     /* record success */
    ACTION_RELEASE,   /* start the runner on the release */
    ACTION_REBOOT,
    ACTION_MARK_RELEASED,
} Action;

/* Why the latest try at an action, for this assignment, came to nothing. */
typedef struct Obstacle {
    Action action;
    const char *reason; /* static; NULL if there is no obstacle */
    char *message;
} Obstacle;

typedef struct Situation {
    bool host_known;              /* the FerruleHost exists, so a missing assignment is really missing */
    const Assignment *assignment; /* may be NULL */
    const Records *records;
    const char *boot_id;
    bool runner_alive; /* or about to start */
    bool provisioning;
    bool reboots_only_on_order;
    Obstacle obstacle;
} Situation;

typedef struct Decision {
    Action action;           /* always for the assignment's own ID */
    bool stop_bootstrap;     /* a runner that is releasing takes no notice */
    AssignmentReport report; /* the caller's to clear; `id` is NULL if there is nothing to say */
} Decision;

Decision decide_assignment(const Situation *situation);

/* The guard of run-once, which the runner asks again while it holds the lock. */
bool decide_may_bootstrap(const Records *records, const char *id, const char *boot_id);

/* What the agent does about its orders, and what it says about them: pure functions of present state. */
#pragma once

#include "agent/work/record.h"
#include "lib/api/assignment.h"
#include "lib/api/reason.h"

typedef enum Action {
    ACTION_NONE,
    ACTION_BOOTSTRAP, /* fetch and check the data, and start the runner on it */
    ACTION_ADOPT,     /* record success */
    ACTION_RELEASE,   /* start the runner on the release */
    ACTION_RUN_ORDER, /* start it on the order, or do that without one */
    ACTION_REBOOT,
    ACTION_MARK_RELEASED,
} Action;

/* Why the latest try at an action, for this ID, came to nothing. */
typedef struct Obstacle {
    Action action;
    Reason reason; /* REASON_NONE if there is no obstacle */
    char *message;
} Obstacle;

typedef struct Situation {
    bool host_known;              /* the FerruleHost exists, so a missing assignment is really missing */
    const Assignment *assignment; /* may be NULL */
    const WorkOrder *order;       /* for decide_order() */
    bool knows_kind;              /* of that order */
    bool resumes;                 /* as in its WorkKind */
    Reason refusal;               /* why it cannot be done on this host, as the next says; or REASON_NONE */
    const char *refusal_message;
    const Records *records;
    const char *boot_id;
    bool runner_alive;      /* or about to start */
    const char *other_work; /* what else is changing the host, which goes first; may be NULL */
    bool provisioning;
    bool reboots_only_on_order;
    Obstacle obstacle;
} Situation;

typedef struct Decision {
    Action action;       /* always for the ID that was ordered */
    bool stop_bootstrap; /* not for a runner that has been started on the release */
    WorkResult report;   /* the caller's to clear; `id` is NULL if there is nothing to say */
} Decision;

Decision decide_assignment(const Situation *situation);
Decision decide_order(const Situation *situation);

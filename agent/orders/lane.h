/* One folder of records, with its runner: carries out decisions about one ID at a time, with backoff. */
#pragma once

#include "agent/orders/decision.h"
#include "agent/work/launcher.h"

/* The tries at one action. */
typedef struct Attempt {
    Obstacle obstacle;
    unsigned failures;
    Usec not_before;
    bool awaits_secret;
    bool awaits_runner;
    bool is_rebooting;
} Attempt;

/* Must not move once initialized. */
typedef struct Lane {
    const Executor *executor;
    Timer *look; /* started when there may be something new to decide */
    char *folder;
    Launcher *launcher;
    Execution *reboot;
    Attempt attempt;
    WorkResult report; /* of the latest decision */
} Lane;

void lane_init(Lane *lane, const Executor *executor, const char *state_dir, const char *folder, Timer *look);
/* A runner carries on. */
void lane_clear(Lane *lane);

/* Decides, with the lane's obstacle added to the situation. The action is ACTION_NONE unless it is due now. */
Decision lane_decide(Lane *lane, Decision (*decide)(const Situation *), Situation situation);
/* Takes it. Returns whether it is news. */
bool lane_set_report(Lane *lane, WorkResult report);

void lane_forget_attempt(Lane *lane);
void lane_fail_attempt(Lane *lane, Reason reason, const char *message);
/* After a request for a Secret that has failed. */
void lane_fail_secret(Lane *lane, Reason reason, const char *name, int status, const char *problem);
/* The controller writes a host's status right after it has granted a Secret, so that is the time to ask again. */
void lane_note_host_change(Lane *lane);
/* After a write to the folder, which may have failed. */
void lane_note_write(Lane *lane, int result, const Error *error);

void lane_start_runner(Lane *lane, const Job *job);
void lane_reboot(Lane *lane);
/* What a killed writer has left can hold bootstrap data. */
void lane_remove_unfinished_writes(Lane *lane);

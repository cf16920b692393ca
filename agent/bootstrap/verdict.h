/* Judges a run of bootstrap data: a pure function of what was seen. */
#pragma once

#include <sys/types.h>

#include "lib/api/assignment.h"

typedef struct CommandFailure {
    char *step;
    int exit_status;
    bool names_sentinel;
    bool ended_script; /* its status became the script's */
    off_t log_size;    /* when it ended; 0 if that is not known */
} CommandFailure;

typedef struct RunSummary {
    LIST_OF(CommandFailure) failures; /* of commands, after which the run went on */
    int abort_code;                   /* a negative errno if a step ended the run, and then these two: */
    char *abort_step;
    char *abort_message;
    bool names_sentinel;
    bool sentinel_exists;
} RunSummary;
void run_summary_clear(RunSummary *summary);
DEFINE_AUTO_CLEAR(RunSummary, run_summary_clear)

typedef struct BootstrapVerdict {
    bool succeeded;
    WorkResult outcome; /* the caller's to clear; without its id, state and output */
    off_t log_size;     /* up to where the log bears on a failure; 0 for all of it */
} BootstrapVerdict;

BootstrapVerdict verdict_reach(const RunSummary *summary, const StringList *warnings);

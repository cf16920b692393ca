/* Starts the runner for one folder of records, and follows it. */
#pragma once

#include "agent/work/job.h"

typedef struct Launcher Launcher;
typedef void (*LaunchFailed)(const char *message, void *userdata);

/* Borrows its arguments. `changed` is started whenever a runner has written a record, or has ended. Withdraws a job
 * that an earlier agent has left in the folder. */
Launcher *launcher_new(const Executor *executor, const char *folder, Timer *changed, LaunchFailed failed,
                       void *userdata);
void launcher_free(Launcher *launcher);

/* Fails if the job cannot be written. */
MUST_USE int launcher_start(Launcher *launcher, const Job *job, Error *error);
/* Whether a runner is at work or about to be. If not, the records that are read next are final. */
bool launcher_has_runner(Launcher *launcher);
/* Withdraws the job, or asks its runner to stop. */
void launcher_stop(Launcher *launcher);

/* How the agent hands work to the runner, and how it knows of one. The agent leaves a job in the records' folder. A
 * runner takes the folder's lock, which it holds for life, and only then takes the job. So whoever sees no job, and
 * after that no lock, knows that no runner is at work or can begin. */
#pragma once

#include <sys/types.h>

#include "agent/cloud_config/variables.h"
#include "agent/hooks/hook.h"
#include "agent/work/settings.h"
#include "lib/api/work.h"

/* `ferrule-agent --runner FOLDER` is the runner. */
#define RUNNER_OPTION "--runner"

typedef struct Job {
    char *kind;
    WorkOrder order; /* empty for the work of the assignment */
    char *boot_id;
    Variables variables; /* with the assignment, if the host has one */
    char *data;          /* in base64 */
    BootstrapSettings settings;
    char *hooks_dir;
    StringMap profile_hooks;
    HookSettings hook_settings;
    json_t *inventory;
} Job;
DECLARE_SCHEMA(job, Job)

const char *job_id(const Job *job);

/* For the agent. */
MUST_USE int job_offer(const char *folder, const Job *job, Error *error);
bool job_is_offered(const char *folder);
void job_withdraw(const char *folder);
/* Whether a runner holds the lock. Its process ID is 0 if it is in a PID namespace that we cannot see. */
bool job_find_runner(const char *folder, pid_t *ret_pid);

/* For the runner. The first waits for the lock, and returns the descriptor that holds it. The second fails with
 * -ENOENT if the job has been withdrawn. */
MUST_USE int job_lock(const char *folder, Error *error);
MUST_USE int job_take(const char *folder, Job *ret, Error *error);

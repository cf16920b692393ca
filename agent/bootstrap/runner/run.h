/* One job in progress: its record, and its hooks. Every function here fails only if the record cannot be written. */
#pragma once

#include "agent/bootstrap/job.h"
#include "agent/bootstrap/record.h"
#include "agent/bootstrap/runner/workplace.h"

#define DEFAULT_BOOTSTRAP_SECONDS 1800

typedef struct Run Run;
struct Run {
    const char *records_folder;
    const Job *job;
    sd_event *loop;
    Record *record;
    Workplace *workplace;
    RecordStage (*choose_stage_after_failure)(const Run *run, const char *step); /* NULL for RECORD_FAILED */
};

/* These two take the outcome. The second adds the end of the log, or of its first `log_size` bytes if that is not 0. */
MUST_USE int run_save(const Run *run, RecordStage stage, AssignmentReport outcome, Error *error);
MUST_USE int run_save_failure(const Run *run, AssignmentReport outcome, off_t log_size, Error *error);
/* Records `error` as the failure. `step` may be NULL. */
MUST_USE int run_save_error(const Run *run, const char *reason, const char *step, Error *error);

/* Returns 1 if all the hooks of the job's kind are through. Otherwise the record says what has become of the job. */
MUST_USE int run_hooks(const Run *run, Error *error);

/* The two kinds of job. */
MUST_USE int run_bootstrap(const Run *run, Error *error);
MUST_USE int run_release(const Run *run, Error *error);

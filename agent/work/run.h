/* One job in the runner: what its steps share. The runner has one thing to do at a time, so all of this blocks. */
#pragma once

#include "agent/work/job.h"
#include "agent/work/record.h"
#include "lib/api/reason.h"

typedef struct Run Run;

/* A row of the table of kinds. */
typedef struct WorkKind {
    const char *name;
    const char *folder; /* of its records, if it has any */
    /* NULL for what the agent does by itself. Fails only if the record cannot be written. Otherwise the record says
     * what has become of the work. */
    int (*run)(Run *run, Error *error);
    /* It takes back the work that its ID's record is of, and is tried until it succeeds. Any other kind runs once. */
    bool undoes;
    RecordStage (*stage_after_failure)(const Run *run, const char *step); /* NULL for RECORD_FAILED */
    /* Why the job cannot be done, if it cannot. It changes nothing, and the agent asks before it starts a runner. */
    Reason (*refuse)(const Job *job, const char *records_folder, Error *error);
    /* It starts while its order is held, up to RECORD_PREPARED, and is taken up again after an interruption. */
    bool resumes;
} WorkKind;

struct Run {
    const WorkKind *kind;
    const Job *job;
    Record *record;
    const char *records_folder;
    char *folder; /* this ID's own */
    Executor executor;
    char *log_path;
    int log_fd;
    off_t log_start; /* of this job's part */
    Usec deadline;   /* monotonic; 0 for none */
    StringList warnings;
};

/* The record, in run_record.c. These fail only if it cannot be written. */

/* These two take the outcome. The second adds the end of the log, or of its first `log_size` bytes if that is not 0. */
MUST_USE int run_save(const Run *run, RecordStage stage, WorkResult outcome, Error *error);
MUST_USE int run_save_failure(const Run *run, WorkResult outcome, off_t log_size, Error *error);
MUST_USE int run_save_success(const Run *run, Error *error);
/* Records `error` as the failure. `step` may be NULL. */
MUST_USE int run_save_error(const Run *run, Reason reason, const char *step, Error *error);
/* The agent reboots the host, and then starts the job again with `step` among the record's `reboots`. */
MUST_USE int run_ask_for_reboot(const Run *run, const char *step, Error *error);

/* The log and the work folder, in run_log.c. */

/* Without a log, as on a full disk, output goes to standard error. */
void run_open_log(Run *run);
off_t run_log_size(const Run *run);
void run_log(const Run *run, const char *format, ...) PRINTF(2, 3);
/* The masked end of this job's part of the log, up to `size` if that is not 0; allocated. */
char *run_log_tail(const Run *run, off_t size);
/* More of the same, unmasked, for the agent to put into the log Secret. */
void run_save_log_tail(const Run *run, off_t size);
/* For the report of the release: what it leaves, because someone has changed it. */
MUST_USE int run_note_left(const Run *run, Error *error, const char *format, ...) PRINTF(3, 4);
/* Saves what a file held beyond the release, under a name that other contents do not get. `ret` is that path. */
MUST_USE int run_keep_copy(const Run *run, const char *path, const Buffer *contents, char **ret, Error *error);

/* Programs and hooks, in run_program.c and run_hooks.c. */

/* Programs are killed at the limit. Soon after it an alarm ends the runner itself, should it hang on a file. */
void run_set_time_limit(Run *run, int64_t seconds);
void run_clear_time_limit(Run *run);
/* SIGTERM, which the runner blocks, asks it to stop. */
bool run_stop_requested(void);

/* Runs a program, with its output in the log, and returns its exit status. Its process group is killed, and the result
 * is -ETIMEDOUT, -ECANCELED or -EFBIG, at the deadline, on a request to stop, or once it has printed too much. What a
 * program that ends by itself leaves running is left alone. `input` may be NULL. */
MUST_USE int run_program(const Run *run, const char *const *argv, const char *input, Error *error);
/* The same, but an exit status other than 0 is an error. */
MUST_USE int run_program_checked(const Run *run, const char *const *argv, const char *input, Error *error);
/* The same, but the lines of its standard output become `out`. */
MUST_USE int run_program_lines(const Run *run, const char *const *argv, StringList *out, Error *error);
/* For a question to a program: its output is dropped, and one that is not installed says no. */
bool run_program_succeeds(const Run *run, const char *const *argv, const char *input);

/* Returns 1 if all the stage's hooks are through. Otherwise the record says what has become of the work. */
MUST_USE int run_hooks(const Run *run, HookStage stage, Reason if_failed, Error *error);
/* Runs one. Returns its HookOutcome; a failure is then in the record. */
MUST_USE int run_hook(const Run *run, HookStage stage, const char *path, Reason if_failed, Error *error);
/* What a record calls a hook; allocated. */
char *run_hook_step(HookStage stage, const char *path);

/* What the runner's steps share: the log, the deadline, and a way to run programs. The runner has one thing to do at
 * a time, so all of this blocks. */
#pragma once

#include <sys/types.h>

#include "lib/base/buffer.h"
#include "lib/base/clock.h"
#include "lib/base/error.h"
#include "lib/base/list.h"

#define LOG_MAX_BYTES (256 * 1024 * 1024) /* from one program */

typedef enum LogUse {
    LOG_CONTINUE,
    LOG_START_BOOTSTRAP,
    LOG_START_RELEASE, /* the bootstrap's log can have join tokens in it, so it goes with the work folder */
} LogUse;

typedef struct Workplace {
    const char *records_folder;
    char *folder; /* the assignment's own */
    char *log_path;
    int log_fd;
    off_t log_start; /* of this job's part */
    Usec deadline;   /* monotonic */
    StringList warnings;
} Workplace;

/* Without a log, as on a full disk, output goes to standard error. */
Workplace workplace_open(const char *records_folder, const char *id, LogUse use);
void workplace_close(Workplace *workplace);
DEFINE_AUTO_CLEAR(Workplace, workplace_close)

/* Programs are killed at the limit. Soon after it an alarm ends the runner itself, should it hang on a file. */
void workplace_set_time_limit(Workplace *workplace, int64_t seconds);
void workplace_clear_time_limit(Workplace *workplace);

void workplace_log(const Workplace *workplace, const char *format, ...) PRINTF(2, 3);
/* For the report of the release: what it leaves, because someone has changed it. */
MUST_USE int workplace_note_left(const Workplace *workplace, Error *error, const char *format, ...) PRINTF(3, 4);
/* The masked end of this job's part of the log, up to `size` if that is not 0; allocated. */
char *workplace_log_tail(const Workplace *workplace, off_t size);
/* More of the same, unmasked, for the agent to put into the log Secret. */
void workplace_save_log_tail(const Workplace *workplace, off_t size);

/* SIGTERM asks the runner to stop. It and SIGCHLD must be blocked. */
bool workplace_stop_requested(void);

/* Runs a program, with its output in the log, and returns its exit status. Its process group is killed, and the result
 * is -ETIMEDOUT, -ECANCELED or -EFBIG, at the deadline, on a request to stop, or once it has printed too much. What a
 * program that ends by itself leaves running is left alone. `input` may be NULL. */
MUST_USE int workplace_run(const Workplace *workplace, const char *const *argv, const char *input, Error *error);
/* The same, but an exit status other than 0 is an error. */
MUST_USE int workplace_run_checked(const Workplace *workplace, const char *const *argv, const char *input,
                                   Error *error);
/* For a question to a program: its output is dropped, and one that is not installed says no. */
bool workplace_succeeds(const Workplace *workplace, const char *const *argv, const char *input);
#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Saves what a file held beyond the release, under a name that other contents do not get. `ret` is that path. */
MUST_USE int workplace_keep_copy(const Workplace *workplace, const char *path, const Buffer *contents, char **ret,
                                 Error *error);

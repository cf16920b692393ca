#include <fcntl.h>
#include <signal.h>

#include "agent/work/run.h"
#include "lib/base/file.h"

#define LOG_MAX_BYTES (256 * 1024 * 1024) /* from one program */
#define LIMITS_INTERVAL MILLISECONDS(50)
#define TIME_TO_STOP SECONDS(5)
#define HANG_GRACE_SECONDS 30
#define EXIT_CANNOT_RUN 127

void run_set_time_limit(Run *run, int64_t seconds) {
    run->deadline = clock_monotonic() + SECONDS(seconds);
    alarm((unsigned)seconds + HANG_GRACE_SECONDS);
}

void run_clear_time_limit(Run *run) {
    run->deadline = 0;
    alarm(0);
}

bool run_stop_requested(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGTERM);
}

static int check_limits(const Run *run, off_t size_before, Error *error) {
    if (run_stop_requested())
        return error_set(error, ECANCELED, "stopped by a release or a shutdown");
    if (run->deadline && clock_monotonic() >= run->deadline)
        return error_set(error, ETIMEDOUT, "still running at the time limit");
    if (run_log_size(run) - size_before > LOG_MAX_BYTES)
        return error_set(error, EFBIG, "printed more than the limit of %d MiB", LOG_MAX_BYTES >> 20);
    return 0;
}

static void note_exit_status(const ChildResult *result, void *status) {
    *(int *)status = result->exit_status;
}

static void terminate(const Run *run, Child *child) {
    child_terminate(child);
    for (Usec give_up = clock_monotonic() + TIME_TO_STOP; child_is_alive(child) && clock_monotonic() < give_up;)
        sd_event_run(run->executor.loop, LIMITS_INTERVAL);
}

int run_program(const Run *run, const char *const *argv, const char *input, Error *error) {
    off_t size_before = run_log_size(run);
    int r = check_limits(run, size_before, error), status = 0;
    if (r < 0)
        return r;
    const ChildCommand command = {argv, .input = input, .log_fd = &run->log_fd, .may_start_daemons = true};
    AUTO(child_free) Child *child = NULL;
    Error cause;
    if (child_start(run->executor.loop, &command, note_exit_status, &status, &child, &cause) < 0) {
        run_log(run, "%s", cause.message);
        return EXIT_CANNOT_RUN;
    }
    while (r >= 0 && child_is_alive(child)) {
        r = check_limits(run, size_before, error);
        if (r >= 0 && (r = sd_event_run(run->executor.loop, LIMITS_INTERVAL)) < 0)
            r = error_set_errno(error, r, "cannot wait for %s", argv[0]);
    }
    if (r < 0)
        terminate(run, child);
    return r < 0 ? r : status;
}

int run_program_checked(const Run *run, const char *const *argv, const char *input, Error *error) {
    int r = run_program(run, argv, input, error);
    return r > 0 ? error_set(error, EIO, "%s exited with status %d", argv[0], r) : r;
}

bool run_program_succeeds(const Run *run, const char *const *argv, const char *input) {
    Run quiet = *run;
    AUTO(close) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    quiet.log_fd = nowhere;
    return run_program(&quiet, argv, input, NULL) == 0;
}

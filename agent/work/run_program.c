#include <fcntl.h>
#include <signal.h>

#include "agent/work/run.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define LOG_MAX_BYTES (256 * 1024 * 1024) /* from one program */
#define ANSWER_MAX_BYTES (1024 * 1024)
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

static void note_result(const ChildResult *result, void *userdata) {
    ChildResult *copy = userdata;
    copy->exit_status = result->end == CHILD_EXITED ? result->exit_status : EXIT_CANNOT_RUN;
    buffer_append_text(&copy->output, buffer_text(&result->output));
    buffer_append_text(&copy->errors, buffer_text(&result->errors));
}

static void terminate(const Run *run, Child *child) {
    child_terminate(child);
    for (Usec give_up = clock_monotonic() + TIME_TO_STOP; child_is_alive(child) && clock_monotonic() < give_up;)
        sd_event_run(run->executor.loop, LIMITS_INTERVAL);
}

static int run_command(const Run *run, const ChildCommand *command, ChildResult *result, Error *error) {
    off_t size_before = run_log_size(run);
    int r = check_limits(run, size_before, error);
    if (r < 0)
        return r;
    AUTO(child_free) Child *child = NULL;
    Error cause;
    if (child_start(run->executor.loop, command, note_result, result, &child, &cause) < 0) {
        run_log(run, "%s", cause.message);
        return EXIT_CANNOT_RUN;
    }
    while (r >= 0 && child_is_alive(child)) {
        r = check_limits(run, size_before, error);
        if (r >= 0 && (r = sd_event_run(run->executor.loop, LIMITS_INTERVAL)) < 0)
            r = error_set_errno(error, r, "cannot wait for %s", command->argv[0]);
    }
    if (r < 0)
        terminate(run, child);
    return r < 0 ? r : result->exit_status;
}

static void result_clear(ChildResult *result) {
    buffer_clear(&result->output);
    buffer_clear(&result->errors);
}
DEFINE_AUTO_CLEAR(ChildResult, result_clear)

int run_program(const Run *run, const char *const *argv, const char *input, Error *error) {
    const ChildCommand command = {argv, .input = input, .log_fd = &run->log_fd, .may_start_daemons = true};
    AUTO(result_clear) ChildResult result = {0};
    return run_command(run, &command, &result, error);
}

static int check_status(const char *program, int r, Error *error) {
    return r > 0 ? error_set(error, EIO, "%s exited with status %d", program, r) : r;
}

int run_program_lines(const Run *run, const char *const *argv, StringList *out, Error *error) {
    AUTO(result_clear) ChildResult result = {0};
    int r = run_command(run, &(ChildCommand){argv, .max_output_bytes = ANSWER_MAX_BYTES}, &result, error);
    if (result.errors.size > 0)
        run_log(run, "%s", text_trim(result.errors.data));
    if (r == 0)
        *out = string_list_split(buffer_text(&result.output), "\n");
    return check_status(argv[0], r, error);
}

int run_program_checked(const Run *run, const char *const *argv, const char *input, Error *error) {
    return check_status(argv[0], run_program(run, argv, input, error), error);
}

bool run_program_succeeds(const Run *run, const char *const *argv, const char *input) {
    Run quiet = *run;
    AUTO(close) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    quiet.log_fd = nowhere;
    return run_program(&quiet, argv, input, NULL) == 0;
}

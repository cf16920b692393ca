#include "agent/bootstrap/runner/workplace.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "agent/bootstrap/mask.h"
#include "agent/bootstrap/record.h"
#include "lib/api/log_secret.h"
#include "lib/base/encoding.h"
#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

#define LOGS_KEPT_BY_0_1 4
#define TAIL_BYTES 2048
#define TAIL_WINDOW_BYTES (16 * 1024) /* wide enough to see where a key starts */
#define TIME_TO_STOP SECONDS(5)
#define HANG_GRACE_SECONDS 30
#define EXIT_CANNOT_RUN 127

static void start_new_log(const Workplace *workplace, LogUse use) {
    AUTO(free) char *kept = xasprintf("%s/bootstrap.log", workplace->folder);
    if (use != LOG_START_RELEASE || rename(workplace->log_path, kept) < 0)
        unlink(workplace->log_path);
    for (int number = 1; number <= LOGS_KEPT_BY_0_1; number++) {
        AUTO(free) char *rotated = xasprintf("%s.%d", workplace->log_path, number);
        unlink(rotated);
    }
}

static off_t log_size(const Workplace *workplace) {
    struct stat status;
    return fstat(workplace->log_fd, &status) == 0 ? status.st_size : 0;
}

Workplace workplace_open(const char *records_folder, const char *id, LogUse use) {
    Workplace workplace = {
        .records_folder = records_folder,
        .folder = record_work_folder(records_folder, id),
        .log_path = xasprintf("%s/log", records_folder),
    };
    if (use != LOG_CONTINUE)
        start_new_log(&workplace, use);
    workplace.log_fd = open(workplace.log_path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (workplace.log_fd < 0) {
        log_warning("cannot open %s: %s", workplace.log_path, strerror(errno));
        workplace.log_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    }
    workplace.log_start = log_size(&workplace);
    return workplace;
}

void workplace_close(Workplace *workplace) {
    close(workplace->log_fd);
    free(workplace->folder);
    free(workplace->log_path);
    string_list_clear(&workplace->warnings);
}

void workplace_set_time_limit(Workplace *workplace, int64_t seconds) {
    workplace->deadline = clock_monotonic() + SECONDS(seconds);
    alarm((unsigned)seconds + HANG_GRACE_SECONDS);
}

void workplace_clear_time_limit(Workplace *workplace) {
    workplace->deadline = 0;
    alarm(0);
}

void workplace_log(const Workplace *workplace, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    AUTO(free) char *now = timestamp_format(timestamp_now());
    dprintf(workplace->log_fd, "%s ferrule: %s\n", now, text);
}

int workplace_keep_copy(const Workplace *workplace, const char *path, const Buffer *contents, char **ret,
                        Error *error) {
    AUTO(free) char *folder = xasprintf("%s/removed", workplace->records_folder);
    AUTO(free) char *digest = sha256_hex(buffer_text(contents), contents->size);
    *ret = xasprintf("%s/%.200s.%.8s", folder, basename(path), digest);
    return file_make_folders(folder, 0700, error)
               ?: file_write_durably(*ret, buffer_text(contents), contents->size, 0600, error);
}

int workplace_note_left(const Workplace *workplace, Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *text = xvasprintf(format, arguments);
    va_end(arguments);
    workplace_log(workplace, "%s", text);

    AUTO(free) char *path = xasprintf("%s/" RECORD_LEFT_FILE, workplace->folder);
    AUTO(free) char *earlier = file_read_trimmed(path);
    static const char more[] = "and more, as the host's log says";
    size_t room = OUTCOME_MAX_MESSAGE_BYTES - sizeof more - 2 * strlen("; ");
    AUTO(free) char *note = text_clean_line(text, room);
    if (earlier && (strstr(earlier, note) || text_has_suffix(earlier, more)))
        return 0;
    if (earlier && strlen(earlier) + strlen(note) > room)
        string_set(&note, more);
    AUTO(free) char *notes = xasprintf("%s%s%s", earlier ?: "", earlier ? "; " : "", note);
    return file_write_durably(path, notes, strlen(notes), 0600, error);
}

static Buffer read_log_tail(const Workplace *workplace, off_t size) {
    char window[LOG_SECRET_MAX_BYTES];
    off_t end = size > 0 ? size : log_size(workplace);
    off_t start = end - workplace->log_start > LOG_SECRET_MAX_BYTES ? end - LOG_SECRET_MAX_BYTES : workplace->log_start;
    ssize_t length = end > start ? pread(workplace->log_fd, window, (size_t)(end - start), start) : 0;
    Buffer tail = {0};
    buffer_append(&tail, window, length > 0 ? (size_t)length : 0);
    return tail;
}

char *workplace_log_tail(const Workplace *workplace, off_t size) {
    AUTO(buffer_clear) Buffer tail = read_log_tail(workplace, size);
    if (tail.size > TAIL_WINDOW_BYTES)
        buffer_drop_front(&tail, tail.size - TAIL_WINDOW_BYTES);
    return mask_tail(tail.data, tail.size, TAIL_BYTES);
}

void workplace_save_log_tail(const Workplace *workplace, off_t size) {
    AUTO(buffer_clear) Buffer tail = read_log_tail(workplace, size);
    AUTO(free) char *path = xasprintf("%s/" RECORD_FAILURE_FILE, workplace->folder);
    Error error;
    if (file_make_folders(workplace->folder, 0700, &error) < 0 ||
        file_write_durably(path, tail.data, tail.size, 0600, &error) < 0)
        log_warning("%s", error.message);
}

bool workplace_stop_requested(void) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGTERM);
}

__attribute__((noreturn)) static void become_program(const char *const *argv, int input, int output) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a script must not go on to its next command with no runner */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (chdir("/") == 0)
        execvp(argv[0], (char *const *)argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

/* Waits a moment for the program to end. It is not reaped, so that its group's number cannot be reused. */
static bool has_ended(pid_t pid) {
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigtimedwait(&child_ended, NULL, &(struct timespec){.tv_nsec = 50 * 1000 * 1000});
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

static void kill_group(pid_t pid) {
    kill(-pid, SIGTERM);
    Usec give_up = clock_monotonic() + TIME_TO_STOP;
    while (!has_ended(pid) && clock_monotonic() < give_up)
        continue;
    kill(pid, SIGKILL); /* in case it has no group yet */
    kill(-pid, SIGKILL);
}

static int check_limits(const Workplace *workplace, off_t size_before, Error *error) {
    if (workplace_stop_requested())
        return error_set(error, ECANCELED, "stopped by a release or a shutdown");
    if (clock_monotonic() >= workplace->deadline)
        return error_set(error, ETIMEDOUT, "still running at the time limit");
    if (log_size(workplace) - size_before > LOG_MAX_BYTES)
        return error_set(error, EFBIG, "printed more than the limit of %d MiB", LOG_MAX_BYTES >> 20);
    return 0;
}

int workplace_run(const Workplace *workplace, const char *const *argv, const char *input, Error *error) {
    off_t size_before = log_size(workplace);
    int r = check_limits(workplace, size_before, error);
    if (r < 0)
        return r;
    AUTO(close) int input_fd = file_in_memory("input", input ?: "", strlen(input ?: ""));
    pid_t pid = input_fd < 0 ? -1 : fork();
    if (pid < 0)
        return error_set_errno(error, errno, "cannot run %s", argv[0]);
    if (pid == 0)
        become_program(argv, input_fd, workplace->log_fd);

    while (!has_ended(pid)) {
        r = check_limits(workplace, size_before, error);
        if (r < 0) {
            kill_group(pid);
            return r;
        }
    }
    int status;
    if (waitpid(pid, &status, 0) < 0)
        return error_set_errno(error, errno, "cannot wait for %s", argv[0]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int workplace_run_checked(const Workplace *workplace, const char *const *argv, const char *input, Error *error) {
    int r = workplace_run(workplace, argv, input, error);
    return r > 0 ? error_set(error, EIO, "%s exited with status %d", argv[0], r) : r;
}

bool workplace_succeeds(const Workplace *workplace, const char *const *argv, const char *input) {
    Workplace quiet = *workplace;
    AUTO(close) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    quiet.log_fd = nowhere;
    return workplace_run(&quiet, argv, input, NULL) == 0;
}

#include "lib/base/child.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define LARGEST_PIPE_BYTES (1024 * 1024)

typedef struct Stream {
    Child *child;
    sd_event_source *source;
    Buffer *collected;
    size_t passed_on;
    bool is_shown;
} Stream;

struct Child {
    pid_t pid; /* 0 once it has ended */
    sd_event_source *exit_source;
    Stream streams[2];
    sd_event_source *input_source;
    char *input;
    const char *unread_input;
    bool may_start_daemons;
    Timer deadline;
    size_t max_output_bytes;
    const int *log_fd;
    ChildResult result;
    ChildDone done;
    void *userdata;
};

/* A little at a time, so that a flood cannot keep the loop from the deadline. */
static void stream_pass_on(Stream *stream) {
    char chunk[16384];
    ssize_t size = 1;
    for (size_t total = 0; size > 0 && total < LARGEST_PIPE_BYTES; total += (size_t)size) {
        size = read(sd_event_source_get_io_fd(stream->source), chunk, sizeof chunk);
        if (size > 0 && stream->passed_on < stream->child->max_output_bytes &&
            write(*stream->child->log_fd, chunk, (size_t)size) > 0)
            stream->passed_on += (size_t)size;
    }
    if (size == 0)
        stream->source = sd_event_source_disable_unref(stream->source);
}

/* Reads what is there now. False if that is too much. */
static bool stream_drain(Stream *stream) {
    if (!stream->source)
        return true;
    if (stream->child->log_fd) {
        stream_pass_on(stream);
        return true;
    }
    size_t room = stream->child->max_output_bytes - stream->collected->size;
    int r = file_read_fd(sd_event_source_get_io_fd(stream->source), room, stream->collected);
    if (stream->is_shown)
        stream->passed_on += fwrite(buffer_text(stream->collected) + stream->passed_on, 1,
                                    stream->collected->size - stream->passed_on, stderr);
    if (r != -EAGAIN)
        stream->source = sd_event_source_disable_unref(stream->source);
    return r != -EFBIG;
}

static void stop(Child *child) {
    if (child->pid > 0)
        kill(-child->pid, SIGKILL);
    FOR_EACH_IN_ARRAY(stream, child->streams)
        stream->source = sd_event_source_disable_unref(stream->source);
    child->input_source = sd_event_source_disable_unref(child->input_source);
    timer_clear(&child->deadline);
}

static void finish(Child *child, ChildEnd end) {
    stop(child);
    ChildDone done = TAKE(child->done);
    if (!done)
        return;
    child->result.end = end;
    done(&child->result, child->userdata);
}

static int on_output(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events, void *userdata) {
    Stream *stream = userdata;
    if (!stream_drain(stream))
        finish(stream->child, CHILD_FLOODED);
    return 0;
}

static void on_deadline(void *userdata) {
    finish(userdata, CHILD_TIMED_OUT);
}

static int on_ended(UNUSED sd_event_source *source, const siginfo_t *info, void *userdata) {
    Child *child = userdata;
    /* sd-event reaps it after this call, so the group's number cannot have been reused. */
    pid_t group = TAKE(child->pid);
    if (!child->may_start_daemons)
        kill(-group, SIGKILL);
    child->result.exit_status = info->si_code == CLD_EXITED ? info->si_status : 128 + info->si_status;
    bool within_limit = stream_drain(&child->streams[0]) && stream_drain(&child->streams[1]);
    finish(child, within_limit ? CHILD_EXITED : CHILD_FLOODED);
    return 0;
}

static int on_input_wanted(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events, void *userdata) {
    Child *child = userdata;
    ssize_t size = write(fd, child->unread_input, strnlen(child->unread_input, LARGEST_PIPE_BYTES));
    child->unread_input += size > 0 ? size : 0;
    if (!*child->unread_input || (size < 0 && errno != EAGAIN))
        child->input_source = sd_event_source_disable_unref(child->input_source);
    return 0;
}

/* Returns the child's end. Ours is for `events`. */
static int open_pipe(sd_event *loop, sd_event_source **source, uint32_t events, sd_event_io_handler_t handler,
                     void *userdata) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_code(errno);
    AUTO(close) int ours = ends[events == EPOLLOUT];
    AUTO(close) int theirs = ends[events != EPOLLOUT];
    if (fcntl(ours, F_SETFL, O_NONBLOCK) < 0)
        return error_code(errno);
    int r = sd_event_add_io(loop, source, ours, events, handler, userdata);
    if (r < 0)
        return r;
    sd_event_source_set_io_fd_own(*source, true);
    TAKE_FD(ours);
    return TAKE_FD(theirs);
}

static int stream_open(Stream *stream, sd_event *loop) {
    if (!stream->child->may_start_daemons)
        return open_pipe(loop, &stream->source, EPOLLIN, on_output, stream);
    int fd = fcntl(*stream->child->log_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return fd < 0 ? error_code(errno) : fd;
}

static StringList make_environment(const StringMap *extra) {
    static const char *const for_us_alone[] = {"NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC"};
    AUTO(string_map_clear) StringMap variables = {0};
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchrnul(*entry, '=');
        AUTO(free) char *name = xstrndup(*entry, (size_t)(equals - *entry));
        string_map_set(&variables, name, *equals ? equals + 1 : NULL);
    }
    FOR_EACH_IN_ARRAY(name, for_us_alone)
        string_map_set(&variables, *name, NULL);
    if (extra)
        FOR_EACH(pair, extra)
            string_map_set(&variables, pair->key, pair->value);

    StringList environment = {0};
    FOR_EACH(pair, &variables)
        string_list_take(&environment, xasprintf("%s=%s", pair->key, pair->value));
    string_list_take(&environment, NULL);
    return environment;
}

static void become_program(const char *const *argv, char **environment, const int *standard_fds) {
    setsid();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (standard_fds) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a script must not go on with nobody to see how it ends */
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            dup2(standard_fds[fd], fd);
    }
    execvpe(argv[0], (char *const *)argv, environment);
}

/* Not posix_spawn(), which cannot tie the child's life to ours. Without `standard_fds` it is not tied. */
static int spawn(const ChildCommand *command, const int *standard_fds, pid_t *ret) {
    AUTO(string_list_clear) StringList environment = make_environment(command->environment);
    int ends[2], failure = 0;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_code(errno);
    pid_t pid = fork();
    if (pid == 0) {
        become_program(command->argv, environment.items, standard_fds);
        _exit(write(ends[1], &errno, sizeof errno) > 0);
    }
    failure = pid < 0 ? errno : 0;
    close(ends[1]);
    if (pid > 0 && TEMP_FAILURE_RETRY(read(ends[0], &failure, sizeof failure)) > 0)
        waitpid(pid, NULL, 0);
    close(ends[0]);
    *ret = failure ? 0 : pid;
    return -failure;
}

static int launch(Child *child, sd_event *loop, const ChildCommand *command) {
    child->unread_input = child->input;
    AUTO(close) int input = open_pipe(loop, &child->input_source, EPOLLOUT, on_input_wanted, child);
    if (input < 0)
        return input;
    AUTO(close) int output = stream_open(&child->streams[0], loop);
    if (output < 0)
        return output;
    AUTO(close) int errors = stream_open(&child->streams[1], loop);
    if (errors < 0)
        return errors;
    int r = spawn(command, (const int[]){input, output, errors}, &child->pid);
    if (r < 0)
        return r;
    return sd_event_add_child(loop, &child->exit_source, child->pid, WEXITED, on_ended, child);
}

int child_start(sd_event *loop, const ChildCommand *command, ChildDone done, void *userdata, Child **ret,
                Error *error) {
    AUTO(child_free) Child *child = NEW(Child);
    *child = (Child){
        .streams = {{.child = child, .collected = &child->result.output},
                    {.child = child, .collected = &child->result.errors, .is_shown = command->shows_errors}},
        .max_output_bytes = command->max_output_bytes,
        .log_fd = command->log_fd,
        .input = xstrdup(command->input ?: ""),
        .may_start_daemons = command->may_start_daemons,
        .done = done,
        .userdata = userdata,
    };
    int r = launch(child, loop, command);
    if (r < 0)
        return error_set_errno(error, r, "cannot run %s", command->argv[0]);
    timer_init(&child->deadline, loop, on_deadline, child);
    if (command->time_limit > 0)
        timer_start(&child->deadline, command->time_limit);
    *ret = TAKE(child);
    return 0;
}

void child_terminate(Child *child) {
    child->may_start_daemons = false;
    if (child->pid > 0)
        kill(-child->pid, SIGTERM);
}

bool child_is_alive(const Child *child) {
    return child && child->pid > 0;
}

static int on_orphan_ended(sd_event_source *source, UNUSED const siginfo_t *info, UNUSED void *userdata) {
    sd_event_source_set_floating(source, false);
    return 0;
}

void child_free(Child *child) {
    child_abandon(child, child && child->exit_source ? sd_event_source_get_event(child->exit_source) : NULL);
}

void child_abandon(Child *child, sd_event *loop) {
    if (!child)
        return;
    stop(child);
    sd_event_source_disable_unref(child->exit_source);
    if (child->pid > 0 && loop) /* the loop reaps it later */
        sd_event_add_child(loop, NULL, child->pid, WEXITED, on_orphan_ended, NULL);
    buffer_clear(&child->result.output);
    buffer_clear(&child->result.errors);
    free(child->input);
    free(child);
}

int child_detach(sd_event *loop, const char *const *argv, Error *error) {
    pid_t pid = 0;
    int r = spawn(&(ChildCommand){argv}, NULL, &pid);
    r = r ?: sd_event_add_child(loop, NULL, pid, WEXITED, on_orphan_ended, NULL);
    return r < 0 ? error_set_errno(error, r, "cannot run %s", argv[0]) : 0;
}

#include "lib/base/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

#define LARGEST_PIPE_BYTES (1024 * 1024)

typedef struct Stream {
    Child *child;
    sd_event_source *source;
    Buffer *collected;
    size_t passed_on;
} Stream;

struct Child {
    pid_t pid; /* 0 once it has ended */
    sd_event_source *exit_source;
    Stream streams[2];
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
    if (r != -EAGAIN)
        stream->source = sd_event_source_disable_unref(stream->source);
    return r != -EFBIG;
}

static void stop(Child *child) {
    if (child->pid > 0)
        kill(-child->pid, SIGKILL);
    FOR_EACH_IN_ARRAY(stream, child->streams)
        stream->source = sd_event_source_disable_unref(stream->source);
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
    kill(-TAKE(child->pid), SIGKILL);
    child->result.exit_status = info->si_code == CLD_EXITED ? info->si_status : 128 + info->si_status;
    bool within_limit = stream_drain(&child->streams[0]) && stream_drain(&child->streams[1]);
    finish(child, within_limit ? CHILD_EXITED : CHILD_FLOODED);
    return 0;
}

/* Returns the end that the child writes to. */
static int stream_open(Stream *stream, sd_event *loop) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_code(errno);
    AUTO(close) int ours = ends[0];
    AUTO(close) int theirs = ends[1];
    if (fcntl(ours, F_SETFL, O_NONBLOCK) < 0)
        return error_code(errno);
    int r = sd_event_add_io(loop, &stream->source, ours, EPOLLIN, on_output, stream);
    if (r < 0)
        return r;
    sd_event_source_set_io_fd_own(stream->source, true);
    TAKE_FD(ours);
    return TAKE_FD(theirs);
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

static int spawn(const ChildCommand *command, const int standard_fds[3], pid_t *ret) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        posix_spawn_file_actions_adddup2(&actions, standard_fds[fd], fd);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    AUTO(string_list_clear) StringList environment = make_environment(command->environment);
    int r = posix_spawnp(ret, command->argv[0], &actions, &attributes, (char *const *)command->argv, environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return -r;
}

static int launch(Child *child, sd_event *loop, const ChildCommand *command) {
    const char *text = command->input ?: "";
    AUTO(close) int input = file_in_memory("input", text, strlen(text));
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
                    {.child = child, .collected = &child->result.errors}},
        .max_output_bytes = command->max_output_bytes,
        .log_fd = command->log_fd,
        .done = done,
        .userdata = userdata,
    };
    int r = launch(child, loop, command);
    if (r < 0)
        return error_set_errno(error, r, "cannot run %s", command->argv[0]);
    timer_init(&child->deadline, loop, on_deadline, child);
    timer_start(&child->deadline, command->time_limit);
    *ret = TAKE(child);
    return 0;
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
    free(child);
}

/* Runs a program without blocking the loop, within limits of time and output. It gets a session of its own, and its
 * whole process group is killed when it ends: nothing waits for a pipe that a grandchild holds open. Its streams are
 * plain pipes or a file, which is what SELinux lets a confined program such as chpasswd inherit. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/list.h"
#include "lib/base/loop.h"

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct ChildCommand {
    const char *const *argv;      /* ends with NULL; argv[0] is looked up in PATH */
    const StringMap *environment; /* added to ours; may be NULL */
    const char *input;            /* standard input; may be NULL */
    Usec time_limit;              /* 0 for none */
    size_t max_output_bytes;      /* for each of the two streams; the child is killed past it */
    const int *log_fd;            /* if set, both streams go there, and what is past the limit is only dropped */
    /* What it leaves running stays. It then writes to `log_fd` itself, as a pipe would break under those. */
    bool may_start_daemons;
    bool shows_errors; /* its standard error also goes to ours, as it comes */
} ChildCommand;

typedef enum ChildEnd {
    CHILD_EXITED,
    CHILD_TIMED_OUT,
    CHILD_FLOODED,
} ChildEnd;

typedef struct ChildResult {
    ChildEnd end;
    int exit_status; /* for CHILD_EXITED; 128 plus the number, if a signal ended it */
    Buffer output;
    Buffer errors;
} ChildResult;

typedef struct Child Child;
/* Called once, and may free the child, which ends the result's life too. */
typedef void (*ChildDone)(const ChildResult *result, void *userdata);

MUST_USE int child_start(sd_event *loop, const ChildCommand *command, ChildDone done, void *userdata, Child **ret,
                         Error *error);
/* Asks its process group to end. What is left of that when the program has ended is killed. */
void child_terminate(Child *child);
/* Can stay true after the callback: a process that is stuck in the kernel outlives SIGKILL. */
bool child_is_alive(const Child *child);
/* Kills it if need be. The callback is not called afterwards. */
void child_free(Child *child);
DEFINE_AUTO(Child *, child_free)
/* The same, for a child whose own loop is about to go: `loop` reaps it instead. */
void child_abandon(Child *child, sd_event *loop);

/* Starts a program that has our streams, and may outlive us. */
MUST_USE int child_detach(sd_event *loop, const char *const *argv, Error *error);

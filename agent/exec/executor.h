/* The one way to run a program on the host. Under systemd the agent's sandbox allows next to nothing, so each program
 * gets a transient unit, which starts this program first: SELinux leaves a unit unconfined only if its program is in
 * /usr/bin or the like. Anywhere else, and in the runner, a program is a child. */
#pragma once

#include "agent/systemd/systemd.h"
#include "lib/base/child.h"

/* With `loop` alone, it runs children. */
typedef struct Executor {
    sd_event *loop;
    Systemd *systemd; /* borrowed */
    char *self;       /* this program's path when it started, which an upgrade may have replaced since */
} Executor;

/* Chooses for the agent, once. */
Executor executor_choose(sd_event *loop, Systemd *systemd);
void executor_clear(Executor *executor);

typedef struct Execution Execution;
/* Called once, from the loop. It may free the execution. `failure` says why there is no result. */
typedef void (*ExecutionDone)(const ChildResult *result, const char *failure, void *userdata);

/* Runs a program to its end. `name` is part of its unit's. */
Execution *executor_run(const Executor *executor, const char *name, const ChildCommand *command, ExecutionDone done,
                        void *userdata);

/* These two only set something off, and call `done` only if that fails. The first starts `ferrule-agent OPTION
 * ARGUMENT`, which outlives us, as does what it leaves running. */
Execution *executor_start_self(const Executor *executor, const char *name, const char *description, const char *option,
                               const char *argument, ExecutionDone done, void *userdata);
Execution *executor_reboot(const Executor *executor, ExecutionDone done, void *userdata);

/* Can stay true after the callback: a process that is stuck in the kernel outlives SIGKILL. */
bool execution_is_alive(const Execution *execution);
/* Kills what executor_run() has started, if need be. The callback is not called afterwards. */
void execution_free(Execution *execution);

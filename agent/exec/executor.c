#include "agent/exec/executor.h"

#include "agent/exec/unit.h"
#include "lib/base/file.h"

#define REBOOT_TIME_LIMIT MINUTES(2)
#define MAX_REBOOT_OUTPUT_BYTES (64 * 1024)

struct Execution {
    Child *child;
    UnitRun *unit;
    SystemdCall *call;
    Error refusal;
    Timer refusal_timer;
    ExecutionDone done;
    void *userdata;
};

Executor executor_choose(sd_event *loop, Systemd *systemd) {
    bool may_start_units = systemd_is_present() && geteuid() == 0;
    return (Executor){loop, may_start_units ? systemd : NULL, realpath("/proc/self/exe", NULL) ?: xstrdup("")};
}

void executor_clear(Executor *executor) {
    free(TAKE(executor->self));
}

static void report_refusal(void *userdata) {
    const Execution *execution = userdata;
    execution->done(NULL, execution->refusal.message, execution->userdata);
}

static Execution *execution_new(const Executor *executor, ExecutionDone done, void *userdata) {
    Execution *execution = NEW(Execution);
    *execution = (Execution){.done = done, .userdata = userdata};
    timer_init(&execution->refusal_timer, executor->loop, report_refusal, execution);
    return execution;
}

static Execution *after_start(Execution *execution, int result) {
    if (result < 0)
        timer_start(&execution->refusal_timer, 0);
    return execution;
}

static void on_child_done(const ChildResult *result, void *userdata) {
    const Execution *execution = userdata;
    execution->done(result, NULL, execution->userdata);
}

Execution *executor_run(const Executor *executor, const char *name, const ChildCommand *command, ExecutionDone done,
                        void *userdata) {
    Execution *execution = execution_new(executor, done, userdata);
    Error *error = &execution->refusal;
    int r = executor->systemd
                ? unit_run_start(executor->loop, executor->systemd, executor->self, name, command, done, userdata,
                                 &execution->unit, error)
                : child_start(executor->loop, command, on_child_done, execution, &execution->child, error);
    return after_start(execution, r);
}

static void on_queued(int result, const char *message, void *userdata) {
    Execution *execution = userdata;
    execution->call = NULL;
    if (result < 0)
        execution->done(NULL, message, execution->userdata);
}

Execution *executor_start_self(const Executor *executor, const char *name, const char *description, const char *option,
                               const char *argument, ExecutionDone done, void *userdata) {
    Execution *execution = execution_new(executor, done, userdata);
    const TransientUnit unit = {name, description, ARGV(executor->self, option, argument), .keep_processes = true};
    if (!executor->systemd)
        return after_start(execution, child_detach(executor->loop, unit.argv, &execution->refusal));
    execution->call = systemd_start_unit(executor->systemd, &unit, on_queued, execution);
    return execution;
}

static void on_reboot_command_done(const ChildResult *result, void *userdata) {
    const Execution *execution = userdata;
    if (result->end != CHILD_EXITED || result->exit_status != 0)
        execution->done(NULL, "the reboot command failed", execution->userdata);
}

Execution *executor_reboot(const Executor *executor, ExecutionDone done, void *userdata) {
    Execution *execution = execution_new(executor, done, userdata);
    const ChildCommand command = {ARGV("reboot"), .time_limit = REBOOT_TIME_LIMIT,
                                  .max_output_bytes = MAX_REBOOT_OUTPUT_BYTES};
    if (!executor->systemd)
        return after_start(execution, child_start(executor->loop, &command, on_reboot_command_done, execution,
                                                  &execution->child, &execution->refusal));
    execution->call = systemd_reboot(executor->systemd, on_queued, execution);
    return execution;
}

bool execution_is_alive(const Execution *execution) {
    return execution && child_is_alive(execution->child); /* a unit's second copy is refused by systemd */
}

void execution_free(Execution *execution) {
    if (!execution)
        return;
    child_free(execution->child);
    unit_run_free(execution->unit);
    systemd_call_cancel(execution->call);
    timer_clear(&execution->refusal_timer);
    free(execution);
}

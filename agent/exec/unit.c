#include "agent/exec/unit.h"

#include "agent/exec/relay.h"
#include "agent/systemd/bus.h"
#include "lib/base/text.h"

#define STOP_TIME_LIMIT SECONDS(2)

struct UnitRun {
    Systemd *systemd;
    char *name;
    char *job; /* the start's object path */
    bool running;
    SystemdCall *call;
    sd_bus_slot *job_match;
    Timer deadline;
    UnitRunDone done;
    void *userdata;
};

static void stop(UnitRun *run) {
    systemd_call_cancel(TAKE(run->call));
    run->job_match = sd_bus_slot_unref(run->job_match);
    timer_clear(&run->deadline);
    if (TAKE(run->running))
        systemd_stop_unit(run->systemd, run->name);
}

static void on_deadline(void *userdata) {
    UnitRun *run = userdata;
    stop(run);
    run->done(&(ChildResult){CHILD_TIMED_OUT}, NULL, run->userdata);
}

/* The start of a oneshot service ends when its program has. */
static int on_job_removed(sd_bus_message *signal, void *userdata, UNUSED sd_bus_error *unused) {
    UnitRun *run = userdata;
    const char *job = NULL;
    if (sd_bus_message_read(signal, "uo", NULL, &job) < 0 || !streq(job, run->job) || !TAKE(run->running))
        return 0;
    stop(run);
    ChildResult result = {0};
    Error error;
    int r = relay_take_result(run->name, &result, &error);
    run->done(r < 0 ? NULL : &result, r < 0 ? error.message : NULL, run->userdata);
    buffer_clear(&result.output);
    buffer_clear(&result.errors);
    return 0;
}

static void on_started(SystemdCall *call, sd_bus_message *reply, int result, const char *failure) {
    UnitRun *run = call->userdata;
    run->call = NULL;
    const char *job = NULL;
    if (reply && sd_bus_message_read(reply, "o", &job) >= 0) {
        run->job = xstrdup(job);
        return;
    }
    run->running = false;
    stop(run);
    run->done(NULL, result == -EEXIST ? "an earlier run has not ended" : failure ?: "systemd gave no job", run->userdata);
}

/* Without a callback for it, sd-bus closes the connection when a match cannot be added. */
static int on_match_added(UNUSED sd_bus_message *reply, UNUSED void *userdata, UNUSED sd_bus_error *unused) {
    return 0;
}

int unit_run_start(sd_event *loop, Systemd *systemd, const char *self, const char *name, const ChildCommand *command,
                   UnitRunDone done, void *userdata, UnitRun **ret, Error *error) {
    int r = relay_put_command(name, command, error);
    if (r < 0)
        return r;
    UnitRun *run = *ret = NEW(UnitRun);
    *run = (UnitRun){systemd, xstrdup(name), .running = true, .done = done, .userdata = userdata};
    /* The relay keeps the time limit. This one is for a relay that hangs, and systemd's for when we are gone. */
    timer_init(&run->deadline, loop, on_deadline, run);
    timer_start(&run->deadline, command->time_limit + STOP_TIME_LIMIT);

    const TransientUnit unit = {name, command->argv[0], ARGV(self, RELAY_OPTION, name)};
    SystemdCall *call = run->call = bus_call_begin_transient_unit(systemd, &unit);
    bus_call_append(call, "(sv)", "Type", "s", "oneshot");
    bus_call_append(call, "(sv)", "TimeoutStartUSec", "t", command->time_limit + 2 * STOP_TIME_LIMIT);
    bus_call_append(call, "(sv)", "TimeoutStopUSec", "t", STOP_TIME_LIMIT);
    bus_call_end_transient_unit(call);
    if (call->result >= 0)
        call->result = sd_bus_match_signal_async(sd_bus_message_get_bus(call->request), &run->job_match, SYSTEMD_NAME,
                                                 MANAGER_PATH, MANAGER_INTERFACE, "JobRemoved", on_job_removed,
                                                 on_match_added, run);
    bus_call_send(call, on_started, run);
    return 0;
}

void unit_run_free(UnitRun *run) {
    if (!run)
        return;
    stop(run);
    relay_remove_files(run->name);
    free(run->name);
    free(run->job);
    free(run);
}

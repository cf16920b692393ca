#include "agent/systemd/service.h"

#include <fcntl.h>
#include <signal.h>

#include "agent/systemd/bus.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

#define STOP_TIME_LIMIT SECONDS(2)

struct Service {
    Systemd *systemd;
    char *name;
    char *job; /* the start's object path */
    bool referenced;
    bool running;
    SystemdCall *call;
    sd_bus_slot *job_match;
    sd_event_source *streams[2];
    Timer deadline;
    size_t max_output_bytes;
    ChildResult result;
    ServiceDone done;
    void *userdata;
};

static void stop(Service *service) {
    systemd_call_cancel(TAKE(service->call));
    service->job_match = sd_bus_slot_unref(service->job_match);
    FOR_EACH_IN_ARRAY(stream, service->streams)
        *stream = sd_event_source_disable_unref(*stream);
    timer_clear(&service->deadline);
    if (TAKE(service->running)) {
        SystemdCall *call = bus_call_new(service->systemd, MANAGER_PATH, MANAGER_INTERFACE, "StopUnit");
        bus_call_append(call, "ss", service->name, "replace");
        bus_call_send(call, NULL, NULL);
    }
    if (TAKE(service->referenced)) {
        SystemdCall *call = bus_call_new(service->systemd, MANAGER_PATH, MANAGER_INTERFACE, "UnrefUnit");
        bus_call_append(call, "s", service->name);
        bus_call_send(call, NULL, NULL);
    }
}

static void finish(Service *service, ChildEnd end, const char *failure) {
    stop(service);
    service->result.end = end;
    service->done(failure ? NULL : &service->result, failure, service->userdata);
}

/* Reads what is there now. False if that is too much. */
static bool drain(Service *service) {
    Buffer *const collected[] = {&service->result.output, &service->result.errors};
    for (size_t i = 0; i < ARRAY_SIZE(collected); i++) {
        if (!service->streams[i])
            continue;
        int fd = sd_event_source_get_io_fd(service->streams[i]);
        int r = file_read_fd(fd, service->max_output_bytes - collected[i]->size, collected[i]);
        if (r == -EFBIG)
            return false;
        if (r != -EAGAIN)
            service->streams[i] = sd_event_source_disable_unref(service->streams[i]);
    }
    return true;
}

static int on_output(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events, void *userdata) {
    if (!drain(userdata))
        finish(userdata, CHILD_FLOODED, NULL);
    return 0;
}

static void on_deadline(void *userdata) {
    finish(userdata, CHILD_TIMED_OUT, NULL);
}

/* From a reply to GetAll. `code` is si_code's, or 0 if the program never ran. */
static void read_exit(sd_bus_message *reply, int32_t *code, int32_t *status) {
    int r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "{sv}");
    while (r > 0 && sd_bus_message_enter_container(reply, SD_BUS_TYPE_DICT_ENTRY, "sv") > 0) {
        const char *name = NULL;
        sd_bus_message_read(reply, "s", &name);
        int32_t *wanted = streq(name, "ExecMainCode") ? code : streq(name, "ExecMainStatus") ? status : NULL;
        r = wanted ? sd_bus_message_read(reply, "v", "i", wanted) : sd_bus_message_skip(reply, "v");
        sd_bus_message_exit_container(reply);
    }
}

static void on_properties(SystemdCall *call, sd_bus_message *reply, UNUSED int result, const char *failure) {
    Service *service = call->userdata;
    service->call = NULL;
    int32_t code = 0, status = 0;
    if (reply)
        read_exit(reply, &code, &status);
    service->result.exit_status = code == CLD_EXITED ? status : 128 + status;
    if (!failure && code == 0)
        failure = "systemd did not start its unit";
    finish(service, drain(service) ? CHILD_EXITED : CHILD_FLOODED, failure);
}

/* The start of a oneshot service ends when its program has. */
static int on_job_removed(sd_bus_message *signal, void *userdata, UNUSED sd_bus_error *unused) {
    Service *service = userdata;
    const char *job = NULL;
    if (sd_bus_message_read(signal, "uo", NULL, &job) < 0 || !streq(job, service->job) || !TAKE(service->running))
        return 0;
    AUTO(free) char *path = NULL;
    sd_bus_path_encode(MANAGER_PATH "/unit", service->name, &path);
    service->call = bus_call_new(service->systemd, must_allocate(path), PROPERTIES_INTERFACE, "GetAll");
    bus_call_append(service->call, "s", SYSTEMD_NAME ".Service");
    bus_call_send(service->call, on_properties, service);
    return 0;
}

static void on_started(SystemdCall *call, sd_bus_message *reply, int result, const char *failure) {
    Service *service = call->userdata;
    service->call = NULL;
    const char *job = NULL;
    if (reply && sd_bus_message_read(reply, "o", &job) >= 0) {
        service->job = xstrdup(job);
        return;
    }
    service->running = service->referenced = false;
    finish(service, CHILD_EXITED, result == -EEXIST ? "an earlier run has not ended" : failure ?: "systemd gave no job");
}

/* The message gets its own copy of the end that the program writes to. */
static void append_stream(Service *service, sd_event *loop, size_t index, const char *property) {
    SystemdCall *call = service->call;
    int ends[2];
    if (call->result >= 0 && pipe2(ends, O_CLOEXEC) < 0)
        call->result = error_code(errno);
    if (call->result < 0)
        return;
    AUTO(close) int ours = ends[0];
    AUTO(close) int theirs = ends[1];
    call->result = fcntl(ours, F_SETFL, O_NONBLOCK) < 0
                       ? error_code(errno)
                       : sd_event_add_io(loop, &service->streams[index], ours, EPOLLIN, on_output, service);
    if (call->result < 0)
        return;
    sd_event_source_set_io_fd_own(service->streams[index], true);
    TAKE_FD(ours);
    bus_call_append(call, "(sv)", property, "h", theirs);
}

static void append_properties(Service *service, sd_event *loop, const ChildCommand *command) {
    SystemdCall *call = service->call;
    const char *text = command->input ?: "";
    AUTO(close) int input = file_in_memory("input", text, strlen(text));
    bus_call_append(call, "(sv)", "Type", "s", "oneshot");
    bus_call_append(call, "(sv)", "AddRef", "b", true); /* so that its exit status is still there to read */
    /* Hooks end with these in the normal course of things, which should not fill the journal with failures. */
    bus_call_append(call, "(sv)", "SuccessExitStatus", "(aiai)", 2, 75, 77, 0);
    /* Our own deadline comes first. This one is for when we are gone. */
    bus_call_append(call, "(sv)", "TimeoutStartUSec", "t", command->time_limit + STOP_TIME_LIMIT);
    bus_call_append(call, "(sv)", "TimeoutStopUSec", "t", STOP_TIME_LIMIT);
    bus_call_append(call, "(sv)", "IgnoreSIGPIPE", "b", false);
    bus_call_append(call, "(sv)", "StandardInputFileDescriptor", "h", input);
    append_stream(service, loop, 0, "StandardOutputFileDescriptor");
    append_stream(service, loop, 1, "StandardErrorFileDescriptor");
}

/* Without a callback for it, sd-bus closes the connection when a match cannot be added. */
static int on_match_added(UNUSED sd_bus_message *reply, UNUSED void *userdata, UNUSED sd_bus_error *unused) {
    return 0;
}

Service *service_start(sd_event *loop, Systemd *systemd, const char *unit_name, const ChildCommand *command,
                       ServiceDone done, void *userdata) {
    Service *service = NEW(Service);
    *service = (Service){systemd,
                         xstrdup(unit_name),
                         .running = true,
                         .referenced = true,
                         .max_output_bytes = command->max_output_bytes,
                         .done = done,
                         .userdata = userdata};
    timer_init(&service->deadline, loop, on_deadline, service);
    timer_start(&service->deadline, command->time_limit);

    TransientUnit unit = {unit_name, command->argv[0], command->argv, command->environment};
    SystemdCall *call = service->call = bus_call_begin_transient_unit(systemd, &unit);
    append_properties(service, loop, command);
    bus_call_end_transient_unit(call);
    if (call->result >= 0)
        call->result = sd_bus_match_signal_async(sd_bus_message_get_bus(call->request), &service->job_match,
                                                 SYSTEMD_NAME, MANAGER_PATH, MANAGER_INTERFACE, "JobRemoved",
                                                 on_job_removed, on_match_added, service);
    bus_call_send(call, on_started, service);
    return service;
}

void service_free(Service *service) {
    if (!service)
        return;
    stop(service);
    buffer_clear(&service->result.output);
    buffer_clear(&service->result.errors);
    free(service->name);
    free(service->job);
    free(service);
}

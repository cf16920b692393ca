#include "agent/systemd/bus.h"

#include <systemd/sd-daemon.h>

#include "lib/base/text.h"

#define CALL_TIME_LIMIT SECONDS(25)

struct Systemd {
    sd_event *loop;
    sd_bus *bus;
    LIST_OF(SystemdCall *) calls;
};

Systemd *systemd_new(sd_event *loop) {
    Systemd *systemd = NEW(Systemd);
    systemd->loop = sd_event_ref(loop);
    return systemd;
}

void systemd_free(Systemd *systemd) {
    if (!systemd)
        return;
    while (systemd->calls.count > 0)
        systemd_call_cancel(systemd->calls.items[0]);
    free(systemd->calls.items);
    sd_bus_close_unref(systemd->bus);
    sd_event_unref(systemd->loop);
    free(systemd);
}

bool systemd_is_present(void) {
    return sd_booted() > 0;
}

static int connect_if_needed(Systemd *systemd) {
    if (systemd->bus && sd_bus_is_open(systemd->bus) > 0)
        return 0;
    systemd->bus = sd_bus_unref(systemd->bus);
    if (!systemd_is_present())
        return -ENOSYS;
    int r = sd_bus_open_system(&systemd->bus);
    if (r >= 0)
        r = sd_bus_attach_event(systemd->bus, systemd->loop, SD_EVENT_PRIORITY_NORMAL);
    if (r < 0)
        systemd->bus = sd_bus_close_unref(systemd->bus);
    return r == -ENOENT ? -ECONNREFUSED : r; /* "No such file" would not suggest that the bus is down */
}

static void forget(SystemdCall *call) {
    Systemd *systemd = call->systemd;
    for (size_t i = 0; i < systemd->calls.count; i++)
        if (systemd->calls.items[i] == call)
            LIST_DELETE(&systemd->calls, i);
    sd_bus_message_unref(call->request);
    sd_bus_slot_unref(call->slot);
    timer_clear(&call->deadline);
}

void systemd_call_cancel(SystemdCall *call) {
    if (call)
        forget(call);
    free(call);
}

/* The callback may free the Systemd. */
static void end(SystemdCall *call, sd_bus_message *reply, int result, const char *failure) {
    forget(call);
    if (call->finish)
        call->finish(call, reply, result, failure);
    free(call);
}

static void on_deadline(void *userdata) {
    SystemdCall *call = userdata;
    Error error;
    int r = call->result == -ENOSYS ? error_set(&error, ENOSYS, "this host does not run systemd")
                                    : error_set_errno(&error, call->result < 0 ? call->result : -ETIMEDOUT,
                                                      "cannot reach systemd on D-Bus");
    end(call, NULL, r, error.message);
}

static int on_reply(sd_bus_message *reply, void *userdata, UNUSED sd_bus_error *unused) {
    const sd_bus_error *failure = sd_bus_message_get_error(reply);
    if (!failure) {
        end(userdata, reply, 0, NULL);
        return 1;
    }
    int r = sd_bus_error_has_name(failure, SYSTEMD_NAME ".UnitExists") ? -EEXIST : -sd_bus_error_get_errno(failure);
    end(userdata, NULL, r, failure->message ?: failure->name);
    return 1;
}

SystemdCall *bus_call_new(Systemd *systemd, const char *path, const char *interface, const char *method) {
    SystemdCall *call = NEW(SystemdCall);
    *LIST_APPEND(&systemd->calls) = call;
    call->systemd = systemd;
    timer_init(&call->deadline, systemd->loop, on_deadline, call);
    call->result = connect_if_needed(systemd);
    if (call->result >= 0)
        call->result =
            sd_bus_message_new_method_call(systemd->bus, &call->request, SYSTEMD_NAME, path, interface, method);
    return call;
}

void bus_call_append(SystemdCall *call, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    if (call->result >= 0)
        call->result = sd_bus_message_appendv(call->request, types, arguments);
    va_end(arguments);
}

void bus_call_open(SystemdCall *call, char type, const char *contents) {
    if (call->result >= 0)
        call->result = sd_bus_message_open_container(call->request, type, contents);
}

void bus_call_close(SystemdCall *call, unsigned containers) {
    for (; containers > 0 && call->result >= 0; containers--)
        call->result = sd_bus_message_close_container(call->request);
}

SystemdCall *bus_call_send(SystemdCall *call, CallFinish finish, void *userdata) {
    call->finish = finish;
    call->userdata = userdata;
    if (call->result >= 0)
        call->result = sd_bus_call_async(NULL, &call->slot, call->request, on_reply, call, 0);
    /* sd-bus's own limit does not run until the bus has greeted us. */
    timer_start(&call->deadline, call->result < 0 ? 0 : CALL_TIME_LIMIT);
    return call;
}

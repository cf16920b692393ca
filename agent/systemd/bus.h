/* Inside agent/systemd: one method call to the service manager. */
#pragma once

#include <systemd/sd-bus.h>

#include "agent/systemd/systemd.h"

#define SYSTEMD_NAME "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define MANAGER_INTERFACE SYSTEMD_NAME ".Manager"
#define PROPERTIES_INTERFACE "org.freedesktop.DBus.Properties"

DEFINE_AUTO(sd_bus_message *, sd_bus_message_unref)

/* Exactly one of `reply` and `failure` is set. */
typedef void (*CallFinish)(SystemdCall *call, sd_bus_message *reply, int result, const char *failure);

struct SystemdCall {
    Systemd *systemd;
    sd_bus_message *request; /* NULL if there is no bus */
    int result;              /* of making the request */
    sd_bus_slot *slot;
    Timer deadline;
    CallFinish finish; /* may be NULL */
    union {
        SystemdDone plain;
        SystemdUnitsDone units;
        SystemdStateDone state;
    } done;
    void *userdata;
};

/* Start a call, add its arguments, and send it. A step that fails shows in the callback. */
SystemdCall *bus_call_new(Systemd *systemd, const char *path, const char *interface, const char *method);
void bus_call_append(SystemdCall *call, const char *types, ...);
void bus_call_open(SystemdCall *call, char type, const char *contents);
void bus_call_close(SystemdCall *call, unsigned containers);
SystemdCall *bus_call_send(SystemdCall *call, CallFinish finish, void *userdata);

/* StartTransientUnit, with its list of properties left open for more; then end it, and send it. */
SystemdCall *bus_call_begin_transient_unit(Systemd *systemd, const TransientUnit *unit);
void bus_call_end_transient_unit(SystemdCall *call);

#include "agent/systemd/bus.h"
#include "lib/base/text.h"

#define UNREADABLE_REPLY "systemd's reply cannot be read"

static void finish_plain(SystemdCall *call, UNUSED sd_bus_message *reply, int result, const char *failure) {
    call->done.plain(result, failure, call->userdata);
}

static SystemdCall *send_plain(SystemdCall *call, SystemdDone done, void *userdata) {
    call->done.plain = done;
    return bus_call_send(call, finish_plain, userdata);
}

static void open_property(SystemdCall *call, const char *name, const char *type) {
    bus_call_open(call, SD_BUS_TYPE_STRUCT, "sv");
    bus_call_append(call, "s", name);
    bus_call_open(call, SD_BUS_TYPE_VARIANT, type);
}

/* To systemd, "$$" is a dollar sign that starts no variable. */
static char *double_dollars(const char *text) {
    char *doubled = xcalloc(2 * strlen(text) + 1, 1);
    for (char *end = doubled; *text; text++) {
        if (*text == '$')
            *end++ = '$';
        *end++ = *text;
    }
    return doubled;
}

/* Not ExecStartEx with no-env-expand: systemd 252 cannot read that back at a reload, which kubeadm asks for. */
static void append_command(SystemdCall *call, const char *const *argv) {
    open_property(call, "ExecStart", "a(sasb)");
    bus_call_open(call, SD_BUS_TYPE_ARRAY, "(sasb)");
    bus_call_open(call, SD_BUS_TYPE_STRUCT, "sasb");
    bus_call_append(call, "s", argv[0]);
    bus_call_open(call, SD_BUS_TYPE_ARRAY, "s");
    for (const char *const *word = argv; *word; word++) {
        AUTO(free) char *literal = double_dollars(*word);
        bus_call_append(call, "s", literal);
    }
    bus_call_close(call, 1);
    bus_call_append(call, "b", false); /* a failure is not ignored */
    bus_call_close(call, 4);
}

SystemdCall *bus_call_begin_transient_unit(Systemd *systemd, const TransientUnit *unit) {
    SystemdCall *call = bus_call_new(systemd, MANAGER_PATH, MANAGER_INTERFACE, "StartTransientUnit");
    bus_call_append(call, "ss", unit->name, "fail");
    bus_call_open(call, SD_BUS_TYPE_ARRAY, "(sv)");
    bus_call_append(call, "(sv)", "Description", "s", unit->description ?: unit->name);
    bus_call_append(call, "(sv)", "CollectMode", "s", "inactive-or-failed");
    if (unit->keep_processes)
        bus_call_append(call, "(sv)", "KillMode", "s", "process");
    append_command(call, unit->argv);
    return call;
}

void bus_call_end_transient_unit(SystemdCall *call) {
    bus_call_close(call, 1);
    bus_call_append(call, "a(sa(sv))", 0);
}

SystemdCall *systemd_start_unit(Systemd *systemd, const TransientUnit *unit, SystemdDone done, void *userdata) {
    SystemdCall *call = bus_call_begin_transient_unit(systemd, unit);
    bus_call_end_transient_unit(call);
    return send_plain(call, done, userdata);
}

void systemd_stop_unit(Systemd *systemd, const char *name) {
    SystemdCall *call = bus_call_new(systemd, MANAGER_PATH, MANAGER_INTERFACE, "StopUnit");
    bus_call_append(call, "ss", name, "replace");
    bus_call_send(call, NULL, NULL);
}

SystemdCall *systemd_reboot(Systemd *systemd, SystemdDone done, void *userdata) {
    SystemdCall *call = bus_call_new(systemd, MANAGER_PATH, MANAGER_INTERFACE, "StartUnit");
    bus_call_append(call, "ss", "reboot.target", "replace-irreversibly");
    return send_plain(call, done, userdata);
}

/* The strings stay the reply's. */
static int read_units(sd_bus_message *reply, UnitStateList *units) {
    int r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(ssssssouso)");
    while (r > 0) {
        UnitState unit = {0};
        uint32_t job = 0;
        r = sd_bus_message_read(reply, "(ssssssouso)", &unit.name, NULL, &unit.load_state, &unit.active_state, NULL,
                                NULL, NULL, &job, NULL, NULL);
        unit.has_job = job != 0;
        if (r > 0)
            *LIST_APPEND(units) = unit;
    }
    return r;
}

static void finish_units(SystemdCall *call, sd_bus_message *reply, int result, const char *failure) {
    UnitStateList units = {0};
    if (reply && read_units(reply, &units) < 0)
        call->done.units(-EBADMSG, UNREADABLE_REPLY, &(UnitStateList){0}, call->userdata);
    else
        call->done.units(result, failure, &units, call->userdata);
    free(units.items);
}

SystemdCall *systemd_get_units(Systemd *systemd, const StringList *names, SystemdUnitsDone done, void *userdata) {
    SystemdCall *call = bus_call_new(systemd, MANAGER_PATH, MANAGER_INTERFACE, "ListUnitsByNames");
    bus_call_open(call, SD_BUS_TYPE_ARRAY, "s");
    FOR_EACH(name, names)
        bus_call_append(call, "s", *name);
    bus_call_close(call, 1);
    call->done.units = done;
    return bus_call_send(call, finish_units, userdata);
}

static void finish_state(SystemdCall *call, sd_bus_message *reply, int result, const char *failure) {
    const char *state = NULL;
    if (reply && sd_bus_message_read(reply, "v", "s", &state) < 0)
        call->done.state(-EBADMSG, UNREADABLE_REPLY, NULL, call->userdata);
    else
        call->done.state(result, failure, state, call->userdata);
}

SystemdCall *systemd_get_system_state(Systemd *systemd, SystemdStateDone done, void *userdata) {
    SystemdCall *call = bus_call_new(systemd, MANAGER_PATH, PROPERTIES_INTERFACE, "Get");
    bus_call_append(call, "ss", MANAGER_INTERFACE, "SystemState");
    call->done.state = done;
    return bus_call_send(call, finish_state, userdata);
}

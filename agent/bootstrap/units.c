#include "agent/bootstrap/units.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <systemd/sd-login.h>

#include "agent/inventory/sysfs.h"
#include "agent/inventory/value.h"
#include "agent/systemd/bus.h"
#include "lib/base/stored.h"
#include "lib/base/text.h"
#include "lib/base/tree.h"

#define UNIT_FOLDER "/etc/systemd/system"
/* It has a file for each link that a package's installation has made. */
#define DEBIAN_LINK_FOLDER "/var/lib/systemd/deb-systemd-helper-enabled"
#define INSTALLED_SERVICES_VERSION 1
#define EXIT_NOT_LOADED 5

DEFINE_AUTO(sd_bus *, sd_bus_flush_close_unref)

/* Left as the data made them: a host that lost one might not be reached again, or could not be reset. */
static const char *const lifelines[] = {
    "systemd-*", "dbus*",   "ferrule-*",   "NetworkManager*", "networking.*", "netplan*",    "ifup*",
    "ssh*",      "chrony*", "ntp*",        "lvm2*",           "multipathd*",  "*iscsi*",     "*.mount",
    "*.swap",    "snapd.*", "containerd*", "crio*",           "docker*",      "cri-docker*",
};

typedef struct InstalledServices {
    StringList units;
} InstalledServices;
static DEFINE_SCHEMA(installed_services_schema, InstalledServices, FIELD(InstalledServices, units, "units"));

static bool is_lifeline(const char *unit) {
    FOR_EACH_IN_ARRAY(pattern, lifelines)
        if (fnmatch(*pattern, unit, 0) == 0)
            return true;
    return false;
}

static bool has_changed_between(const char *path, const Snapshot *snapshot) {
    struct stat status;
    return lstat(path, &status) == 0 && status.st_ctime >= snapshot->start_time &&
           status.st_ctime <= snapshot->end_time;
}

static int note_link(const TreeEntry *entry, void *links, UNUSED Error *error) {
    AUTO(free) char *target = S_ISLNK(entry->status.stx_mode) ? sysfs_link(entry->folder, entry->name) : NULL;
    if (target && !is_lifeline(entry->name))
        string_map_set(links, entry->path, target);
    return 0;
}

/* By name, with their objects' paths. */
static int list_active_units(sd_bus **bus, StringMap *units, Error *error) {
    if (!systemd_is_present())
        return 0;
    AUTO(sd_bus_message_unref) sd_bus_message *reply = NULL;
    int r = sd_bus_open_system(bus);
    if (r >= 0)
        r = sd_bus_call_method(*bus, SYSTEMD_NAME, MANAGER_PATH, MANAGER_INTERFACE, "ListUnitsByPatterns", NULL, &reply,
                               "asas", 3, "active", "activating", "reloading", 4, "*.service", "*.socket", "*.timer",
                               "*.path");
    if (r >= 0)
        r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(ssssssouso)");
    while (r > 0) {
        const char *name, *object;
        r = sd_bus_message_read(reply, "(ssssssouso)", &name, NULL, NULL, NULL, NULL, NULL, &object, NULL, NULL, NULL);
        if (r > 0 && !is_lifeline(name))
            string_map_set(units, name, object);
    }
    return r < 0 ? error_set_errno(error, r, "cannot list systemd's units") : 0;
}

int units_note_start(Snapshot *snapshot, Error *error) {
    AUTO(free) char *own_unit = NULL;
    if (sd_pid_get_unit(0, &own_unit) >= 0 && text_after_prefix(own_unit, "ferrule-bootstrap-"))
        snapshot->runner_unit = TAKE(own_unit);

    AUTO(sd_bus_flush_close_unref) sd_bus *bus = NULL;
    AUTO(string_map_clear) StringMap active = {0};
    int r = list_active_units(&bus, &active, error);
    FOR_EACH(unit, &active)
        string_list_add(&snapshot->active_units, unit->key);
    return r ?: tree_walk(UNIT_FOLDER, note_link, &snapshot->unit_links, error);
}

static char *read_unit_property(sd_bus *bus, const char *object, const char *name) {
    char *value = NULL;
    sd_bus_get_property_string(bus, SYSTEMD_NAME, object, SYSTEMD_NAME ".Unit", name, NULL, &value);
    return value;
}

/* Others start meanwhile by themselves: on a timer, for a login, or because they are enabled. */
static bool was_started_by_data(sd_bus *bus, const StringPair *unit, const Snapshot *snapshot) {
    FOR_EACH(link, &snapshot->added_unit_links)
        if (streq(basename(link->key), unit->key))
            return true;
    uint64_t started = 0;
    sd_bus_get_property_trivial(bus, SYSTEMD_NAME, unit->value, SYSTEMD_NAME ".Unit", "InactiveExitTimestamp", NULL,
                                SD_BUS_TYPE_UINT64, &started);
    AUTO(free) char *state = read_unit_property(bus, unit->value, "UnitFileState");
    AUTO(free) char *file = read_unit_property(bus, unit->value, "FragmentPath");
    return started < SECONDS(snapshot->end_time + 1) &&
           (word_is_among(state, "disabled transient") || (file && has_changed_between(file, snapshot)));
}

static char *installed_services_path(const Run *run) {
    return xasprintf("%s/installed-services", run->records_folder);
}

static StringList load_installed_services(const Run *run) {
    AUTO(free) char *path = installed_services_path(run);
    InstalledServices installed = {0};
    Error error;
    int r = stored_read(path, INSTALLED_SERVICES_VERSION, &installed_services_schema, &installed, &error);
    if (r < 0 && r != -ENOENT)
        run_log(run, "%s", error.message);
    return installed.units;
}

static int note_installed_services(const Run *run, const Snapshot *snapshot, Error *error) {
    AUTO(string_list_clear) StringList units = load_installed_services(run);
    size_t known = units.count;
    FOR_EACH(link, &snapshot->added_unit_links) {
        AUTO(free) char *mark = xasprintf(DEBIAN_LINK_FOLDER "%s", link->key + strlen(UNIT_FOLDER));
        if (has_changed_between(mark, snapshot) && !string_list_contains(&units, basename(link->value)))
            string_list_add(&units, basename(link->value));
    }
    AUTO(free) char *path = installed_services_path(run);
    return units.count == known ? 0
                                : stored_write(path, INSTALLED_SERVICES_VERSION, &installed_services_schema,
                                               &(InstalledServices){units}, error);
}

int units_note_end(const Run *run, Snapshot *snapshot, Error *error) {
    AUTO(string_map_clear) StringMap links = {0}, active = {0};
    AUTO(sd_bus_flush_close_unref) sd_bus *bus = NULL;
    int r = tree_walk(UNIT_FOLDER, note_link, &links, error) ?: list_active_units(&bus, &active, error);
    FOR_EACH(link, &links) {
        struct stat status;
        if (!string_map_get(&snapshot->unit_links, link->key) && lstat(link->key, &status) == 0 &&
            status.st_mtime <= snapshot->end_time)
            string_map_set(&snapshot->added_unit_links, link->key, link->value);
    }
    FOR_EACH(unit, &active)
        if (!string_list_contains(&snapshot->active_units, unit->key) && was_started_by_data(bus, unit, snapshot))
            string_list_add(&snapshot->started_units, unit->key);
    return r ?: note_installed_services(run, snapshot, error);
}

static int remove_links(const Run *run, const Snapshot *snapshot, Error *error) {
    FOR_EACH(link, &snapshot->added_unit_links) {
        AUTO(free) char *target = sysfs_link(AT_FDCWD, link->key);
        if (!streq(target, link->value))
            continue;
        run_log(run, "removing the link %s", link->key);
        int r = file_remove_durably(link->key, error);
        if (r < 0)
            return r;
    }
    return 0;
}

int units_undo(const Run *run, const Snapshot *snapshot, Error *error) {
    int r = remove_links(run, snapshot, error);
    if (r >= 0 && snapshot->added_unit_links.count > 0 && systemd_is_present())
        r = run_program_checked(run, ARGV("systemctl", "daemon-reload"), NULL, error);
    FOR_EACH(unit, &snapshot->started_units) {
        if (r < 0)
            break;
        run_log(run, "stopping %s", *unit);
        r = run_program(run, ARGV("systemctl", "stop", "--", *unit), NULL, error);
        if (r > 0 && r != EXIT_NOT_LOADED)
            return error_set(error, EIO, "%s cannot be stopped", *unit);
    }
    return r < 0 ? r : 0;
}

void units_start_installed_services(const Run *run) {
    AUTO(string_list_clear) StringList units = load_installed_services(run);
    FOR_EACH(unit, &units) {
        bool started = run_program_succeeds(run, ARGV("systemctl", "enable", "--now", "--", *unit), NULL);
        run_log(run, "%s, which earlier data installed, %s", *unit, started ? "runs" : "does not start");
    }
}

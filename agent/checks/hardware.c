#include "agent/checks/hardware.h"

#include <sys/inotify.h>
#include <time.h>

#include "agent/checks/checks.h"
#include "agent/checks/drift.h"
#include "agent/inventory/disk_use.h"
#include "agent/inventory/events.h"
#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define MERGE_DELAY MILLISECONDS(30)
#define REST_PER_SCAN_TIME 5 /* in a storm of events, scans take a sixth of a CPU at most */
#define UNREADY_INTERVAL SECONDS(5)
#define DEVICES_QUIET_TIME SECONDS(30)
#define LATEST_DEVICE_UPTIME SECONDS(600)

/* clang-format off */
DEFINE_SCHEMA(host_facts_schema, HostFacts,
    FIELD(HostFacts, name, "name"),
    FIELD(HostFacts, pinned_hostname, "pinnedHostname"),
    FIELD(HostFacts, ignore_checks, "ignoreChecks"),
    FIELD(HostFacts, accepted_hardware, "acceptedHardware"),
    FIELD_POINTER(HostFacts, assignment, "assignment", assignment_schema),
    FIELD(HostFacts, assigned, "assigned"),
    FIELD(HostFacts, joined, "joined"),
    FIELD(HostFacts, clock_skew_seconds, "clockSkewSeconds"));
/* clang-format on */

struct Hardware {
    HardwareSettings settings;
    HostFacts facts;
    Systemd *systemd;
    void (*changed)(void *userdata);
    void *userdata;

    /* What was found. */
    Inventory whole;
    bool whole_is_newer; /* than the state's inventory */
    char *busy_disks;
    Readings readings;
    Probed probed;
    DriftKeeper drift;
    HardwareState state;

    InventoryEvents *events;
    Prober *prober;
    Inspector *inspector;
    sd_event_source *baseline_watch;
    ScanParts stale;
    Usec rest_until;
    Usec devices_due_until;
    Timer scan_timer;
    Timer rescan_timer;
    Timer check_timer;
    Timer hook_timer;
    Timer notice_timer;
};

static void prefer(char **field, const char *value) {
    if (value)
        string_set(field, value);
}

static void add_hook_findings(Inventory *whole, const HookReportList *reports) {
    schema_clear_list(&firmware_component_schema, &whole->firmware.components);
    Bmc bmc = {TAKE(whole->bmc.interface)};
    FOR_EACH(report, reports) {
        FOR_EACH(component, &report->findings.components)
            schema_copy(&firmware_component_schema, component, LIST_APPEND(&whole->firmware.components));
        prefer(&bmc.interface, report->findings.bmc.interface);
        prefer(&bmc.vendor, report->findings.bmc.vendor);
        prefer(&bmc.firmware, report->findings.bmc.firmware);
        prefer(&bmc.address, report->findings.bmc.address);
        prefer(&bmc.mac, report->findings.bmc.mac);
    }
    bmc_clear(&whole->bmc);
    whole->bmc = bmc;
}

static bool checks_equal(const CheckList *a, const CheckList *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (!schema_equal(&check_schema, &a->items[i], &b->items[i]))
            return false;
    return a->count == b->count;
}

/* systemd calls a boot finished while drivers are still loading and buses are still being scanned. So early in a boot
 * the hardware is taken as complete only once it has been quiet for a while. */
static void expect_more_devices(Hardware *hardware) {
    Usec uptime = clock_monotonic();
    if (systemd_is_present() && uptime < LATEST_DEVICE_UPTIME)
        hardware->devices_due_until = uptime + DEVICES_QUIET_TIME;
}

static bool devices_are_due(const Hardware *hardware) {
    return clock_monotonic() < hardware->devices_due_until;
}

/* Returns whether they changed, as the next one does. */
static bool update_checks(Hardware *hardware) {
    HardwareState *state = &hardware->state;
    bool awaiting_devices =
        devices_are_due(hardware) || (probed_is_booting(&hardware->probed) && !hardware->probed.boot_waits_for_us);
    DriftFinding found =
        drift_keeper_compare(&hardware->drift, &hardware->whole, hardware->facts.accepted_hardware, !awaiting_devices);
    CheckList checks = checks_evaluate(&(CheckInput){
        &hardware->settings.checks,
        &hardware->facts,
        &hardware->whole,
        &hardware->readings,
        &hardware->probed,
        .drift = found.note ? NULL : &found.drift,
        .baseline_note = found.note,
        .awaiting_devices = awaiting_devices,
        .hooks = inspector_reports(hardware->inspector),
    });
    bool changed = !checks_equal(&checks, &state->checks) || !streq(found.hash, state->hash);
    drift_clear(&found.drift);
    schema_clear_list(&check_schema, &state->checks);
    string_take(&state->hash, found.hash);
    state->checks = checks;
    state->ready = checks_allow_ready(&checks);
    return changed;
}

/* Error counts that move are no change, but go out with any other. */
static bool update_inventory(Hardware *hardware, bool checks_changed) {
    Inventory *shown = &hardware->state.inventory;
    if (!TAKE(hardware->whole_is_newer) && !checks_changed)
        return false;
    AUTO(inventory_clear) Inventory fresh = inventory_within_limits(&hardware->whole);
    fresh.memory.errors.correctable.value = shown->memory.errors.correctable.value;
    fresh.memory.errors.uncorrectable.value = shown->memory.errors.uncorrectable.value;
    if (!checks_changed && schema_equal(&inventory_schema, &fresh, shown))
        return false;
    fresh.memory.errors = hardware->whole.memory.errors;
    inventory_clear(shown);
    *shown = TAKE(fresh);
    return true;
}

static void update(Hardware *hardware) {
    OsInfo *os = &hardware->whole.os;
    string_set(&os->kubelet_version, os->kubelet ? hardware->probed.kubelet.version : NULL);
    string_set(&os->runtime_version, os->runtime ? hardware->probed.runtime.version : NULL);
    hardware->whole_is_newer |= !schema_equal(&os_info_schema, os, &hardware->state.inventory.os);
    if (hardware->whole_is_newer)
        add_hook_findings(&hardware->whole, inspector_reports(hardware->inspector));
    if (update_inventory(hardware, update_checks(hardware)))
        timer_start(&hardware->notice_timer, 0);
    /* Someone may be waiting for this host. */
    if (!hardware->state.ready || probed_is_booting(&hardware->probed) || devices_are_due(hardware))
        timer_start_within(&hardware->check_timer, UNREADY_INTERVAL);
}

static Usec cpu_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return SECONDS(now.tv_sec) + (Usec)now.tv_nsec / 1000;
}

static void scan(Hardware *hardware, ScanParts parts) {
    Usec start = cpu_time();
    inventory_scan(&hardware->whole, parts, &hardware->settings.inventory);
    hardware->stale &= ~parts;
    hardware->whole_is_newer = true;
    hardware->rest_until = clock_monotonic() + (cpu_time() - start) * REST_PER_SCAN_TIME;
}

static void on_stale(ScanParts parts, void *userdata) {
    Hardware *hardware = userdata;
    Usec now = clock_monotonic();
    hardware->stale |= parts;
    if (devices_are_due(hardware))
        expect_more_devices(hardware);
    timer_start_within(&hardware->scan_timer,
                       hardware->rest_until > now + MERGE_DELAY ? hardware->rest_until - now : MERGE_DELAY);
}

static void on_scan_due(void *userdata) {
    Hardware *hardware = userdata;
    scan(hardware, hardware->stale);
    update(hardware);
}

/* Mounts and installed programs send no event that is worth listening to, so they are looked at with the checks. */
static void take_readings(Hardware *hardware) {
    AUTO(string_list_clear) StringList busy = disk_use_list_busy();
    AUTO(free) char *busy_disks = string_list_join(&busy, " ");
    if (hardware->busy_disks && !streq(busy_disks, hardware->busy_disks))
        scan(hardware, SCAN_DISKS);
    string_take(&hardware->busy_disks, TAKE(busy_disks));

    inventory_scan(&hardware->whole, SCAN_OS | SCAN_MEMORY_ERRORS, &hardware->settings.inventory);
    /* A default route can come after its address. */
    if (hardware->whole.addresses.count == 0)
        scan(hardware, SCAN_NETWORK);

    readings_clear(&hardware->readings);
    hardware->readings = readings_take(&hardware->settings.checks, hardware->drift.state_dir,
                                       hardware->facts.assigned || hardware->facts.joined);
}

static void on_check_due(void *userdata) {
    Hardware *hardware = userdata;
    timer_start(&hardware->check_timer, SECONDS(hardware->settings.checks.interval_seconds));
    take_readings(hardware);
    prober_start(hardware->prober, &hardware->settings.checks.required_units);
    update(hardware);
}

void hardware_refresh(Hardware *hardware) {
    timer_start(&hardware->rescan_timer, random_jitter(SECONDS(hardware->settings.inventory.rescan_seconds)));
    scan(hardware, SCAN_EVERYTHING);
    on_check_due(hardware);
}

static void on_rescan_due(void *userdata) {
    hardware_refresh(userdata);
}

static void on_hooks_due(void *userdata) {
    Hardware *hardware = userdata;
    timer_start(&hardware->hook_timer, random_jitter(SECONDS(hardware->settings.hooks.inspect_interval_seconds)));
    inspector_start(hardware->inspector);
}

static json_t *prepare_hook(HookRequest *request, void *userdata) {
    Hardware *hardware = userdata;
    request->settings = &hardware->settings.hooks;
    request->host_name = hardware->facts.name ?: hardware->whole.os.hostname;
    request->assignment = hardware->facts.assignment;
    /* Only a service of the system has a sandbox to leave, and the right to start units. */
    bool is_service = !hardware->drift.read_only && getenv("INVOCATION_ID") && geteuid() == 0 && systemd_is_present();
    request->systemd = is_service ? hardware->systemd : NULL;
    return schema_encode(&inventory_schema, &hardware->state.inventory);
}

static void on_findings(void *userdata) {
    Hardware *hardware = userdata;
    hardware->whole_is_newer = true;
    update(hardware);
}

static void on_probed(void *userdata) {
    update(userdata);
}

static int on_state_file(UNUSED sd_event_source *source, const struct inotify_event *event, void *userdata) {
    Hardware *hardware = userdata;
    if (event->len > 0 && streq(event->name, BASELINE_FILE)) {
        hardware->drift.loaded = false;
        update(hardware);
    }
    return 0;
}

static void on_notice_due(void *userdata) {
    Hardware *hardware = userdata;
    if (hardware->changed)
        hardware->changed(hardware->userdata);
}

Hardware *hardware_new(sd_event *loop, const HardwareOptions *options) {
    Hardware *hardware = NEW(Hardware);
    *hardware = (Hardware){
        .systemd = options->systemd,
        .changed = options->changed,
        .userdata = options->userdata,
        .drift = {xstrdup(options->state_dir), options->read_only},
    };
    schema_copy(&hardware_settings_schema, options->settings, &hardware->settings);
    if (options->facts)
        schema_copy(&host_facts_schema, options->facts, &hardware->facts);
    timer_init(&hardware->scan_timer, loop, on_scan_due, hardware);
    timer_init(&hardware->rescan_timer, loop, on_rescan_due, hardware);
    timer_init(&hardware->check_timer, loop, on_check_due, hardware);
    timer_init(&hardware->hook_timer, loop, on_hooks_due, hardware);
    timer_init(&hardware->notice_timer, loop, on_notice_due, hardware);

    if (!options->read_only) {
        expect_more_devices(hardware);
        hardware->events = inventory_events_new(loop, &hardware->whole, on_stale, hardware);
        if (file_make_folders(options->state_dir, 0700, NULL) >= 0) /* writing the baseline says why not */
            sd_event_add_inotify(loop, &hardware->baseline_watch, options->state_dir, IN_MOVED_TO | IN_DELETE,
                                 on_state_file, hardware);
    }
    hardware->inspector =
        inspector_new(loop, &(InspectorOptions){options->hooks_dir, options->read_only ? NULL : options->state_dir,
                                                prepare_hook, on_findings, hardware});
    hardware->prober = prober_new(loop, options->systemd, &hardware->probed, on_probed, hardware);
    probe_and_wait(loop, &hardware->probed, &hardware->settings.checks.required_units);
    hardware_refresh(hardware);
    on_hooks_due(hardware);
    return hardware;
}

void hardware_free(Hardware *hardware) {
    if (!hardware)
        return;
    timer_clear(&hardware->scan_timer);
    timer_clear(&hardware->rescan_timer);
    timer_clear(&hardware->check_timer);
    timer_clear(&hardware->hook_timer);
    timer_clear(&hardware->notice_timer);
    sd_event_source_disable_unref(hardware->baseline_watch);
    inspector_free(hardware->inspector);
    prober_free(hardware->prober);
    inventory_events_free(hardware->events);

    inventory_clear(&hardware->state.inventory);
    schema_clear_list(&check_schema, &hardware->state.checks);
    free(hardware->state.hash);
    drift_keeper_clear(&hardware->drift);
    probed_clear(&hardware->probed);
    readings_clear(&hardware->readings);
    free(hardware->busy_disks);
    inventory_clear(&hardware->whole);
    host_facts_clear(&hardware->facts);
    hardware_settings_clear(&hardware->settings);
    free(hardware);
}

const HardwareState *hardware_state(const Hardware *hardware) {
    return &hardware->state;
}

void hardware_set_facts(Hardware *hardware, const HostFacts *facts) {
    if (schema_equal(&host_facts_schema, facts, &hardware->facts))
        return;
    host_facts_clear(&hardware->facts);
    schema_copy(&host_facts_schema, facts, &hardware->facts);
    take_readings(hardware); /* a host that has just been freed is not judged by the files that it had before */
    update(hardware);
}

void hardware_set_settings(Hardware *hardware, const HardwareSettings *settings) {
    hardware_settings_clear(&hardware->settings);
    schema_copy(&hardware_settings_schema, settings, &hardware->settings);
    hardware_refresh(hardware);
    on_hooks_due(hardware);
}

bool hardware_is_busy(const Hardware *hardware) {
    return inspector_is_busy(hardware->inspector);
}

#include "agent/hardware/hardware.h"

#include <sys/inotify.h>

#include "agent/checks/checks.h"
#include "agent/hardware/drift.h"
#include "agent/hardware/survey.h"
#include "agent/inventory/events.h"
#include "lib/base/errand.h"
#include "lib/base/file.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define MERGE_DELAY MILLISECONDS(30)
#define REST_PER_SCAN_TIME 5 /* in a storm of events, scans take a sixth of a CPU at most */
#define UNREADY_INTERVAL SECONDS(5)
#define LONGEST_SLOW_CALL SECONDS(30) /* after that it hangs */
#define DEVICES_QUIET_TIME SECONDS(30)
#define LATEST_DEVICE_UPTIME SECONDS(600)

struct Hardware {
    HardwareSettings settings;
    HostFacts facts;
    void (*changed)(void *userdata);
    void *userdata;

    /* What was found. */
    Inventory whole;
    bool whole_is_newer; /* than the state's inventory */
    char *busy_disks;
    Readings readings;
    Programs programs;
    Probed probed;
    bool has_looked;
    bool outdated; /* the host is known to have changed since the last look that ended */
    char *read_failure;
    DriftKeeper drift;
    HardwareState state;

    InventoryEvents *events;
    Prober *prober;
    Inspector *inspector;
    sd_event_source *baseline_watch;
    ScanParts stale;
    bool readings_due;
    Survey *survey; /* while the errand hangs */
    Errand *errand;
    Timer errand_timer;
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

static void set_neighbor(Nic *nic, const HookReportList *reports) {
    Neighbor borrowed = {0};
    FOR_EACH(report, reports)
        FOR_EACH(found, &report->findings.neighbors)
            if (streq(found->interface, nic->name))
                borrowed = (Neighbor){found->chassis, found->port, found->system_name};
    schema_free(&neighbor_schema, nic->neighbor);
    nic->neighbor = borrowed.chassis || borrowed.port || borrowed.system_name
                        ? schema_duplicate(&neighbor_schema, &borrowed)
                        : NULL;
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
    FOR_EACH(nic, &whole->nics)
        set_neighbor(nic, reports);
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
    DriftFinding found = {0};
    if (hardware->has_looked)
        found = drift_keeper_compare(&hardware->drift, &hardware->whole, &hardware->facts, !awaiting_devices);
    Usec overdue_for = 0;
    const char *overdue = errands_find_overdue(&overdue_for);
    if (overdue)
        timer_start_within(&hardware->check_timer, UNREADY_INTERVAL);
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
        .sight = {overdue, hardware->read_failure, !hardware->has_looked,
                  hardware->outdated || overdue_for > LONGEST_SLOW_CALL},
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
    AUTO(inventory_clear) Inventory fresh = inventory_within_limits(&hardware->whole, hardware->settings.inventory.pci);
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

static void adopt_survey(Hardware *hardware) {
    AUTO(survey_free) Survey *survey = TAKE(hardware->survey);
    hardware->rest_until = clock_monotonic() + survey->cpu_time * REST_PER_SCAN_TIME;
    string_set(&hardware->read_failure, survey->failure);
    if (survey->failure) {
        hardware->stale |= survey->parts;
        hardware->readings_due |= survey->with_readings;
        timer_start_within(&hardware->check_timer, UNREADY_INTERVAL);
        return;
    }
    inventory_exchange(&hardware->whole, &survey->inventory, survey->parts);
    hardware->whole_is_newer |= (survey->parts & ~(SCAN_OS | SCAN_MEMORY_ERRORS)) != 0;
    if (!survey->with_readings)
        return;
    string_take(&hardware->busy_disks, TAKE(survey->busy_disks));
    readings_clear(&hardware->readings);
    hardware->readings = TAKE(survey->readings);
    programs_clear(&hardware->programs);
    hardware->programs = TAKE(survey->programs);
    hardware->has_looked = true;
    hardware->outdated = hardware->outdated && hardware->readings_due;
}

/* Reads what is due. While an earlier look hangs, that stays due. */
static void look(Hardware *hardware) {
    if (hardware->errand)
        return;
    Survey *survey = hardware->survey = NEW(Survey);
    *survey = (Survey){
        .state_dir = xstrdup(hardware->drift.state_dir),
        .parts = TAKE(hardware->stale),
        .with_readings = TAKE(hardware->readings_due),
        .in_use = hardware->facts.assigned || hardware->facts.joined,
        .lacks_addresses = hardware->whole.addresses.count == 0,
        .busy_disks = xstrdup(hardware->busy_disks),
    };
    schema_copy(&hardware_settings_schema, &hardware->settings, &survey->settings);
    hardware->errand = errand_run("reading the host", survey_take, survey, ERRAND_PATIENCE);
    if (hardware->errand)
        timer_start(&hardware->errand_timer, ERRAND_POLL);
    else
        adopt_survey(hardware);
}

static void on_errand_poll(void *userdata) {
    Hardware *hardware = userdata;
    if (!errand_has_ended(&hardware->errand)) {
        timer_start(&hardware->errand_timer, ERRAND_POLL);
        return;
    }
    adopt_survey(hardware);
    if (hardware->stale || hardware->readings_due)
        timer_start_within(&hardware->scan_timer, hardware->read_failure ? UNREADY_INTERVAL : MERGE_DELAY);
    prober_start(hardware->prober, &hardware->programs, &hardware->settings.checks.required_units);
    update(hardware);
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
    look(userdata);
    update(userdata);
}

static void on_check_due(void *userdata) {
    Hardware *hardware = userdata;
    timer_start(&hardware->check_timer, SECONDS(hardware->settings.checks.interval_seconds));
    hardware->readings_due = true;
    look(hardware);
    prober_start(hardware->prober, &hardware->programs, &hardware->settings.checks.required_units);
    update(hardware);
}

static void start_rescan_timer(Hardware *hardware) {
    timer_start(&hardware->rescan_timer, random_jitter(SECONDS(hardware->settings.inventory.rescan_seconds)));
}

static void on_rescan_due(void *userdata) {
    Hardware *hardware = userdata;
    start_rescan_timer(hardware);
    hardware->stale = SCAN_EVERYTHING;
    on_check_due(hardware);
}

void hardware_refresh(Hardware *hardware) {
    hardware->outdated = true;
    on_rescan_due(hardware);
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
    timer_init(&hardware->errand_timer, loop, on_errand_poll, hardware);
    timer_init(&hardware->hook_timer, loop, on_hooks_due, hardware);
    timer_init(&hardware->notice_timer, loop, on_notice_due, hardware);

    if (!options->read_only) {
        expect_more_devices(hardware);
        hardware->events =
            inventory_events_new(loop, &hardware->whole, &hardware->settings.inventory, on_stale, hardware);
        if (file_make_folders(options->state_dir, 0700, NULL) >= 0) /* writing the baseline says why not */
            sd_event_add_inotify(loop, &hardware->baseline_watch, options->state_dir, IN_MOVED_TO | IN_DELETE,
                                 on_state_file, hardware);
    }
    hardware->inspector = inspector_new(
        options->executor, &(InspectorOptions){options->hooks_dir, options->read_only ? NULL : options->state_dir,
                                               prepare_hook, on_findings, hardware, options->profile_hooks});
    hardware->prober = prober_new(loop, options->systemd, &hardware->probed, on_probed, hardware);
    hardware->stale = SCAN_EVERYTHING;
    hardware->readings_due = hardware->outdated = true;
    look(hardware);
    probe_and_wait(loop, &hardware->probed, &hardware->programs, &hardware->settings.checks.required_units);
    prober_start(hardware->prober, &hardware->programs, &hardware->settings.checks.required_units);
    start_rescan_timer(hardware);
    timer_start(&hardware->check_timer, SECONDS(hardware->settings.checks.interval_seconds));
    update(hardware);
    on_hooks_due(hardware);
    return hardware;
}

void hardware_free(Hardware *hardware) {
    if (!hardware)
        return;
    timer_clear(&hardware->scan_timer);
    timer_clear(&hardware->rescan_timer);
    timer_clear(&hardware->check_timer);
    timer_clear(&hardware->errand_timer);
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
    programs_clear(&hardware->programs);
    free(hardware->read_failure);
    if (errand_has_ended(&hardware->errand))
        survey_free(hardware->survey);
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
    bool was_in_use = hardware->facts.assigned || hardware->facts.joined;
    host_facts_clear(&hardware->facts);
    schema_copy(&host_facts_schema, facts, &hardware->facts);
    hardware->outdated |= was_in_use != (facts->assigned || facts->joined);
    hardware->readings_due = true; /* a host that has just been freed is not judged by the files that it had before */
    look(hardware);
    update(hardware);
}

void hardware_set_settings(Hardware *hardware, const HardwareSettings *settings) {
    hardware_settings_clear(&hardware->settings);
    schema_copy(&hardware_settings_schema, settings, &hardware->settings);
    hardware_refresh(hardware);
    on_hooks_due(hardware);
}

bool hardware_is_busy(const Hardware *hardware) {
    Usec overdue_for = 0;
    return inspector_is_busy(hardware->inspector) ||
           (hardware->errand && (!errands_find_overdue(&overdue_for) || overdue_for <= LONGEST_SLOW_CALL));
}

#include "controller/metrics/fleet.h"

#include <inttypes.h>
#include <sys/param.h>

#include "controller/host/dependents.h"
#include "controller/metrics/operations.h"
#include "lib/api/operation.h"
#include "lib/base/text.h"

static const int64_t bucket_seconds[] = {5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600};

typedef struct Durations {
    HostPhase outcome;
    uint64_t within[ARRAY_SIZE(bucket_seconds)];
    uint64_t count;
    int64_t sum;
} Durations;

struct FleetMetrics {
    const Manager *manager;
    const KubeCache *hosts;
    const KubeCache *reports;
    const KubeCache *operations;
    Durations provisioning[2];
};

static void write_phase(Metrics *metrics, const Host *host, UNUSED const Report *report) {
    if (host->status.phase != HOST_PHASE_UNSET)
        metrics_sample(metrics, 1, "phase", host_phase_names[host->status.phase]);
}

static void write_maintenance(Metrics *metrics, const Host *host, UNUSED const Report *report) {
    metrics_sample(metrics, host->spec.maintenance);
}

static void write_conditions(Metrics *metrics, const Host *host, UNUSED const Report *report) {
    FOR_EACH(condition, &host->status.conditions)
        metrics_sample(metrics, 1, "condition", condition->type, "status", condition_status_names[condition->status],
                       "reason", condition->reason);
}

/* A series that came twice would spoil the scrape. In a cache, equal names have the same address. */
static bool repeats_a_name(const CheckList *checks, const Check *check) {
    const Check *first = checks->items;
    while (first->name != check->name)
        first++;
    return first != check;
}

static void write_checks(Metrics *metrics, const Host *host, const Report *report) {
    for (size_t i = 0; report && i < report->status.checks.count; i++) {
        const Check *check = &report->status.checks.items[i];
        if (!text_is_empty(check->name) && !repeats_a_name(&report->status.checks, check))
            metrics_sample(metrics, 1, "check", check->name, "result", check_result_names[check->result], "ignored",
                           string_list_contains(&host->spec.ignore_checks, check->name) ? "true" : "false");
    }
}

static void write_info(Metrics *metrics, const Host *host, const Report *report) {
    const HostSummary *summary = &host->status.summary;
    const Assignment *assignment = host->spec.assignment;
    metrics_sample(metrics, 1, "agent_version", summary->agent_version, "bios_version",
                   report ? report->inventory.bios_version : NULL, "vendor", summary->vendor, "product",
                   summary->product, "architecture", summary->architecture, "node", host->status.node_name, "machine",
                   assignment ? assignment->machine : NULL, "cluster_name", assignment ? assignment->cluster : NULL);
}

typedef struct HostGauge {
    const char *name;
    const char *help;
    void (*write)(Metrics *metrics, const Host *host, const Report *report);
    bool reads_report;
} HostGauge;

static const HostGauge host_gauges[] = {
    {"ferrule_host_phase", "1 for the phase that a host is in.", write_phase},
    {"ferrule_host_maintenance", "1 if a host has spec.maintenance, else 0.", write_maintenance},
    {"ferrule_host_condition", "1 for the present status and reason of each of a host's conditions.", write_conditions},
    {"ferrule_host_check", "1 for the latest result of each of a host's checks.", write_checks, true},
    {"ferrule_host_info", "Always 1, with a host's versions, model and use.", write_info, true},
};

static void write_durations(Metrics *metrics, const Durations *durations) {
    const char *outcome = host_phase_names[durations->outcome];
    for (size_t i = 0; i < ARRAY_SIZE(bucket_seconds); i++) {
        AUTO(free) char *bound = xasprintf("%" PRId64, bucket_seconds[i]);
        metrics_sample_of(metrics, "_bucket", durations->within[i], "outcome", outcome, "le", bound);
    }
    metrics_sample_of(metrics, "_bucket", durations->count, "outcome", outcome, "le", "+Inf");
    metrics_sample_of(metrics, "_sum", durations->sum, "outcome", outcome);
    metrics_sample_of(metrics, "_count", durations->count, "outcome", outcome);
}

static bool is_in_charge_of(const FleetMetrics *fleet, const Host *host) {
    return fleet->manager->leading && manager_handles(fleet->manager, &host->meta);
}

/* Hosts come and go between the pieces, so it holds their keys. */
typedef struct Scrape {
    const FleetMetrics *fleet;
    StringList keys; /* sorted, which is also about the order in which the objects lie in memory */
    Buffer labels;   /* of the host that is being written */
    size_t gauge;
    size_t position;
} Scrape;

static bool write_next_host(Buffer *body, void *state) {
    Scrape *scrape = state;
    const FleetMetrics *fleet = scrape->fleet;
    const HostGauge *gauge = &host_gauges[scrape->gauge];
    Metrics metrics = {body, gauge->name};
    if (scrape->position == 0)
        metrics_family(&metrics, gauge->name, "gauge", gauge->help);
    if (scrape->position < scrape->keys.count) {
        const char *key = scrape->keys.items[scrape->position++];
        const Host *host = map_get(kube_cache_objects(fleet->hosts), key);
        const Report *report = host && gauge->reads_report ? map_get(kube_cache_objects(fleet->reports), key) : NULL;
        if (host) {
            metrics_set_first_labels(&metrics, &scrape->labels, "namespace", host->meta.namespace, "host",
                                     host->meta.name);
            gauge->write(&metrics, host, report && dependent_is_current(host, &report->meta) ? report : NULL);
        }
    }
    if (scrape->position < scrape->keys.count)
        return true;
    scrape->position = 0;
    return ++scrape->gauge < ARRAY_SIZE(host_gauges);
}

static void scrape_free(void *state) {
    Scrape *scrape = state;
    string_list_clear(&scrape->keys);
    buffer_clear(&scrape->labels);
    free(scrape);
}

void fleet_metrics_write(HttpResponse *response, const FleetMetrics *fleet) {
    Metrics metrics = metrics_start(response);
    metrics_family(&metrics, "ferrule_host_provisioning_duration_seconds", "histogram",
                   "Time in the phase Provisioning, by the phase that followed.");
    FOR_EACH_IN_ARRAY(durations, fleet->provisioning)
        write_durations(&metrics, durations);
    operation_metrics_write(&metrics, fleet->manager, fleet->operations);

    Scrape *scrape = NEW(Scrape);
    scrape->fleet = fleet;
    MAP_FOR_EACH(entry, kube_cache_objects(fleet->hosts))
        if (is_in_charge_of(fleet, entry->value))
            string_list_add(&scrape->keys, entry->key);
    string_list_sort(&scrape->keys);
    response->write_more = write_next_host;
    response->free_state = scrape_free;
    response->state = scrape;
}

/* Both times are in the status, so a bootstrap that began under an earlier leader is measured in full. */
static void on_host(const void *old, const void *new, void *userdata) {
    FleetMetrics *fleet = userdata;
    const Host *before = old, *after = new;
    if (!before || !after || before->status.phase != HOST_PHASE_PROVISIONING || !is_in_charge_of(fleet, after))
        return;
    int64_t seconds = MAX(after->status.last_updated.seconds - before->status.last_updated.seconds, 0);
    FOR_EACH_IN_ARRAY(durations, fleet->provisioning) {
        if (durations->outcome != after->status.phase)
            continue;
        for (size_t i = 0; i < ARRAY_SIZE(bucket_seconds); i++)
            durations->within[i] += seconds <= bucket_seconds[i];
        durations->count++;
        durations->sum += seconds;
    }
}

FleetMetrics *fleet_metrics_new(Manager *manager) {
    KubeCache *hosts = manager_cache(manager, &host_kind);
    FleetMetrics *fleet = NEW(FleetMetrics);
    *fleet = (FleetMetrics){
        .manager = manager,
        .hosts = hosts,
        .reports = manager_cache(manager, &report_kind),
        .operations = manager_cache(manager, &operation_kind),
        .provisioning = {{HOST_PHASE_PROVISIONED}, {HOST_PHASE_FAILED}},
    };
    kube_cache_subscribe(hosts, on_host, fleet);
    return fleet;
}

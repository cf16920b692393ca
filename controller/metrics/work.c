#include "controller/metrics/work.h"

#include <time.h>

#include "controller/runtime/reconciler.h"
#include "lib/base/file.h"
#include "lib/base/text.h"

static void write_reconcilers(Metrics *metrics, const Manager *manager) {
    LIST_OF(ReconcilerStats) all = {0};
    FOR_EACH(reconciler, &manager->reconcilers)
        *LIST_APPEND(&all) = reconciler_stats(*reconciler);

    metrics_family(metrics, "ferrule_controller_queue_depth", "gauge", "Objects that wait to be reconciled.");
    FOR_EACH(stats, &all)
        metrics_sample(metrics, stats->queue_depth, "reconciler", stats->name);

    metrics_family(metrics, "ferrule_controller_reconcile_duration_seconds", "summary",
                   "Time from the start of a pass to the reply to its last write.");
    FOR_EACH(stats, &all) {
        metrics_sample_of(metrics, "_sum", (double)stats->time_spent / SECONDS(1), "reconciler", stats->name);
        metrics_sample_of(metrics, "_count", stats->passes, "reconciler", stats->name);
    }

    metrics_family(metrics, "ferrule_controller_reconcile_errors_total", "counter",
                   "Passes in which a write failed, other than by a conflict.");
    FOR_EACH(stats, &all)
        metrics_sample(metrics, stats->errors, "reconciler", stats->name);
    free(all.items);
}

static void write_resources(Metrics *metrics) {
    metrics_family(metrics, "process_cpu_seconds_total", "counter", "User and system CPU time.");
    metrics_sample(metrics, (double)clock() / CLOCKS_PER_SEC);

    AUTO(free) char *statm = file_read_trimmed("/proc/self/statm");
    AUTO(string_list_clear) StringList pages = string_list_split(statm ?: "", " ");
    int64_t resident;
    metrics_family(metrics, "process_resident_memory_bytes", "gauge", "Resident memory.");
    if (pages.count > 1 && text_parse_int(pages.items[1], 10, &resident))
        metrics_sample(metrics, resident * sysconf(_SC_PAGESIZE));
}

void work_metrics_write(Metrics *metrics, const Manager *manager) {
    metrics_family(metrics, "ferrule_controller_build_info", "gauge", "Always 1, with the version.");
    metrics_sample(metrics, 1, "version", PACKAGE_VERSION);
    metrics_family(metrics, "ferrule_controller_leader", "gauge", "1 in the leader, 0 in a standby.");
    metrics_sample(metrics, manager->leading);
    metrics_family(metrics, "ferrule_controller_ready", "gauge", "1 while its watches on the API server are live.");
    metrics_sample(metrics, !manager_problem(manager));

    write_reconcilers(metrics, manager);
    metrics_family(metrics, "ferrule_controller_api_requests_total", "counter",
                   "Requests to the management cluster's API server.");
    metrics_sample_requests(metrics, manager->client);
    write_resources(metrics);
}

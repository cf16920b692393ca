#include "controller/metrics/operations.h"

#include <sys/param.h>

#include "lib/api/operation.h"

#define TALLY_LABELS(tally) "namespace", (tally)->namespace, "kind", (tally)->kind

/* Of the operations that have the same labels. It borrows its strings. */
typedef struct OperationTally {
    const char *namespace;
    const char *kind;
    OperationPhase phase;
    int64_t operations;
    int64_t succeeded;
    int64_t failed;
    int64_t left;
    Timestamp last_transition;
} OperationTally;

static void count(Map *tallies, const Operation *operation) {
    const OperationStatus *status = &operation->status;
    const char *kind = operation_work(&operation->spec) ?: "unknown";
    OperationPhase phase = status->phase ?: OPERATION_PENDING;
    AUTO(free) char *key = xasprintf("%s/%s/%d", operation->meta.namespace, kind, (int)phase);
    MapEntry *entry = map_find_or_add(tallies, key);
    if (!entry->value) {
        entry->value = NEW(OperationTally);
        *(OperationTally *)entry->value = (OperationTally){operation->meta.namespace, kind, phase};
    }

    OperationTally *tally = entry->value;
    tally->operations++;
    tally->succeeded += status->succeeded;
    tally->failed += status->failed;
    tally->left += status->total - status->succeeded - status->failed;
    const Condition *succeeded = conditions_find(&status->conditions, OPERATION_CONDITION_SUCCEEDED);
    if (succeeded)
        tally->last_transition.seconds = MAX(tally->last_transition.seconds, succeeded->last_transition.seconds);
}

static void write_count(Metrics *metrics, const OperationTally *tally) {
    metrics_sample(metrics, tally->operations, TALLY_LABELS(tally), "phase", operation_phase_names[tally->phase]);
}

static void write_hosts(Metrics *metrics, const OperationTally *tally) {
    const char *phase = operation_phase_names[tally->phase];
    metrics_sample(metrics, tally->succeeded, TALLY_LABELS(tally), "phase", phase, "state", "succeeded");
    metrics_sample(metrics, tally->failed, TALLY_LABELS(tally), "phase", phase, "state", "failed");
    metrics_sample(metrics, tally->left, TALLY_LABELS(tally), "phase", phase, "state", "left");
}

static void write_last_failure(Metrics *metrics, const OperationTally *tally) {
    if (tally->phase == OPERATION_FAILED)
        metrics_sample(metrics, tally->last_transition.seconds, TALLY_LABELS(tally));
}

static const struct {
    const char *name;
    const char *help;
    void (*write)(Metrics *metrics, const OperationTally *tally);
} gauges[] = {
    {"ferrule_operations", "Operations that exist.", write_count},
    {"ferrule_operation_hosts", "Their hosts that have succeeded, have failed, or are left.", write_hosts},
    {"ferrule_operation_last_failure_timestamp_seconds", "When the latest failed operation ended.", write_last_failure},
};

void operation_metrics_write(Metrics *metrics, const Manager *manager, const KubeCache *operations) {
    AUTO(map_clear) Map tallies = {0};
    KUBE_CACHE_FOR_EACH(Operation, operation, operations)
        if (manager->leading && manager_handles(manager, &operation->meta))
            count(&tallies, operation);

    FOR_EACH_IN_ARRAY(gauge, gauges) {
        metrics_family(metrics, gauge->name, "gauge", gauge->help);
        MAP_FOR_EACH(entry, &tallies)
            gauge->write(metrics, entry->value);
    }
    MAP_FOR_EACH(entry, &tallies)
        free(entry->value);
}

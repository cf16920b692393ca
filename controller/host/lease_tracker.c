#include "controller/host/lease_tracker.h"

#include "controller/host/dependents.h"
#include "lib/base/text.h"

struct LeaseTracker {
    Reconciler *reconciler;
    KubeCache *hosts;
    KubeCache *leases;
    Listening listening;
    Map records; /* by the Lease's key */
    Timer sweep;
};

static void enqueue_host(const LeaseTracker *tracker, const Lease *lease) {
    reconciler_enqueue(tracker->reconciler, lease->meta.namespace, dependent_host_name(&lease_kind, &lease->meta));
}

static void on_sweep(void *userdata) {
    LeaseTracker *tracker = userdata;
    Usec now = clock_monotonic();
    MAP_FOR_EACH(entry, &tracker->records) {
        HeartbeatRecord *record = entry->value;
        if (!record->is_awaited)
            continue;
        const Lease *lease = map_get(kube_cache_objects(tracker->leases), entry->key);
        HeartbeatStatus status = heartbeat_judge(record, lease, &tracker->listening, now);
        record->is_awaited = status.state == HEARTBEAT_ALIVE;
        if (record->is_awaited)
            timer_start_within(&tracker->sweep, status.valid_for);
        else if (lease)
            enqueue_host(tracker, lease);
    }
}

HeartbeatStatus lease_tracker_judge(LeaseTracker *tracker, const Lease *lease, Usec now) {
    AUTO(free) char *key = lease ? kube_key(lease->meta.namespace, lease->meta.name) : NULL;
    HeartbeatRecord *record = key ? map_get(&tracker->records, key) : NULL;
    HeartbeatStatus status = heartbeat_judge(record, lease, &tracker->listening, now);
    if (record && status.state == HEARTBEAT_ALIVE && !status.could_miss_clash) {
        record->is_awaited = true;
        timer_start_within(&tracker->sweep, TAKE(status.valid_for));
    }
    return status;
}

/* A beat from a host that is known to be connected changes nothing until its deadline. */
static bool is_routine_beat(const LeaseTracker *tracker, const Lease *before, const Lease *after) {
    if (!before || !after || !streq(before->holder, after->holder) ||
        before->duration_seconds != after->duration_seconds || streq(before->renew_time, after->renew_time))
        return false;
    const Host *host =
        kube_cache_get(tracker->hosts, after->meta.namespace, dependent_host_name(&lease_kind, &after->meta));
    return host && dependent_is_as_made(host, &after->meta) &&
           conditions_is_true(&host->status.conditions, HOST_CONDITION_CONNECTED);
}

static void on_lease(const void *before, const void *after, void *userdata) {
    LeaseTracker *tracker = userdata;
    const KubeCacheState *state = kube_cache_state(tracker->leases);
    const Lease *lease = after ?: before;
    if (!lease) {
        listening_note(&tracker->listening, state->live_since, state->blind_since);
        if (state->live_since)
            reconciler_enqueue_all(tracker->reconciler, tracker->hosts);
        return;
    }

    AUTO(free) char *key = kube_key(lease->meta.namespace, lease->meta.name);
    if (!after) {
        heartbeat_record_free(map_remove(&tracker->records, key));
    } else if (state->synced) { /* the first list shows beats of unknown age */
        MapEntry *entry = map_find_or_add(&tracker->records, key);
        entry->value = entry->value ?: NEW(HeartbeatRecord);
        heartbeat_note(entry->value, before, after, &tracker->listening, clock_monotonic());
    }
    if (!is_routine_beat(tracker, before, after))
        enqueue_host(tracker, lease);
}

LeaseTracker *lease_tracker_new(Manager *manager, Reconciler *host_reconciler) {
    LeaseTracker *tracker = NEW(LeaseTracker);
    *tracker = (LeaseTracker){host_reconciler, manager_cache(manager, &host_kind), manager_cache(manager, &lease_kind)};
    timer_init(&tracker->sweep, manager->loop, on_sweep, tracker);
    kube_cache_subscribe(tracker->leases, on_lease, tracker);
    return tracker;
}

void lease_tracker_free(LeaseTracker *tracker) {
    MAP_FOR_EACH(entry, &tracker->records)
        heartbeat_record_free(entry->value);
    map_clear(&tracker->records);
    timer_clear(&tracker->sweep);
    free(tracker);
}

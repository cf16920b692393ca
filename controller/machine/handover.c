#include "controller/machine/handover.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/lease.h"

#define UPSTREAM_LEASE "controller-leader-election-capi"

typedef enum HandoverState {
    HANDOVER_UNKNOWN,
    HANDOVER_OURS,
    HANDOVER_THEIRS,
} HandoverState;

struct Handover {
    KubeCache *leases;
    HandoverState turn;
    Usec renewed_at; /* by our own clock, when we saw it */
    Timer expiry;
    TimerCallback changed;
    void *userdata;
};

static void set_turn(Handover *handover, HandoverState turn, const Lease *lease) {
    if (turn == handover->turn)
        return;
    if (turn == HANDOVER_THEIRS)
        log_info("Cluster API holds the Lease %s/%s, so the built-in Machine controller is inactive",
                 lease->meta.namespace, lease->meta.name);
    else
        log_info("the built-in Machine controller is in charge: nobody holds the Lease " UPSTREAM_LEASE);
    handover->turn = turn;
    handover->changed(handover->userdata);
}

static const Lease *longest_held(const KubeCache *leases) {
    const Lease *longest = NULL;
    KUBE_CACHE_FOR_EACH(Lease, lease, leases)
        if (!text_is_empty(lease->holder) && (!longest || lease->duration_seconds > longest->duration_seconds))
            longest = lease;
    return longest;
}

static void review(void *userdata) {
    Handover *handover = userdata;
    const KubeCacheState *state = kube_cache_state(handover->leases);
    /* Silence proves nothing while we cannot hear. */
    if (!state->live_since) {
        if (state->problem && handover->turn == HANDOVER_UNKNOWN)
            log_warning("the built-in Machine controller waits until it can read Leases: %s", state->problem);
        return;
    }
    const Lease *lease = longest_held(handover->leases);
    Usec now = clock_monotonic(), since = handover->renewed_at;
    if (handover->turn != HANDOVER_OURS && state->live_since > since)
        since = state->live_since;
    Usec end = lease ? since + SECONDS(lease->duration_seconds) : 0;
    if (end > now)
        timer_start(&handover->expiry, end - now);
    set_turn(handover, end > now ? HANDOVER_THEIRS : HANDOVER_OURS, lease);
}

static void on_lease(UNUSED const void *before, const void *after, void *userdata) {
    Handover *handover = userdata;
    if (after)
        handover->renewed_at = clock_monotonic();
    review(handover);
}

Handover *handover_new(Manager *manager, TimerCallback changed, void *userdata) {
    Handover *handover = NEW(Handover);
    *handover = (Handover){.changed = changed, .userdata = userdata};
    handover->leases = kube_cache_new(manager->client, &(KubeScope){&lease_kind, .name = UPSTREAM_LEASE});
    kube_cache_subscribe(handover->leases, on_lease, handover);
    timer_init(&handover->expiry, manager->loop, review, handover);
    return handover;
}

bool handover_is_ours(const Handover *handover) {
    return handover->turn == HANDOVER_OURS;
}

void handover_free(Handover *handover) {
    kube_cache_free(handover->leases);
    timer_clear(&handover->expiry);
    free(handover);
}

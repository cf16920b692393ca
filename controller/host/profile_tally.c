#include "controller/host/profile_tally.h"

#include <inttypes.h>

#include "controller/host/dependents.h"
#include "controller/host/profiles.h"
#include "lib/base/text.h"

/* A count looks at every host of the namespace, so a burst of changes gets one count and one write. */
#define COUNT_DELAY SECONDS(1)

struct ProfileTally {
    Manager *manager;
    Reconciler *reconciler;
    KubeCache *profiles, *hosts, *reports;
    Map namespaces_to_count;
    Timer timer;
};

/* The host that the condition names. */
typedef struct Laggard {
    const Host *host;
    const ReportStatus *report;
    ProfileState state;
} Laggard;

/* A refusal comes before an old agent, and that before a wait. Among equals the name decides, to spare writes. */
static bool is_more_telling(const Laggard *a, const Laggard *b) {
    static const int weights[] = {[PROFILE_AWAITED] = 1, [PROFILE_UNSUPPORTED] = 2, [PROFILE_REFUSED] = 3};
    if (!b->host || a->state != b->state)
        return !b->host || weights[a->state] > weights[b->state];
    return strcmp(a->host->meta.name, b->host->meta.name) < 0;
}

static Laggard count_hosts(const ProfileTally *tally, const Profile *profile, ProfileStatus *status) {
    Laggard laggard = {0};
    FOR_EACH(object, kube_cache_find(tally->hosts, kube_index_by_namespace, profile->meta.namespace)) {
        const Host *host = *object;
        if (!profile_selects(profile, host))
            continue;
        const Report *report = kube_cache_get(tally->reports, host->meta.namespace, host->meta.name);
        bool has_reported = report && report->status.boot_id && dependent_is_current(host, &report->meta);
        Laggard seen = {host, has_reported ? &report->status : NULL};
        seen.state = profile_state(profile, seen.report);
        status->selected++;
        status->applied += seen.state == PROFILE_APPLIED;
        status->refused += seen.state == PROFILE_REFUSED;
        if (seen.state != PROFILE_APPLIED && is_more_telling(&seen, &laggard))
            laggard = seen;
    }
    return laggard;
}

static const Condition *add_condition(ProfileStatus *status, const Profile *profile, const Laggard *laggard) {
    static const char type[] = PROFILE_CONDITION_APPLIED;
    if (status->selected == 0)
        return conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_NoHostsSelected,
                              "spec.hostSelector matches no approved host of this namespace.");
    if (!laggard->host)
        return conditions_add(&status->conditions, type, CONDITION_TRUE, REASON_ProfilesApplied,
                              "Each host that it selects has it.");
    ProfileLag lag = profile_explain(profile, laggard->report);
    AUTO(free) char *message = lag.message;
    return conditions_add(&status->conditions, type, lag.status, lag.reason,
                          "%" PRId64 " of %" PRId64 " hosts lack it, such as %s. %s",
                          status->selected - status->applied, status->selected, laggard->host->meta.name, message);
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    const ProfileTally *tally = userdata;
    const Profile *profile = kube_cache_get(tally->profiles, pass->namespace, pass->name);
    if (!profile || meta_is_deleting(&profile->meta) || !manager_handles(tally->manager, &profile->meta))
        return;
    AUTO(profile_status_clear) ProfileStatus status = {
        .version = xstrdup(profile->version.text),
        .observed_generation = profile->meta.generation,
    };
    const Laggard laggard = count_hosts(tally, profile, &status);
    const Condition *applied = add_condition(&status, profile, &laggard);
    conditions_stamp(&status.conditions, &profile->status.conditions, profile->meta.generation, pass->now);
    plan_patch_status(plan, &profile_kind, &profile->meta, &profile_status_schema, &profile->status, &status);
    if (status.refused > 0 && (profile->status.refused == 0 || !streq(profile->status.version, status.version)))
        plan_event(plan, &profile_kind, &profile->meta, EVENT_WARNING, REASON_ProfileRefused, "%s", applied->message);
}

static void on_timer(void *userdata) {
    ProfileTally *tally = userdata;
    AUTO(map_clear) Map namespaces = TAKE(tally->namespaces_to_count);
    MAP_FOR_EACH(entry, &namespaces)
        reconciler_enqueue_objects(tally->reconciler,
                                   kube_cache_find(tally->profiles, kube_index_by_namespace, entry->key));
}

/* Also for a profile, whose own write of its status would else call for the next at once. */
static void on_change(const void *before, const void *after, void *userdata) {
    ProfileTally *tally = userdata;
    const ObjectMeta *changed = after ?: before;
    if (!changed || kube_cache_find(tally->profiles, kube_index_by_namespace, changed->namespace)->count == 0)
        return;
    map_put(&tally->namespaces_to_count, changed->namespace, tally);
    timer_start_within(&tally->timer, COUNT_DELAY);
}

ProfileTally *profile_tally_new(Manager *manager) {
    ProfileTally *tally = NEW(ProfileTally);
    tally->manager = manager;
    tally->reconciler = reconciler_new(manager, "profile", reconcile, tally);
    timer_init(&tally->timer, manager->loop, on_timer, tally);
    tally->profiles = reconciler_watch(tally->reconciler, &profile_kind, on_change);
    tally->hosts = reconciler_watch(tally->reconciler, &host_kind, on_change);
    tally->reports = reconciler_watch(tally->reconciler, &report_kind, on_change);
    return tally;
}

void profile_tally_free(ProfileTally *tally) {
    timer_clear(&tally->timer);
    map_clear(&tally->namespaces_to_count);
    free(tally);
}

#include "controller/provider/resolve.h"

#include <inttypes.h>

#include "controller/provider/disks.h"
#include "controller/provider/ports.h"
#include "lib/api/operation.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define FAILURES_OF_A_BROKEN_HOST 3
#define PATIENCE_SECONDS 900 /* with a reserved host that is rebooting, or not ready: large servers boot slowly */

/* Returns NULL if the host meets it, else what is wrong, allocated. Hosts that fail alike get the same words. */
typedef char *(*Requirement)(const Demand *demand, const Candidate *candidate);

static char *require_name(const Demand *demand, const Candidate *candidate) {
    const char *name = demand->spec->host_name;
    return name && !streq(name, candidate->host->meta.name) ? xasprintf("not called %s", name) : NULL;
}

static char *require_labels(const Demand *demand, const Candidate *candidate) {
    if (label_selector_matches(&demand->spec->host_selector, &candidate->host->meta.labels))
        return NULL;
    AUTO(free) char *selector = label_selector_format(&demand->spec->host_selector);
    return xasprintf("labels do not match %s", selector);
}

static char *require_pool(const Demand *demand, const Candidate *candidate) {
    const char *wanted = demand->spec->pool;
    if (streq(wanted, candidate->host->spec.pool))
        return NULL;
    return wanted ? xasprintf("not in pool %s", wanted) : xstrdup("in a pool, and the machine has no spec.pool");
}

static char *require_failure_domain(const Demand *demand, const Candidate *candidate) {
    const char *label = demand->cluster->failure_domain_label;
    const char *domain = label ? meta_label(&candidate->host->meta, label) : NULL;
    if (demand->failure_domain && !streq(domain, demand->failure_domain))
        return xasprintf("not in failure domain %s", demand->failure_domain);
    if (demand->control_plane && !ferrule_cluster_allows_control_plane_in(demand->cluster, domain))
        return xstrdup("not in one of the FerruleCluster's controlPlaneFailureDomains");
    return NULL;
}

static char *require_report(UNUSED const Demand *demand, const Candidate *candidate) {
    if (!candidate->host->spec.user)
        return xstrdup("not approved");
    return candidate->report && candidate->report->status.boot_id ? NULL : xstrdup("no report from the agent");
}

static char *require_hardware(const Demand *demand, const Candidate *candidate) {
    const HardwareIntent *wanted = &demand->spec->hardware;
    const InventoryDigest *inventory = &candidate->report->inventory;
    if (wanted->architecture && !streq(wanted->architecture, inventory->architecture))
        return xasprintf("architecture is not %s", wanted->architecture);
    if (inventory->cores < wanted->min_cores)
        return xasprintf("fewer than %" PRId64 " cores", wanted->min_cores);
    if (inventory_digest_memory(inventory) < quantity_bytes(wanted->min_memory)) {
        AUTO(free) char *size = text_format_bytes(quantity_bytes(wanted->min_memory));
        return xasprintf("less than %s of memory", size);
    }
    if ((int64_t)inventory->gpus.count < wanted->min_gpus)
        return wanted->min_gpus == 1 ? xstrdup("no GPU") : xasprintf("fewer than %" PRId64 " GPUs", wanted->min_gpus);
    return NULL;
}

static bool is_reserved_for(const Demand *demand, const Host *host) {
    return host->spec.reservation && streq(host->spec.reservation->group, demand->group);
}

static char *require_free(const Demand *demand, const Candidate *candidate) {
    const Host *host = candidate->host;
    if (host->spec.assignment && host->spec.assignment->release)
        return xstrdup("not yet cleaned up after another machine");
    if (host->spec.assignment || candidate->picked)
        return xstrdup("assigned to another machine");
    if (host->spec.reservation && !is_reserved_for(demand, host))
        return xstrdup("reserved for another group: see ferrulectl hosts");
    if (host->spec.maintenance)
        return xstrdup("in maintenance");
    if (meta_annotation(&host->meta, ANNOTATION_OPERATION))
        return xstrdup("in an operation");
    if (host->status.observed_generation != host->meta.generation || meta_is_deleting(&host->meta))
        return xstrdup("just changed");

    if (report_holds_assignment(&candidate->report->status))
        return xstrdup("not cleaned up after an earlier assignment: see ferrulectl explain");

    HostPhase phase = host->status.phase;
    if (demand->spec->adopt && !candidate->report->status.node.joined)
        return xstrdup("runs no Node to adopt");
    if (demand->spec->adopt ? phase == HOST_PHASE_IN_USE || phase == HOST_PHASE_PROVISIONED
                            : phase == HOST_PHASE_AVAILABLE || phase == HOST_PHASE_RESERVED)
        return NULL;
    const Condition *profiles = conditions_find(&host->status.conditions, HOST_CONDITION_PROFILES_APPLIED);
    if (phase == HOST_PHASE_NOT_READY && profiles && profiles->status == CONDITION_FALSE)
        return xasprintf("its profiles do not apply: %s", profiles->reason ?: "");
    return xasprintf("phase is %s", host_phase_names[phase]);
}

static char *describe_missing_capability(const Candidate *candidate, const char *needed) {
    if (string_list_contains(&candidate->report->status.capabilities, needed))
        return NULL;
    return xasprintf("the agent lacks the capability %s: it has provisioning: false, or is too old", needed);
}

static char *require_capability(const Demand *demand, const Candidate *candidate) {
    return describe_missing_capability(candidate, demand->spec->adopt ? CAPABILITY_ADOPT : CAPABILITY_BOOTSTRAP);
}

static char *require_wiping(const Demand *demand, const Candidate *candidate) {
    FOR_EACH(disk, &demand->spec->disks)
        if (disk_release_destroys(disk->on_release))
            return describe_missing_capability(candidate, CAPABILITY_WIPE);
    return NULL;
}

static char *require_room_for_labels(UNUSED const Demand *demand, const Candidate *candidate) {
    bool fits = candidate->host->meta.labels.count <= ASSIGNMENT_MAX_LABELS;
    return fits ? NULL : xasprintf("more than %d labels", ASSIGNMENT_MAX_LABELS);
}

/* Judged from the profiles themselves, since the host's status lags behind a new one. */
static char *require_profiles(UNUSED const Demand *demand, const Candidate *candidate) {
    const ReportStatus *report = &candidate->report->status;
    FOR_EACH(object, &candidate->profiles) {
        const Profile *profile = *object;
        if (profile_selects(profile, candidate->host) && profile_state(profile, report) != PROFILE_APPLIED)
            return xasprintf("the profile %s is not applied: see the condition ProfilesApplied", profile->meta.name);
    }
    const char *stale = profiles_find_stale(&candidate->profiles, candidate->host, report);
    return stale ? xasprintf("the profile %s is not yet removed", stale) : NULL;
}

/* What a host is comes before what state it is in, so that the count of busy hosts is of those worth freeing. */
static const Requirement requirements[] = {
    require_name, require_labels,     require_pool,   require_failure_domain,  require_report,   require_hardware,
    require_free, require_capability, require_wiping, require_room_for_labels, require_profiles,
};

typedef struct Misfit {
    size_t stage; /* a position among the requirements; ports and disks follow them */
    char *words;
    char *example; /* what is particular to `host`; may be NULL */
    const char *host;
    size_t hosts;
} Misfit;

static void misfit_clear(Misfit *misfit) {
    free(misfit->words);
    free(misfit->example);
}
DEFINE_AUTO_CLEAR(Misfit, misfit_clear)

/* `assignment` may be NULL. */
static Misfit find_misfit(const Demand *demand, const Candidate *candidate, Assignment *assignment) {
    Misfit misfit = {.host = candidate->host->meta.name, .hosts = 1};
    for (; misfit.stage < ARRAY_SIZE(requirements); misfit.stage++) {
        misfit.words = requirements[misfit.stage](demand, candidate);
        if (misfit.words)
            return misfit;
    }
    AUTO(assignment_clear) Assignment unwanted = {0};
    assignment = assignment ?: &unwanted;
    misfit.words = ports_resolve(demand, candidate->report, assignment)
                       ?: disks_resolve(demand, candidate->host, candidate->report, assignment, &misfit.example);
    return misfit;
}

char *resolve_assignment(const Demand *demand, const Candidate *candidate, Assignment *ret) {
    AUTO(misfit_clear) Misfit misfit = find_misfit(demand, candidate, ret);
    if (!misfit.words && ret) {
        FOR_EACH(label, &candidate->host->meta.labels)
            string_map_set(&ret->labels, label->key, label->value);
        ret->user = xstrdup(candidate->host->spec.user);
        ret->provider_id = host_provider_id(&candidate->host->meta);
        ret->adopt = demand->spec->adopt;
    }
    return misfit.example ? xasprintf("%s (%s)", misfit.words, misfit.example) : TAKE(misfit.words);
}

bool resolve_fits(const Demand *demand, const Candidate *candidate) {
    AUTO(free) char *misfit = candidate->host ? resolve_assignment(demand, candidate, NULL) : NULL;
    return candidate->host && !misfit;
}

bool resolve_is_of_kind(const Demand *demand, const Candidate *candidate) {
    for (const Requirement *requirement = requirements; *requirement != require_free; requirement++) {
        AUTO(free) char *misfit = (*requirement)(demand, candidate);
        if (misfit)
            return false;
    }
    return true;
}

static bool is_on_its_way(const Candidate *candidate, Timestamp now) {
    const Host *host = candidate->host;
    const Assignment *assignment = host->spec.assignment;
    const WorkResult *reported = candidate->report->status.assignment;
    bool is_connected = conditions_is_true(&host->status.conditions, HOST_CONDITION_CONNECTED);
    bool is_recent = now.seconds < host->status.last_updated.seconds + PATIENCE_SECONDS;
    if (host->spec.maintenance || host->status.phase == HOST_PHASE_QUARANTINED || meta_is_deleting(&host->meta))
        return false;
    /* An agent that answers keeps the time limits of a cleanup itself. */
    if (assignment)
        return assignment->release &&
               (is_connected || (is_recent && reported && reason_parse(reported->reason) == REASON_Rebooting));
    if (host->status.observed_generation != host->meta.generation)
        return true;
    return is_connected && is_recent && host->status.phase == HOST_PHASE_NOT_READY;
}

bool resolve_is_awaited(const Demand *demand, const Candidate *candidate) {
    const Host *host = candidate->host;
    return host && is_reserved_for(demand, host) && !host->spec.reservation->last_resort && !candidate->picked &&
           resolve_is_of_kind(demand, candidate) && is_on_its_way(candidate, demand->now);
}

typedef LIST_OF(Misfit) MisfitCounts;

static void tally_add(MisfitCounts *tally, Misfit misfit) {
    FOR_EACH(known, tally) {
        if (!streq(known->words, misfit.words))
            continue;
        /* Always the same host's, so that the message does not change with the order of a cache. */
        if (misfit.example && (!known->example || strcmp(misfit.host, known->host) < 0)) {
            string_take(&known->example, TAKE(misfit.example));
            known->host = misfit.host;
        }
        known->hosts++;
        misfit_clear(&misfit);
        return;
    }
    *LIST_APPEND(tally) = misfit;
}

static int compare_misfits(const void *a, const void *b) {
    const Misfit *first = a, *second = b;
    if (first->stage != second->stage)
        return first->stage < second->stage ? -1 : 1;
    return strcmp(first->words, second->words);
}

char *resolve_explain(const Demand *demand, const CandidateList *candidates) {
    if (candidates->count == 0)
        return xstrdup("There is no FerruleHost in this namespace. Enroll one: see ferrulectl token.");
    MisfitCounts tally = {0};
    FOR_EACH(candidate, candidates) {
        Misfit misfit = find_misfit(demand, candidate, NULL);
        if (misfit.words)
            tally_add(&tally, misfit);
    }
    LIST_SORT(&tally, compare_misfits);

    Buffer text = {0};
    buffer_printf(&text, "0 of %zu hosts fit", candidates->count);
    FOR_EACH(misfit, &tally) {
        buffer_printf(&text, "%s %s (%zu", misfit == tally.items ? ":" : ";", misfit->words, misfit->hosts);
        if (misfit->example)
            buffer_printf(&text, "; on %s, %s", misfit->host, misfit->example);
        buffer_append_text(&text, ")");
        misfit_clear(misfit);
    }
    free(tally.items);
    buffer_append_text(&text, ". Add or free a host, or ask for less.");
    return buffer_take(&text);
}

enum {
    AFFINITY_RESERVED,
    AFFINITY_AWAITED,
    AFFINITY_KEPT_DISK,
    AFFINITY_NONE,
};

static size_t count_kept_disks(const Demand *demand, const Host *host) {
    size_t count = 0;
    FOR_EACH(kept, &host->spec.kept_disks)
        count += streq(kept->group, demand->group);
    return count;
}

static int64_t affinity_of(const Demand *demand, const Host *host) {
    if (is_reserved_for(demand, host))
        return host->status.phase == HOST_PHASE_RESERVED ? AFFINITY_RESERVED : AFFINITY_AWAITED;
    return count_kept_disks(demand, host) > 0 ? AFFINITY_KEPT_DISK : AFFINITY_NONE;
}

Rank rank_of(const Demand *demand, const Candidate *candidate) {
    const Host *host = candidate->host;
    const InventoryDigest *inventory = &candidate->report->inventory;
    bool failed = meta_annotation(&host->meta, ANNOTATION_FAILED_BOOTSTRAP);
    const HostFailure *failure = host->status.last_failure;
    bool is_suspect = (failed && failure && failure->count >= FAILURES_OF_A_BROKEN_HOST) ||
                      (host->spec.reservation && host->spec.reservation->last_resort);
    return (Rank){
        .affinity = is_suspect ? AFFINITY_NONE : affinity_of(demand, host),
        .gpus = (int64_t)inventory->gpus.count,
        .is_suspect = is_suspect,
        .keeps_others_data = count_kept_disks(demand, host) < host->spec.kept_disks.count,
        .memory_gib = inventory_digest_memory(inventory) >> 30,
        .cores = inventory->cores,
        .failed_last_time = failed,
    };
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

int rank_compare(const Rank *a, const Rank *b) {
    return compare_numbers(a->affinity, b->affinity) ?: compare_numbers(a->gpus, b->gpus) ?: compare_numbers(a->is_suspect, b->is_suspect) ?: compare_numbers(a->keeps_others_data, b->keeps_others_data) ?:
           compare_numbers(a->memory_gib, b->memory_gib) ?: compare_numbers(a->cores, b->cores) ?:
           compare_numbers(a->failed_last_time, b->failed_last_time);
}

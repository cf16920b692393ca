#include "controller/provider/ferrule_cluster_decide.h"

#include <sys/param.h>

#include "controller/provider/paused.h"
#include "lib/base/map.h"
#include "lib/base/text.h"

#define MANAGED_BY_OTHER CAPI_PREFIX "managed-by"
#define MAX_FAILURE_DOMAINS 100 /* what a Cluster can hold */

static bool is_member(const Host *host, const Cluster *owner) {
    return owner && host->spec.assignment && streq(host->spec.assignment->cluster, owner->meta.name);
}

/* A reserved host is on its way back from a rollout. */
static bool is_to_be_had(const Host *host) {
    return host->status.phase == HOST_PHASE_AVAILABLE || host->spec.reservation;
}

/* A control plane picks the domain in which it has the fewest Machines, and would wait there for a host for ever. */
static void fill_failure_domains(FailureDomainList *domains, const FerruleClusterSpec *spec, const Cluster *owner,
                                 const CandidateList *hosts) {
    AUTO(map_clear) Map for_control_plane = {0};
    AUTO(map_clear) Map seen = {0};
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(candidate, hosts) {
        const Host *host = candidate->host;
        const char *name = meta_label(&host->meta, spec->failure_domain_label);
        if (text_is_empty(name) || !(is_member(host, owner) || is_to_be_had(host)))
            continue;
        if (!map_put(&seen, name, &seen))
            string_list_add(&names, name);
        if (is_to_be_had(host) || host->spec.assignment->control_plane)
            map_put(&for_control_plane, name, &seen);
    }
    string_list_sort(&names);
    /* Where there are too many, the control plane's are not the ones left out. */
    size_t room_for_others = MAX_FAILURE_DOMAINS - MIN(spec->control_plane_failure_domains.count, MAX_FAILURE_DOMAINS);
    FOR_EACH(name, &names) {
        bool allowed = ferrule_cluster_allows_control_plane_in(spec, *name) && map_get(&for_control_plane, *name);
        if (domains->count == MAX_FAILURE_DOMAINS || (!allowed && room_for_others == 0))
            continue;
        room_for_others -= !allowed;
        *LIST_APPEND(domains) = (FailureDomain){.name = xstrdup(*name), .control_plane = {true, allowed}};
    }
}

static void fill_status(FerruleClusterStatus *status, const FerruleCluster *self, const Cluster *owner,
                        const CandidateList *hosts) {
    static const char type[] = FERRULE_CLUSTER_CONDITION_READY;
    bool has_endpoint =
        api_endpoint_is_complete(&self->spec.endpoint) || (owner && api_endpoint_is_complete(&owner->spec.endpoint));
    status->provisioned = self->status.provisioned || (owner && has_endpoint);
    if (self->spec.failure_domain_label)
        fill_failure_domains(&status->failure_domains, &self->spec, owner, hosts);

    if (!owner)
        conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_WaitingForCluster,
                       "No Cluster owns this yet. One must name it in spec.infrastructureRef, and Cluster API or "
                       "ferrule-controller --machine-controller must be running.");
    else if (!has_endpoint)
        conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_WaitingForEndpoint,
                       "Set spec.controlPlaneEndpoint here or on Cluster %s, unless its control plane provider does.",
                       owner->meta.name);
    else
        conditions_add(&status->conditions, type, CONDITION_TRUE, REASON_Ready, "%s", "");
}

void ferrule_cluster_decide(Plan *plan, const FerruleCluster *self, const Cluster *owner, const CandidateList *hosts,
                            Timestamp now) {
    /* Cluster API's code looks for an annotation, and its manual speaks of a label. */
    if (meta_annotation(&self->meta, MANAGED_BY_OTHER) || meta_label(&self->meta, MANAGED_BY_OTHER) ||
        meta_is_deleting(&self->meta))
        return;

    AUTO(ferrule_cluster_status_clear) FerruleClusterStatus status = {0};
    if (cluster_pauses(owner, &self->meta))
        schema_copy(&ferrule_cluster_status_schema, &self->status, &status);
    else
        fill_status(&status, self, owner, hosts);
    paused_set_condition(&status.conditions, owner, &self->meta);
    conditions_stamp(&status.conditions, &self->status.conditions, self->meta.generation, now);
    status.observed_generation = self->meta.generation;
    plan_patch_status(plan, &ferrule_cluster_kind, &self->meta, &ferrule_cluster_status_schema, &self->status, &status);
}

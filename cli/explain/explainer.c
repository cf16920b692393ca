#include "cli/explain/explainer.h"

#include "cli/explain/checkpoints.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/kube/blocking.h"

#define RENEWAL_PROVES_LIFE_FOR SECONDS(15)

/* A kubeconfig's contents are none of our business. */
static const KubeKind secret_name_kind = {"v1", "Secret", "secrets", true, &bare_object_schema, .metadata_only = true};

static void on_watch_event(const KubeWatchEvent *event, void *userdata) {
    Explainer *explainer = userdata;
    /* The end of a list counts, since the object may have changed between our reading and that list. */
    explainer->changed |=
        event->type == KUBE_WATCH_LIST_ENDED || event->type == KUBE_WATCH_CHANGED || event->type == KUBE_WATCH_DELETED;
}

static void watch(Explainer *explainer, const KubeScope *scope) {
    AUTO(free) char *key = xasprintf("%s/%s", scope->kind->plural, scope->name ?: "");
    if (explainer->watching && !map_get(&explainer->watches, key))
        map_put(&explainer->watches, key, kube_watch_new(explainer->client, scope, on_watch_event, explainer));
}

/* Adds what the scope holds to one of the facts' lists. A kind that the server lacks holds nothing. */
static int read_scope(Explainer *explainer, const KubeScope *scope, void *list, Error *error) {
    json_auto_t *objects = NULL;
    KubeScope read = *scope;
    read.struct_only = true;
    int r = kube_list(explainer->client, &read, &objects, error);
    for (size_t i = 0; r >= 0 && i < json_array_size(objects); i++) {
        void *object = schema_append_to_list(scope->kind->schema, list);
        r = schema_decode(scope->kind->schema, json_array_get(objects, i), object, error);
        if (scope->kind->compact)
            scope->kind->compact(object);
    }
    if (r == -ENOENT && !explainer->missing_kind)
        explainer->missing_kind = scope->kind;
    return r == -ENOENT ? 0 : r;
}

/* Does nothing without a name. */
static int read_named(Explainer *explainer, const KubeKind *kind, const char *name, void *list, Error *error) {
    if (!name || !text_is_dns_subdomain(name))
        return 0;
    const KubeScope scope = {kind, explainer->subject.namespace, name};
    watch(explainer, &scope);
    return read_scope(explainer, &scope, list, error);
}

/* For what only adds detail, which the user may lack the right to read. */
static int unless_forbidden(int result) {
    return result == -EACCES ? 0 : result;
}

static int read_leader(Explainer *explainer, Error *error) {
    Facts *facts = &explainer->facts;
    int r = read_scope(explainer, &(KubeScope){&lease_kind, NULL, LEADER_LEASE}, &facts->leader_leases, error);
    if (r == -EACCES)
        r = read_scope(explainer, &(KubeScope){&lease_kind, CONTROLLER_NAMESPACE, LEADER_LEASE}, &facts->leader_leases,
                       error);

    /* A Lease that moves has a live holder, even if that holder's clock makes it look old. */
    Buffer renewals = {0};
    FOR_EACH(lease, &facts->leader_leases)
        buffer_append_text(&renewals, lease->renew_time ?: "");
    if (explainer->renewals && !streq(explainer->renewals, buffer_text(&renewals)))
        explainer->renewal_seen_at = clock_monotonic();
    string_take(&explainer->renewals, buffer_take(&renewals));
    facts->leader_seen_renewing =
        explainer->renewal_seen_at && clock_monotonic() < explainer->renewal_seen_at + RENEWAL_PROVES_LIFE_FOR;
    facts->now.seconds = timestamp_now().seconds - kube_client_stats(explainer->client)->clock_skew_seconds.value;
    return unless_forbidden(r);
}

static int read_ferrule_machine_and_owner(Explainer *explainer, const char *name, Error *error) {
    Facts *facts = &explainer->facts;
    int r = read_named(explainer, &ferrule_machine_kind, name, &facts->ferrule_machines, error);
    const char *owner = ferrule_machine_owner_name(facts->ferrule_machines.items);
    return r ?: read_named(explainer, &machine_kind, owner, &facts->machines, error);
}

static int read_around_host(Explainer *explainer, Error *error) {
    int r = read_named(explainer, &host_kind, explainer->subject.name, &explainer->facts.hosts, error);
    const Host *host = explainer->facts.hosts.items;
    r = r
            ?: unless_forbidden(read_named(explainer, &operation_kind, host_operation_name(host),
                                           &explainer->facts.operations, error));
    if (r >= 0 && host && host->spec.expect && !host->spec.user) /* for a pending host that it nearly describes */
        return read_scope(explainer, &(KubeScope){&host_kind, explainer->subject.namespace}, &explainer->facts.hosts,
                          error);
    if (r < 0 || !host || !host->spec.assignment)
        return r;
    return unless_forbidden(read_ferrule_machine_and_owner(explainer, host->spec.assignment->machine, error));
}

static int read_around_machine(Explainer *explainer, Error *error) {
    Facts *facts = &explainer->facts;
    int r = read_named(explainer, &machine_kind, explainer->subject.name, &facts->machines, error);
    if (r >= 0 && facts->machines.count > 0)
        r = read_named(explainer, &ferrule_machine_kind, machine_ferrule_name(facts->machines.items),
                       &facts->ferrule_machines, error);
    else if (r >= 0)
        r = read_ferrule_machine_and_owner(explainer, explainer->subject.name, error);

    if (r >= 0 && facts->machines.count > 0)
        r = read_named(explainer, &cluster_kind, facts->machines.items->spec.cluster_name, &facts->clusters, error);
    r = r
            ?: unless_forbidden(read_named(explainer, &machine_deployment_kind,
                                           machine_deployment_name(facts->machines.items), &facts->deployments, error));
    if (r >= 0 && facts->ferrule_machines.count > 0)
        r = read_named(explainer, &host_kind, facts->ferrule_machines.items->status.host_name, &facts->hosts, error);
    return r;
}

static int read_cluster_and_members(Explainer *explainer, const char *name, Error *error) {
    Facts *facts = &explainer->facts;
    const char *namespace = explainer->subject.namespace;
    int r = read_named(explainer, &cluster_kind, name, &facts->clusters, error);
    r = r ?: read_scope(explainer, &(KubeScope){&machine_kind, namespace}, &facts->machines, error);
    r = r ?: read_scope(explainer, &(KubeScope){&ferrule_machine_kind, namespace}, &facts->ferrule_machines, error);
    return r ?: read_scope(explainer, &(KubeScope){&host_kind, namespace}, &facts->hosts, error);
}

static int read_around_cluster(Explainer *explainer, Error *error) {
    const KubeScope deployments = {&machine_deployment_kind, explainer->subject.namespace};
    int r = read_cluster_and_members(explainer, explainer->subject.name, error);
    const KubeKind *missing_kind = explainer->missing_kind;
    r = r ?: unless_forbidden(read_scope(explainer, &deployments, &explainer->facts.deployments, error));
    explainer->missing_kind = missing_kind; /* the built-in Machine controller has no MachineDeployments */
    return r;
}

static int read_around_deployment(Explainer *explainer, Error *error) {
    Facts *facts = &explainer->facts;
    int r = read_named(explainer, &machine_deployment_kind, explainer->subject.name, &facts->deployments, error);
    if (r < 0 || facts->deployments.count == 0)
        return r;
    return read_cluster_and_members(explainer, facts->deployments.items->cluster_name, error);
}

static int read_around_operation(Explainer *explainer, Error *error) {
    Facts *facts = &explainer->facts;
    int r = read_named(explainer, &operation_kind, explainer->subject.name, &facts->operations, error);
    const OperationHost *host = facts->operations.count > 0 ? operation_foremost_host(facts->operations.items) : NULL;
    return r < 0 || !host ? r : unless_forbidden(read_named(explainer, &host_kind, host->name, &facts->hosts, error));
}

static int read_log(Explainer *explainer, Error *error) {
    const Host *host = FACTS_FIND(&explainer->facts.hosts, explainer->explanation.host);
    if (!host || (host->status.phase != HOST_PHASE_FAILED && host->status.phase != HOST_PHASE_QUARANTINED))
        return 0;
    AUTO(free) char *name = log_secret_name(host->meta.name);
    return unless_forbidden(read_named(explainer, &secret_kind, name, &explainer->facts.logs, error));
}

/* A report is large, and so is read only for one host: the subject, or the one at which a chain stops. */
static int read_details(Explainer *explainer, Error *error) {
    const Explanation *explanation = &explainer->explanation;
    int r = unless_forbidden(read_named(explainer, &report_kind, explanation->host, &explainer->facts.reports, error));
    r = r ?: read_log(explainer, error);
    if (r < 0 || !streq(explanation->stopped_at, node_ref_checkpoint.name))
        return r;
    AUTO(free) char *name = xasprintf("%s-kubeconfig", explanation->cluster);
    return unless_forbidden(read_named(explainer, &secret_name_kind, name, &explainer->facts.secrets, error));
}

static int walk(Explainer *explainer, Error *error) {
    explanation_clear(&explainer->explanation);
    return explain_walk(&explainer->facts, &explainer->subject, &explainer->explanation, error);
}

int explainer_run(Explainer *explainer, Error *error) {
    static int (*const read_around[])(Explainer *, Error *) = {
        [SUBJECT_HOST] = read_around_host,
        [SUBJECT_MACHINE] = read_around_machine,
        [SUBJECT_DEPLOYMENT] = read_around_deployment,
        [SUBJECT_CLUSTER] = read_around_cluster,
        [SUBJECT_OPERATION] = read_around_operation,
    };
    explainer->changed = false;
    explainer->missing_kind = NULL;
    facts_clear(&explainer->facts);
    explanation_clear(&explainer->explanation);
    int r = read_around[explainer->subject.type](explainer, error);
    r = r ?: read_leader(explainer, error);
    r = r ?: walk(explainer, error);
    if (r == -ENOENT && explainer->missing_kind)
        return error_set(error, ENOSYS, "this cluster has no kind %s: check that it is the management cluster",
                         explainer->missing_kind->name);
    /* Only its report tells of a host's redirect. */
    if (r < 0 || (explainer->explanation.state == FINDING_OK && explainer->subject.type != SUBJECT_HOST))
        return r;
    return read_details(explainer, error) ?: walk(explainer, error);
}

int explainer_await_change(Explainer *explainer, Usec deadline, Error *error) {
    for (Usec now; !explainer->changed && (now = clock_monotonic()) < deadline;) {
        int r = sd_event_run(kube_client_loop(explainer->client), deadline - now);
        if (r < 0)
            return error_set_errno(error, r, "the event loop failed");
    }
    return 0;
}

void explainer_clear(Explainer *explainer) {
    MAP_FOR_EACH(entry, &explainer->watches)
        kube_watch_free(entry->value);
    map_clear(&explainer->watches);
    facts_clear(&explainer->facts);
    explanation_clear(&explainer->explanation);
    free(explainer->renewals);
}

#include "cli/explain/reader.h"

#include "cli/explain/links.h"
#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/kube/blocking.h"

#define RENEWAL_PROVES_LIFE_FOR SECONDS(15)

/* A kubeconfig's contents are none of our business. */
static const KubeKind secret_name_kind = {"v1", "Secret", "secrets", true, &bare_object_schema, .metadata_only = true};

static void on_watch_event(const KubeWatchEvent *event, void *userdata) {
    Reader *reader = userdata;
    /* The end of a list counts, since the object may have changed between our reading and that list. */
    reader->changed |=
        event->type == KUBE_WATCH_LIST_ENDED || event->type == KUBE_WATCH_CHANGED || event->type == KUBE_WATCH_DELETED;
}

static void watch(Reader *reader, const KubeScope *scope) {
    AUTO(free) char *key = xasprintf("%s/%s", scope->kind->plural, scope->name ?: "");
    if (reader->watching && !map_get(&reader->watches, key))
        map_put(&reader->watches, key, kube_watch_new(reader->client, scope, on_watch_event, reader));
}

/* Adds what the scope holds to one of the facts' lists. A kind that the server lacks holds nothing. */
static int read_scope(Reader *reader, const KubeScope *scope, void *list, Error *error) {
    json_auto_t *objects = NULL;
    int r = kube_list(reader->client, scope, &objects, error);
    for (size_t i = 0; r >= 0 && i < json_array_size(objects); i++) {
        void *object = schema_append_to_list(scope->kind->schema, list);
        r = schema_decode(scope->kind->schema, json_array_get(objects, i), object, error);
        if (scope->kind->compact)
            scope->kind->compact(object);
    }
    if (r == -ENOENT && !reader->missing_kind)
        reader->missing_kind = scope->kind;
    return r == -ENOENT ? 0 : r;
}

/* Does nothing without a name. */
static int read_named(Reader *reader, const KubeKind *kind, const char *name, void *list, Error *error) {
    if (!name || !text_is_dns_subdomain(name))
        return 0;
    const KubeScope scope = {kind, reader->subject.namespace, name};
    watch(reader, &scope);
    return read_scope(reader, &scope, list, error);
}

/* For what only adds detail, which the user may lack the right to read. */
static int unless_forbidden(int result) {
    return result == -EACCES ? 0 : result;
}

static int read_leader(Reader *reader, Error *error) {
    Facts *facts = &reader->facts;
    int r = read_scope(reader, &(KubeScope){&lease_kind, NULL, LEADER_LEASE}, &facts->leader_leases, error);
    if (r == -EACCES)
        r = read_scope(reader, &(KubeScope){&lease_kind, CONTROLLER_NAMESPACE, LEADER_LEASE}, &facts->leader_leases,
                       error);

    /* A Lease that moves has a live holder, even if that holder's clock makes it look old. */
    Buffer renewals = {0};
    FOR_EACH(lease, &facts->leader_leases)
        buffer_append_text(&renewals, lease->renew_time ?: "");
    if (reader->renewals && !streq(reader->renewals, buffer_text(&renewals)))
        reader->renewal_seen_at = clock_monotonic();
    string_take(&reader->renewals, buffer_take(&renewals));
    facts->leader_seen_renewing =
        reader->renewal_seen_at && clock_monotonic() < reader->renewal_seen_at + RENEWAL_PROVES_LIFE_FOR;
    facts->now.seconds = timestamp_now().seconds - kube_client_stats(reader->client)->clock_skew_seconds.value;
    return unless_forbidden(r);
}

static int read_ferrule_machine_and_owner(Reader *reader, const char *name, Error *error) {
    Facts *facts = &reader->facts;
    int r = read_named(reader, &ferrule_machine_kind, name, &facts->ferrule_machines, error);
    const char *owner = ferrule_machine_owner_name(facts->ferrule_machines.items);
    return r ?: read_named(reader, &machine_kind, owner, &facts->machines, error);
}

static int read_around_host(Reader *reader, Error *error) {
    int r = read_named(reader, &host_kind, reader->subject.name, &reader->facts.hosts, error);
    const Host *host = reader->facts.hosts.items;
    if (r < 0 || !host || !host->spec.assignment)
        return r;
    return unless_forbidden(read_ferrule_machine_and_owner(reader, host->spec.assignment->machine, error));
}

static int read_around_machine(Reader *reader, Error *error) {
    Facts *facts = &reader->facts;
    int r = read_named(reader, &machine_kind, reader->subject.name, &facts->machines, error);
    if (r >= 0 && facts->machines.count > 0)
        r = read_named(reader, &ferrule_machine_kind, machine_ferrule_name(facts->machines.items),
                       &facts->ferrule_machines, error);
    else if (r >= 0)
        r = read_ferrule_machine_and_owner(reader, reader->subject.name, error);

    if (r >= 0 && facts->machines.count > 0)
        r = read_named(reader, &cluster_kind, facts->machines.items->spec.cluster_name, &facts->clusters, error);
    if (r >= 0 && facts->ferrule_machines.count > 0)
        r = read_named(reader, &host_kind, facts->ferrule_machines.items->status.host_name, &facts->hosts, error);
    return r;
}

static int read_around_cluster(Reader *reader, Error *error) {
    Facts *facts = &reader->facts;
    const char *namespace = reader->subject.namespace;
    int r = read_named(reader, &cluster_kind, reader->subject.name, &facts->clusters, error);
    r = r ?: read_scope(reader, &(KubeScope){&machine_kind, namespace}, &facts->machines, error);
    r = r ?: read_scope(reader, &(KubeScope){&ferrule_machine_kind, namespace}, &facts->ferrule_machines, error);
    return r ?: read_scope(reader, &(KubeScope){&host_kind, namespace}, &facts->hosts, error);
}

static int read_log(Reader *reader, Error *error) {
    const Host *host = FACTS_FIND(&reader->facts.hosts, reader->explanation.host);
    if (!host || (host->status.phase != HOST_PHASE_FAILED && host->status.phase != HOST_PHASE_QUARANTINED))
        return 0;
    AUTO(free) char *name = log_secret_name(host->meta.name);
    return unless_forbidden(read_named(reader, &secret_kind, name, &reader->facts.logs, error));
}

/* A report is large, and so is read only for the one host at which a chain stops. */
static int read_details(Reader *reader, Error *error) {
    const Explanation *explanation = &reader->explanation;
    int r = unless_forbidden(read_named(reader, &report_kind, explanation->host, &reader->facts.reports, error));
    r = r ?: read_log(reader, error);
    if (r < 0 || !streq(explanation->stopped_at, node_ref_link.name))
        return r;
    AUTO(free) char *name = xasprintf("%s-kubeconfig", explanation->cluster);
    return unless_forbidden(read_named(reader, &secret_name_kind, name, &reader->facts.secrets, error));
}

static int walk(Reader *reader, Error *error) {
    explanation_clear(&reader->explanation);
    return explain_walk(&reader->facts, &reader->subject, &reader->explanation, error);
}

int reader_explain(Reader *reader, Error *error) {
    static int (*const read_around[])(Reader *, Error *) = {
        [SUBJECT_HOST] = read_around_host,
        [SUBJECT_MACHINE] = read_around_machine,
        [SUBJECT_CLUSTER] = read_around_cluster,
    };
    reader->changed = false;
    reader->missing_kind = NULL;
    facts_clear(&reader->facts);
    explanation_clear(&reader->explanation);
    int r = read_around[reader->subject.type](reader, error);
    r = r ?: read_leader(reader, error);
    r = r ?: walk(reader, error);
    if (r == -ENOENT && reader->missing_kind)
        return error_set(error, ENOSYS, "this cluster has no kind %s: see that it is the management cluster",
                         reader->missing_kind->name);
    if (r < 0 || reader->explanation.state == LINK_OK)
        return r;
    return read_details(reader, error) ?: walk(reader, error);
}

int reader_await_change(Reader *reader, Usec deadline, Error *error) {
    for (Usec now; !reader->changed && (now = clock_monotonic()) < deadline;) {
        int r = sd_event_run(kube_client_loop(reader->client), deadline - now);
        if (r < 0)
            return error_set_errno(error, r, "the event loop failed");
    }
    return 0;
}

void reader_clear(Reader *reader) {
    MAP_FOR_EACH(entry, &reader->watches)
        kube_watch_free(entry->value);
    map_clear(&reader->watches);
    facts_clear(&reader->facts);
    explanation_clear(&reader->explanation);
    free(reader->renewals);
}

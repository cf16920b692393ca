#include "controller/host/dependents.h"

#include "lib/api/log_secret.h"
#include "lib/api/names.h"
#include "lib/base/text.h"

/* In the order of creation. If one cannot be made because its name is another's, its part of the plan ends there: so
 * the host is never given rights on a foreign object, nor bound to a foreign Role. */
static const KubeKind *const kinds[] = {&report_kind, &lease_kind, &role_kind, &role_binding_kind};

bool dependent_is_current(const Host *host, const ObjectMeta *dependent) {
    const OwnerReference *owner = dependent ? meta_find_owner(dependent, FERRULE_GROUP, host_kind.name) : NULL;
    return owner && streq(owner->uid, host->meta.uid) && host->spec.user &&
           streq(meta_annotation(dependent, ANNOTATION_USER), host->spec.user);
}

const char *dependent_host_name(const KubeKind *kind, const ObjectMeta *dependent) {
    if (kind == &report_kind)
        return dependent->name;
    return text_after_prefix(dependent->name, kind == &log_secret_kind ? LOG_SECRET_PREFIX : HOST_DEPENDENT_PREFIX);
}

static char *dependent_name(const KubeKind *kind, const Host *host) {
    if (kind == &report_kind)
        return xstrdup(host->meta.name);
    return kind == &log_secret_kind ? log_secret_name(host->meta.name) : host_dependent_name(host->meta.name);
}

static const PlanFailure *failure_of(const HostView *view, const KubeKind *kind) {
    AUTO(free) char *name = dependent_name(kind, view->host);
    return plan_failures_find(view->pass->failures, kind, view->host->meta.namespace, name);
}

/* The Role is made only after the Lease, so while it exists, a Lease of that name that lacks our label is ours. */
static bool lease_has_lost_its_label(const HostView *view) {
    const PlanFailure *failure = failure_of(view, &lease_kind);
    return view->dependents.role && failure && failure->status == 409;
}

const PlanFailure *dependents_failure(const HostView *view) {
    FOR_EACH_IN_ARRAY(kind, kinds) {
        const PlanFailure *failure = failure_of(view, *kind);
        if (failure && !(*kind == &lease_kind && lease_has_lost_its_label(view)))
            return failure;
    }
    return NULL;
}

static json_t *rule(const char *group, const char *resource, const char *name, json_t *verbs) {
    return json_pack("{s:[s], s:[s], s:[s], s:o}", "apiGroups", group, "resources", resource, "resourceNames", name,
                     "verbs", verbs);
}

static json_t *role_rules(const HostView *view, const HostRights *rights) {
    const char *name = view->host->meta.name;
    AUTO(free) char *lease_name = host_dependent_name(name);
    json_t *rules = json_pack(
        "[o, o, o, o]", rule(FERRULE_GROUP, "ferrulehosts", name, json_pack("[s, s, s]", "get", "list", "watch")),
        rule(FERRULE_GROUP, "ferrulereports", name, json_pack("[s, s, s]", "get", "list", "watch")),
        rule(FERRULE_GROUP, "ferrulereports/status", name, json_pack("[s, s, s]", "get", "patch", "update")),
        rule("coordination.k8s.io", "leases", lease_name, json_pack("[s, s, s]", "get", "patch", "update")));
    if (!text_is_empty(rights->secret_name))
        json_array_append_new(rules, rule("", "secrets", rights->secret_name, json_pack("[s]", "get")));
    FOR_EACH(profile, &rights->profiles)
        json_array_append_new(rules, rule(FERRULE_GROUP, profile_kind.plural, profile->name, json_pack("[s]", "get")));
    /* Only once it is seen to be ours: a patch also reads a Secret. */
    const ObjectMeta *log = view->dependents.log;
    if (rights->writes_log && log)
        json_array_append_new(rules, rule("", "secrets", log->name, json_pack("[s]", "patch")));
    FOR_EACH(order, &view->host->work)
        if (order->secret_name)
            json_array_append_new(
                rules, rule("", "secrets", order->secret_name, json_pack("[s]", order->logs ? "patch" : "get")));
    return rules;
}

static void set_metadata(json_t *object, const Host *host) {
    kube_object_set_label(object, LABEL_MANAGED_BY, MANAGED_BY_FERRULE);
    kube_object_set_annotation(object, ANNOTATION_USER, host->spec.user);
    json_put_at(object, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&host_kind, &host->meta, true)));
}

static json_t *new_dependent(const Host *host, const KubeKind *kind) {
    AUTO(free) char *name = dependent_name(kind, host);
    json_t *object = kube_object_new(kind, host->meta.namespace, name);
    set_metadata(object, host);
    if (kind == &log_secret_kind)
        json_object_set_new(object, "type", json_string(LOG_SECRET_TYPE));
    if (kind == &role_binding_kind)
        json_put_at(object, "roleRef",
                    json_pack("{s:s, s:s, s:s}", "apiGroup", RBAC_GROUP, "kind", "Role", "name", name));
    return object;
}

/* Takes `content`. */
static void plan_grant(Plan *plan, const Host *host, const KubeKind *kind, const Grant *grant, const char *key,
                       json_t *content) {
    AUTO(free) char *hash = grant_content_hash(content);
    json_auto_t *body = grant ? json_object() : new_dependent(host, kind);
    json_object_set_new(body, key, content);
    if (!grant)
        plan_create(plan, kind, TAKE(body));
    else if (!streq(grant->content_hash, hash))
        plan_patch(plan, kind, &grant->meta, TAKE(body));
}

bool dependent_is_as_made(const Host *host, const ObjectMeta *object) {
    return dependent_is_current(host, object) && streq(meta_label(object, LABEL_MANAGED_BY), MANAGED_BY_FERRULE) &&
           object->labels.count == 1 && object->annotations.count == 1 && object->owners.count == 1 &&
           object->finalizers.count == 0;
}

/* With no version, or a host that keeps writing would win. `seen` is NULL if it is not in the cache. */
static void plan_metadata_repair(Plan *plan, const Host *host, const KubeKind *kind, const ObjectMeta *seen) {
    json_t *patch = json_pack("{s:{s:n}}", "metadata", "finalizers");
    for (size_t i = 0; seen && i < seen->labels.count; i++)
        kube_object_set_label(patch, seen->labels.items[i].key, NULL);
    for (size_t i = 0; seen && i < seen->annotations.count; i++)
        kube_object_set_annotation(patch, seen->annotations.items[i].key, NULL);
    set_metadata(patch, host);
    AUTO(free) char *name = dependent_name(kind, host);
    plan_write(plan, KUBE_MERGE_PATCH, kind, host->meta.namespace, name, patch)->accept_404 = true;
}

static bool is_stale(const Host *host, const void *dependent) {
    return dependent && !(host && dependent_is_current(host, dependent));
}

static void plan_deletion_if_stale(Plan *plan, const Host *host, const KubeKind *kind, const void *dependent) {
    if (is_stale(host, dependent) && !meta_is_deleting(dependent))
        plan_delete(plan, kind, dependent);
}

/* Rights go first, so a new user never inherits what the old one wrote. `host` may be NULL. Returns whether anything
 * is in the way of making the rest. */
static bool plan_removals(Plan *plan, const Host *host, const HostDependents *have) {
    const ObjectMeta *role = have->role ? &have->role->meta : NULL;
    /* The Role says whose these two are. Their own metadata may be the host's work. */
    bool lease_goes = is_stale(host, role ?: (const void *)have->lease);
    bool log_goes = have->log && is_stale(host, role ?: have->log);

    plan_deletion_if_stale(plan, host, &role_binding_kind, have->binding);
    if (lease_goes)
        plan_forced_deletion(plan, &lease_kind,
                             have->lease ? &have->lease->meta
                                         : &(ObjectMeta){.name = role->name, .namespace = role->namespace});
    if (log_goes)
        plan_forced_deletion(plan, &log_secret_kind, have->log);
    plan_deletion_if_stale(plan, host, &role_kind, role);
    plan_deletion_if_stale(plan, host, &report_kind, have->report);
    return lease_goes || log_goes || is_stale(host, have->binding) || is_stale(host, have->report);
}

void dependents_plan_without_host(Plan *plan, const Pass *pass, const Host *host, const HostDependents *have) {
    AUTO(plan_clear) Plan removals = {0};
    plan_removals(&removals, NULL, have);
    if (removals.steps.count == 0)
        return;
    plan_confirm(plan, &host_kind, pass->namespace, pass->name, host ? &host->meta : NULL);
    plan_append(plan, &removals);
}

static void plan_lease(Plan *plan, const HostView *view) {
    const Lease *lease = view->dependents.lease;
    if (lease ? !dependent_is_as_made(view->host, &lease->meta) : lease_has_lost_its_label(view))
        plan_metadata_repair(plan, view->host, &lease_kind, lease ? &lease->meta : NULL);
    else if (!lease && view->dependents.role)
        plan_create(plan, &lease_kind, new_dependent(view->host, &lease_kind));
}

static void plan_log(Plan *plan, const HostView *view, const HostRights *rights) {
    const ObjectMeta *log = view->dependents.log;
    if (log && !dependent_is_as_made(view->host, log))
        plan_metadata_repair(plan, view->host, &log_secret_kind, log);
    else if (!log && rights->writes_log)
        plan_create(plan, &log_secret_kind, new_dependent(view->host, &log_secret_kind));
}

static void plan_access(Plan *plan, const HostView *view, const HostRights *rights) {
    const Host *host = view->host;
    const HostDependents *have = &view->dependents;
    if (!have->report)
        plan_create(plan, &report_kind, new_dependent(host, &report_kind));
    if (!have->role && !have->lease)
        plan_create(plan, &lease_kind, new_dependent(host, &lease_kind));
    if (!have->role)
        plan_grant(plan, host, &role_kind, NULL, "rules", role_rules(view, rights));
    plan_grant(plan, host, &role_binding_kind, have->binding, "subjects",
               json_pack("[{s:s, s:s, s:s}]", "apiGroup", RBAC_GROUP, "kind", "User", "name", host->spec.user));
}

DependentParts dependents_plan(Plan *plan, const HostView *view, const HostRights *rights) {
    const Host *host = view->host;
    const HostDependents *have = &view->dependents;
    DependentParts parts = {.rights = plan_begin_part(plan)};
    if (have->role && !is_stale(host, have->role))
        plan_grant(plan, host, &role_kind, have->role, "rules", role_rules(view, rights));

    parts.access = plan_begin_part(plan);
    if (plan_removals(plan, host, have) || !host->spec.user)
        return parts;
    plan_needs(plan, parts.rights);
    plan_access(plan, view, rights);
    plan_begin_part(plan);
    plan_lease(plan, view);
    plan_begin_part(plan);
    plan_log(plan, view, rights);
    return parts;
}

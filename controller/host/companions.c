#include "controller/host/companions.h"

#include "lib/api/names.h"
#include "lib/base/text.h"

/* In the order of creation. If one cannot be made because its name is another's, the plan ends there: so the host is
 * never given rights on a foreign object, nor bound to a foreign Role. */
static const KubeKind *const kinds[] = {&report_kind, &lease_kind, &role_kind, &role_binding_kind};

bool companion_is_current(const Host *host, const ObjectMeta *companion) {
    const OwnerReference *owner = companion ? meta_find_owner(companion, FERRULE_GROUP, host_kind.name) : NULL;
    return owner && streq(owner->uid, host->meta.uid) && host->spec.user &&
           streq(meta_annotation(companion, ANNOTATION_USER), host->spec.user);
}

const char *companion_host_name(const KubeKind *kind, const ObjectMeta *companion) {
    return kind == &report_kind ? companion->name : text_after_prefix(companion->name, HOST_COMPANION_PREFIX);
}

static char *companion_name(const KubeKind *kind, const Host *host) {
    return kind == &report_kind ? xstrdup(host->meta.name) : host_companion_name(host->meta.name);
}

const StepFailure *companions_failure(const HostView *view) {
    FOR_EACH_IN_ARRAY(kind, kinds) {
        AUTO(free) char *name = companion_name(*kind, view->host);
        const StepFailure *failure = step_failures_find(view->pass->failures, *kind, view->host->meta.namespace, name);
        if (failure)
            return failure;
    }
    return NULL;
}

static json_t *rule(const char *group, const char *resource, const char *name, json_t *verbs) {
    return json_pack("{s:[s], s:[s], s:[s], s:o}", "apiGroups", group, "resources", resource, "resourceNames", name,
                     "verbs", verbs);
}

static json_t *role_rules(const Host *host, const char *secret_name) {
    const char *name = host->meta.name;
    AUTO(free) char *lease_name = host_companion_name(name);
    json_t *rules = json_pack(
        "[o, o, o, o]", rule(FERRULE_GROUP, "ferrulehosts", name, json_pack("[s, s, s]", "get", "list", "watch")),
        rule(FERRULE_GROUP, "ferrulereports", name, json_pack("[s, s, s]", "get", "list", "watch")),
        rule(FERRULE_GROUP, "ferrulereports/status", name, json_pack("[s, s, s]", "get", "patch", "update")),
        rule("coordination.k8s.io", "leases", lease_name, json_pack("[s, s, s]", "get", "patch", "update")));
    if (!text_is_empty(secret_name))
        json_array_append_new(rules, rule("", "secrets", secret_name, json_pack("[s]", "get")));
    return rules;
}

static json_t *new_companion(const Host *host, const KubeKind *kind) {
    AUTO(free) char *name = companion_name(kind, host);
    json_t *object = kube_object_new(kind, host->meta.namespace, name);
    kube_object_set_label(object, LABEL_MANAGED_BY, MANAGED_BY_FERRULE);
    kube_object_set_annotation(object, ANNOTATION_USER, host->spec.user);
    json_put_at(object, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&host_kind, &host->meta, true)));
    if (kind == &role_binding_kind)
        json_put_at(object, "roleRef",
                    json_pack("{s:s, s:s, s:s}", "apiGroup", RBAC_GROUP, "kind", "Role", "name", name));
    return object;
}

/* Takes `content`. */
static void plan_grant(Plan *plan, const Host *host, const KubeKind *kind, const Grant *grant, const char *key,
                       json_t *content) {
    AUTO(free) char *hash = grant_content_hash(content);
    json_auto_t *body = grant ? json_object() : new_companion(host, kind);
    json_object_set_new(body, key, content);
    if (!grant)
        plan_create(plan, kind, TAKE(body));
    else if (!streq(grant->content_hash, hash))
        plan_patch(plan, kind, &grant->meta, TAKE(body));
}

/* Rights go first. A new user thus never inherits the old one's report or heartbeat. */
static bool plan_removals(Plan *plan, const HostView *view) {
    const Companions *have = &view->companions;
    const void *const objects[ARRAY_SIZE(kinds)] = {have->report, have->lease, have->role, have->binding};
    bool any = false;
    for (size_t i = ARRAY_SIZE(kinds); i-- > 0;) {
        const ObjectMeta *object = objects[i];
        if (!object || companion_is_current(view->host, object))
            continue;
        any = true;
        if (!meta_is_deleting(object))
            plan_delete(plan, kinds[i], object);
    }
    return any;
}

void companions_plan(Plan *plan, const HostView *view, const char *secret_name) {
    const Host *host = view->host;
    const Companions *have = &view->companions;
    if (plan_removals(plan, view) || !host->spec.user)
        return;
    if (!have->report)
        plan_create(plan, &report_kind, new_companion(host, &report_kind));
    if (!have->lease)
        plan_create(plan, &lease_kind, new_companion(host, &lease_kind));
    plan_grant(plan, host, &role_kind, have->role, "rules", role_rules(host, secret_name));
    plan_grant(plan, host, &role_binding_kind, have->binding, "subjects",
               json_pack("[{s:s, s:s, s:s}]", "apiGroup", RBAC_GROUP, "kind", "User", "name", host->spec.user));
}

#include "controller/runtime/manager.h"

#include "lib/api/core.h"
#include "lib/api/host.h"
#include "lib/api/log_secret.h"
#include "lib/api/names.h"
#include "lib/api/operation.h"
#include "lib/api/rbac.h"
#include "lib/api/report.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/lease.h"

#define MANAGED_BY_US LABEL_MANAGED_BY "=" MANAGED_BY_FERRULE

/* The kinds of which only Ferrule's own objects are cached. */
static const KubeScope narrowed_scopes[] = {
    {&report_kind, .label_selector = MANAGED_BY_US},
    {&lease_kind, .label_selector = MANAGED_BY_US},
    {&role_kind, .label_selector = MANAGED_BY_US},
    {&role_binding_kind, .label_selector = MANAGED_BY_US},
    {&log_secret_kind, .field_selector = "type=" LOG_SECRET_TYPE},
    {&redirect_secret_kind, .field_selector = "type=" REDIRECT_SECRET_TYPE},
};

/* Any Machine can name any kind, so one that cannot be read is that Machine's trouble, and its condition says so. */
static bool is_learnt(const Manager *manager, const KubeCache *cache) {
    FOR_EACH(kind, &manager->copied_kinds)
        if (*kind == kube_cache_kind(cache))
            return true;
    return false;
}

static bool is_optional_and_absent(const KubeCache *cache) {
    const KubeKind *kind = kube_cache_kind(cache);
    return kube_cache_state(cache)->problem_status == 404 && kind != &host_kind && kind != &report_kind;
}

static const char *first_failure(const Manager *manager) {
    FOR_EACH(cache, &manager->caches) {
        const KubeCacheState *state = kube_cache_state(*cache);
        if (state->problem && !is_optional_and_absent(*cache) && !is_learnt(manager, *cache))
            return state->problem;
    }
    return NULL;
}

const char *manager_problem(const Manager *manager) {
    FOR_EACH(cache, &manager->caches)
        if (!kube_cache_state(*cache)->live_since && !kube_cache_state(*cache)->problem && !is_learnt(manager, *cache))
            return "the first lists are still being read";
    return first_failure(manager);
}

/* An outage hits every cache, and is logged once. */
static void log_problems(const void *before, const void *after, void *userdata) {
    Manager *manager = userdata;
    if (before || after)
        return;
    const char *problem = first_failure(manager);
    if (problem && !streq(problem, manager->logged_problem))
        log_warning("%s", problem);
    else if (!problem && manager->logged_problem)
        log_info("all watches are live again");
    string_set(&manager->logged_problem, problem);
}

static void on_crd(UNUSED const void *before, const void *after, void *userdata) {
    Manager *manager = userdata;
    const ObjectMeta *crd = after;
    for (size_t i = 0; crd && i < manager->caches.count; i++) {
        KubeCache *cache = manager->caches.items[i];
        const KubeKind *kind = kube_cache_kind(cache);
        AUTO(free) char *name =
            xasprintf("%s.%.*s", kind->plural, (int)strcspn(kind->api_version, "/"), kind->api_version);
        if (kube_cache_state(cache)->problem_status == 404 && streq(name, crd->name))
            kube_cache_restart(cache);
    }
}

Manager *manager_new(sd_event *loop, const KubeConfig *config, const ManagerOptions *options) {
    Manager *manager = NEW(Manager);
    *manager = (Manager){.loop = loop, .options = options, .client = kube_client_new(loop, config, &options->client)};
    manager->own_cluster.client = manager->client;
    KubeClientOptions batching = options->client;
    batching.batches_events = true;
    manager->heartbeat_client = kube_client_new(loop, config, &batching);
    manager->workloads = workloads_new(manager->client, &options->client);
    kube_cache_subscribe(manager_cache(manager, &crd_kind), on_crd, manager);
    return manager;
}

void manager_free(Manager *manager) {
    FOR_EACH(cache, &manager->caches)
        kube_cache_free(*cache);
    workloads_free(manager->workloads);
    kube_client_free(manager->client);
    kube_client_free(manager->heartbeat_client);
    FOR_EACH(kind, &manager->copied_kinds) {
        free((char *)(*kind)->api_version);
        free((char *)(*kind)->name);
        free((char *)(*kind)->plural);
        free(*kind);
    }
    free(manager->copied_kinds.items);
    free(manager->caches.items);
    free(manager->logged_problem);
    free(manager);
}

KubeCache *manager_cache(Manager *manager, const KubeKind *kind) {
    FOR_EACH(cache, &manager->caches)
        if (kube_cache_kind(*cache) == kind)
            return *cache;
    KubeScope scope = {kind};
    FOR_EACH_IN_ARRAY(narrowed, narrowed_scopes)
        if (narrowed->kind == kind)
            scope = *narrowed;
    scope.namespace = manager->options->namespace;
    scope.may_lag = true;
    KubeCache *cache = kube_cache_new(kind == &lease_kind ? manager->heartbeat_client : manager->client, &scope);
    kube_cache_subscribe(cache, log_problems, manager);
    *LIST_APPEND(&manager->caches) = cache;
    return cache;
}

const KubeKind *manager_copy_kind(Manager *manager, const KubeKind *kind) {
    KubeKind *copy = NEW(KubeKind);
    *copy = *kind;
    copy->api_version = xstrdup(kind->api_version);
    copy->name = xstrdup(kind->name);
    copy->plural = xstrdup(kind->plural);
    *LIST_APPEND(&manager->copied_kinds) = copy;
    return copy;
}

bool manager_handles(const Manager *manager, const ObjectMeta *object) {
    const char *filter = manager->options->watch_filter;
    return !filter || streq(meta_label(object, LABEL_WATCH_FILTER), filter);
}

#include "controller/enrollment/enrollment.h"

#include "controller/enrollment/decide.h"
#include "controller/enrollment/expectation.h"
#include "lib/api/core.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/text.h"

#define REVIEW_DELAY MILLISECONDS(250)

struct Enrollment {
    Manager *manager;
    size_t max_pending_hosts;
    Reconciler *reconciler;
    KubeCache *requests;
    KubeCache *hosts;
    KubeCache *reports;
    KubeCache *accounts;
    Map creating; /* the keys of hosts that are on their way to the cache, and count as pending already */
    Timer review; /* of every open request: one for a whole burst of changes, as when a fleet is declared */
};

/* The namespace whose controller must answer: the token's, or for a renewal the one that is claimed. NULL if the
 * request is not open. */
static char *namespace_of_request(const Csr *csr) {
    if (!csr_is_open(csr))
        return NULL;
    AUTO(token_account_clear) TokenAccount account = {0};
    if (token_account_from_user(csr->requester, &account))
        return TAKE(account.namespace);
    return xstrdup(text_is_dns_label(csr->claim.namespace) ? csr->claim.namespace : "_");
}

/* A request for a name that no host can have gets a key of its own. */
static char *index_by_key(const void *object) {
    const Csr *csr = object;
    AUTO(free) char *namespace = namespace_of_request(csr);
    if (!namespace)
        return NULL;
    return host_name_is_valid(csr->claim.name) ? kube_key(namespace, csr->claim.name)
                                               : xasprintf("%s/_%s", namespace, csr->meta.name);
}

static char *index_by_key_user(const void *object) {
    return xstrdup(((const Csr *)object)->user);
}

static char *index_hosts_by_user(const void *object) {
    return xstrdup(((const Host *)object)->spec.user);
}

static char *index_hosts_by_duplicate(const void *object) {
    const Host *host = object;
    return host->duplicate ? xstrdup(host->duplicate->user) : NULL;
}

/* Also those that a token has approved and that have never reported, or such a token would have no limit. */
static char *index_pending_hosts(const void *object) {
    const Host *host = object;
    bool is_pending = !host->spec.user || host->status.phase <= HOST_PHASE_PENDING;
    return is_pending && meta_label(&host->meta, LABEL_TOKEN) ? xstrdup(host->meta.namespace) : NULL;
}

static size_t count_pending_hosts(Enrollment *enrollment, const char *namespace) {
    size_t count = kube_cache_find(enrollment->hosts, index_pending_hosts, namespace)->count;
    AUTO(free) char *prefix = kube_key(namespace, "");
    MAP_FOR_EACH(entry, &enrollment->creating)
        count += text_after_prefix(entry->key, prefix) != NULL;
    return count;
}

static const Host *find_approved_host(Enrollment *enrollment, const Csr *csr) {
    const Host *found = NULL;
    FOR_EACH(each, kube_cache_find(enrollment->hosts, index_hosts_by_user, csr->user)) {
        const Host *host = *each;
        if (streq(host->meta.namespace, csr->claim.namespace) && (!found || streq(host->meta.name, csr->claim.name)))
            found = host;
    }
    return found;
}

static Applicant look_up(Enrollment *enrollment, const Csr *csr) {
    AUTO(token_account_clear) TokenAccount account = {0};
    bool by_token = token_account_from_user(csr->requester, &account);
    return (Applicant){
        .csr = csr,
        .token = by_token ? kube_cache_get(enrollment->accounts, account.namespace, account.name) : NULL,
        .approved_host = find_approved_host(enrollment, csr),
        .expecting_host = by_token ? expectation_find_host(enrollment->hosts, &csr->claim) : NULL,
        .has_host = kube_cache_find(enrollment->hosts, index_hosts_by_user, csr->user)->count > 0,
        .requests_for_key = kube_cache_find(enrollment->requests, index_by_key_user, csr->user)->count,
    };
}

static bool duplicate_has_other_name(Enrollment *enrollment, const Host *host) {
    if (!host || !host->duplicate)
        return false;
    const char *user = host->duplicate->user;
    FOR_EACH(csr, kube_cache_find(enrollment->requests, index_by_key_user, user))
        if (!streq(((const Csr *)*csr)->claim.name, host->meta.name))
            return true;
    return kube_cache_find(enrollment->hosts, index_hosts_by_user, user)->count > 0;
}

static int compare_age(const void *a, const void *b) {
    const ObjectMeta *one = &((const Applicant *)a)->csr->meta, *other = &((const Applicant *)b)->csr->meta;
    /* Creation times are in whole seconds; the version of a request that nobody has touched tells the rest. */
    uint64_t first = kube_version_number(one->resource_version), second = kube_version_number(other->resource_version);
    if (one->created.seconds != other->created.seconds)
        return one->created.seconds < other->created.seconds ? -1 : 1;
    return (first > second) - (first < second);
}

static void reconcile(const Pass *pass, Plan *plan, void *userdata) {
    Enrollment *enrollment = userdata;
    AUTO(free) char *key = kube_key(pass->namespace, pass->name);
    map_remove(&enrollment->creating, key);

    EnrollmentView view = {
        .pass = pass,
        .host = kube_cache_get(enrollment->hosts, pass->namespace, pass->name),
        .report = kube_cache_get(enrollment->reports, pass->namespace, pass->name),
        .pending_hosts = count_pending_hosts(enrollment, pass->namespace),
        .max_pending_hosts = enrollment->max_pending_hosts,
        .watch_filter = enrollment->manager->options->watch_filter,
    };
    view.duplicate_has_other_name = duplicate_has_other_name(enrollment, view.host);
    FOR_EACH(csr, kube_cache_find(enrollment->requests, index_by_key, key))
        *LIST_APPEND(&view.applicants) = look_up(enrollment, *csr);
    LIST_SORT(&view.applicants, compare_age);
    if (enrollment_decide(plan, &view))
        map_put(&enrollment->creating, key, enrollment);
    free(view.applicants.items);
}

static void enqueue_request(Enrollment *enrollment, const Csr *csr) {
    AUTO(free) char *key = csr ? index_by_key(csr) : NULL;
    if (!key)
        return;
    char *name = key;
    const char *namespace = strsep(&name, "/"), *served = enrollment->manager->options->namespace;
    if (!served || streq(namespace, served))
        reconciler_enqueue(enrollment->reconciler, namespace, name);
}

static void on_review(void *userdata) {
    Enrollment *enrollment = userdata;
    KUBE_CACHE_FOR_EACH(Csr, csr, enrollment->requests)
        enqueue_request(enrollment, csr);
}

static void on_request(const void *before, const void *after, void *userdata) {
    Enrollment *enrollment = userdata;
    const Csr *csr = after ?: before;
    enqueue_request(enrollment, before);
    enqueue_request(enrollment, after);
    FOR_EACH(each, kube_cache_find(enrollment->hosts, index_hosts_by_duplicate, csr ? csr->user : NULL)) {
        const ObjectMeta *host = *each;
        reconciler_enqueue(enrollment->reconciler, host->namespace, host->name);
    }
}

static void on_host(const void *before, const void *after, void *userdata) {
    Enrollment *enrollment = userdata;
    const Host *earlier = before, *host = after ?: before;
    if (!host)
        return;
    AUTO(free) char *key = kube_key(host->meta.namespace, host->meta.name);
    map_remove(&enrollment->creating, key);
    if (host->enrollment || host->duplicate || kube_cache_find(enrollment->requests, index_by_key, key)->count > 0)
        reconciler_enqueue(enrollment->reconciler, host->meta.namespace, host->meta.name);

    /* These two can concern a request for another name. */
    FOR_EACH(csr, kube_cache_find(enrollment->requests, index_by_key_user, host->spec.user))
        enqueue_request(enrollment, *csr);
    if (host->spec.expect && !host->spec.user && (!earlier || earlier->meta.generation != host->meta.generation))
        timer_start_within(&enrollment->review, REVIEW_DELAY);
}

static void on_account(const void *before, const void *after, void *userdata) {
    Enrollment *enrollment = userdata;
    const ObjectMeta *account = after ?: before;
    if (account && text_after_prefix(account->name, TOKEN_ACCOUNT_PREFIX))
        timer_start_within(&enrollment->review, REVIEW_DELAY);
}

Enrollment *enrollment_new(Manager *manager, size_t max_pending_hosts) {
    Enrollment *enrollment = NEW(Enrollment);
    *enrollment = (Enrollment){.manager = manager, .max_pending_hosts = max_pending_hosts};
    timer_init(&enrollment->review, manager->loop, on_review, enrollment);
    enrollment->reconciler = reconciler_new(manager, "enrollment", reconcile, enrollment);
    enrollment->requests = reconciler_watch(enrollment->reconciler, &csr_kind, on_request);
    enrollment->hosts = reconciler_watch(enrollment->reconciler, &host_kind, on_host);
    enrollment->accounts = reconciler_watch(enrollment->reconciler, &service_account_kind, on_account);
    enrollment->reports = reconciler_watch(enrollment->reconciler, &report_kind, NULL);
    return enrollment;
}

void enrollment_free(Enrollment *enrollment) {
    timer_clear(&enrollment->review);
    map_clear(&enrollment->creating);
    free(enrollment);
}

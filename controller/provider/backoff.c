#include "controller/provider/backoff.h"

#include <sys/param.h>

#include "controller/provider/group.h"

#define FREE_FAILURES 1 /* one may be the host's fault */
#define FIRST_DELAY_SECONDS 30
#define LONGEST_DELAY_SECONDS 600
#define MEMORY_SECONDS 3600

static char *index_by_failed_group(const void *object) {
    const Host *host = object;
    const HostFailure *failure = host->status.last_failure;
    bool is_latest_result = failure && meta_annotation(&host->meta, ANNOTATION_FAILED_BOOTSTRAP);
    return is_latest_result && failure->group ? kube_key(host->meta.namespace, failure->group) : NULL;
}

static int64_t delay_after(int64_t failures) {
    int64_t delay = FIRST_DELAY_SECONDS;
    for (int64_t n = FREE_FAILURES + 1; n < failures && delay < LONGEST_DELAY_SECONDS; n++)
        delay *= 2;
    return MIN(delay, LONGEST_DELAY_SECONDS);
}

Backoff backoff_of_group(KubeCache *hosts, const char *namespace, const char *group, Timestamp now) {
    AUTO(free) char *key = kube_key(namespace, group);
    if (kube_cache_find(hosts, index_by_failed_group, key)->count == 0)
        return (Backoff){0};

    /* A machine that was claimed after a failure, and works, shows that the template does. */
    int64_t since = now.seconds - MEMORY_SECONDS;
    FOR_EACH(item, kube_cache_find(hosts, group_index_of_provisioned_hosts, key))
        since = MAX(since, ((const Host *)*item)->spec.assignment->claim_time.seconds);

    Backoff backoff = {0};
    FOR_EACH(item, kube_cache_find(hosts, index_by_failed_group, key)) {
        const Host *host = *item;
        const HostFailure *failure = host->status.last_failure;
        if (failure->time.seconds <= since)
            continue;
        backoff.failures += failure->count;
        if (!backoff.latest || failure->time.seconds > backoff.latest->status.last_failure->time.seconds)
            backoff.latest = host;
    }
    if (!backoff.latest || backoff.failures <= FREE_FAILURES)
        return (Backoff){0};
    backoff.until.seconds = backoff.latest->status.last_failure->time.seconds + delay_after(backoff.failures);
    return backoff.until.seconds > now.seconds ? backoff : (Backoff){0};
}

/* A template that cannot work must not run on host after host, so a group whose bootstraps keep failing claims ever
 * more slowly. All of it is worked out from the hosts' status.lastFailure. */
#pragma once

#include "lib/api/host.h"
#include "lib/kube/cache.h"

typedef struct Backoff {
    int64_t failures;
    const Host *latest; /* where the last of them was; NULL if there is no need to wait */
    Timestamp until;
} Backoff;

Backoff backoff_of_group(KubeCache *hosts, const char *namespace, const char *group, Timestamp now);

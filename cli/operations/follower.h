/* Watches objects that the controller is to change, and notices if there is no controller to do so. */
#pragma once

#include "cli/common/command.h"
#include "cli/explain/explainer.h"
#include "lib/kube/cache.h"

#define NO_DEADLINE UINT64_MAX

/* Starts as {0}, and must not move. */
typedef struct Follower {
    Cli *cli;
    KubeCache *cache;
    const char *trouble; /* why nothing can be expected to change, or NULL; it holds until the next wait */

    Explainer explainer;
    bool changed;
    Usec check_at;
    unsigned failed_checks; /* of the controller, in a row */
} Follower;

/* Returns when the cache is filled. */
MUST_USE int follower_start(Follower *follower, Cli *cli, const KubeScope *scope, Error *error);
/* Returns when an object or `trouble` may have changed. Else -EINTR, or -ETIMEDOUT at the monotonic `deadline`. */
MUST_USE int follower_wait(Follower *follower, SubjectType type, const char *awaited, Usec deadline, Error *error);

void follower_clear(Follower *follower);
DEFINE_AUTO_CLEAR(Follower, follower_clear)

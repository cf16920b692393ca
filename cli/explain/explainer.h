/* Reads the objects around a subject from the API server, and explains them, once or again and again. */
#pragma once

#include "cli/explain/walk.h"
#include "lib/base/map.h"
#include "lib/kube/watch.h"

/* A controller is blamed only if it still looks at fault after this long: longer than a leader leaves between renewals,
 * and than it needs for a change that was just made. */
#define SECOND_LOOK_AFTER SECONDS(3)

/* Starts with just the first two members set, and `watching` if explainer_await_change() is to end early. */
typedef struct Explainer {
    KubeClient *client;
    Subject subject;
    bool watching;

    /* From the latest reading. */
    Facts facts;
    Explanation explanation;
    const KubeKind *missing_kind; /* the first that the server lacks */

    Map watches;
    bool changed;
    char *renewals; /* of the leaders' Leases */
    Usec renewal_seen_at;
} Explainer;

/* -ENOENT if the subject does not exist, and -ENOSYS if its kind does not. */
MUST_USE int explainer_run(Explainer *explainer, Error *error);
/* Returns when an object that was looked for changes, or at the monotonic `deadline`. */
MUST_USE int explainer_await_change(Explainer *explainer, Usec deadline, Error *error);

void explainer_clear(Explainer *explainer);
DEFINE_AUTO_CLEAR(Explainer, explainer_clear)

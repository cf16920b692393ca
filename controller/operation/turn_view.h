/* All that the decision about one turn is made from. All is borrowed. */
#pragma once

#include "controller/drain/drain.h"
#include "controller/operation/standing.h"
#include "controller/operation/target.h"
#include "controller/runtime/reconciler.h"

typedef struct TurnView {
    const Pass *pass;
    const Target *target;
    Slot slot;
    const Turn *turn;
    const Operation *operation; /* NULL if it is gone, has ended or is not for this host, and then so is the next */
    const LedgerEntry *entry;
    bool may_start;
    KubeObjects fellows; /* the hosts that have a turn in that operation, this one included */
    bool is_caught_up;   /* the cache has every host's write that came before this one's latest */
    bool has_logs_secret;
    KubernetesSource *kubernetes; /* for an upgrade; may be NULL */
    NodeContents contents;
} TurnView;

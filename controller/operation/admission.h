/* Gives hosts their turns, and gives up on those that cannot have one. */
#pragma once

#include "controller/operation/standing.h"
#include "controller/operation/target.h"
#include "controller/runtime/reconciler.h"

typedef struct OperationView {
    const Pass *pass;
    const Operation *operation;
    const OperationKind *kind;
    Ledger *ledger;
    const TargetCaches *caches;
    KubeObjects turns; /* the hosts that it has now */
    bool lacks_secret; /* for a redirect */
} OperationView;

/* Returns how many turns it has planned. */
size_t admission_plan(Plan *plan, const OperationView *view);

/* All that is known when a FerruleRemediation is decided on. Whatever is missing is NULL. */
#pragma once

#include "controller/runtime/reconciler.h"
#include "lib/api/host.h"
#include "lib/api/machine.h"
#include "lib/api/operation.h"
#include "lib/api/remediation.h"
#include "lib/api/report.h"

typedef struct RemediationView {
    const Pass *pass;
    const Remediation *self;
    const Machine *machine;
    const Cluster *cluster;
    const Host *host; /* the one that holds the Machine's assignment */
    const Report *report;
    /* The operations are the only record of the tries. One that is deleted is made again under the same name, and so
     * does not run again. */
    int64_t tries;
    const Operation *operation; /* of the latest try */
    const char *fresh_id;       /* for ANNOTATION_REMEDIATION_ID, if it lacks one */
} RemediationView;

/* All that is known about the open requests for one name. */
#pragma once

#include "controller/runtime/reconciler.h"
#include "lib/api/csr.h"
#include "lib/api/names.h"
#include "lib/api/report.h"

/* On a host whose spec.expect has had its key, so that clearing spec.user is not undone at once. */
#define ANNOTATION_EXPECTATION_MET FERRULE_PREFIX "expectation-met"

/* A request, and what it leads to. All but the request may be NULL. */
typedef struct Applicant {
    const Csr *csr;
    const ObjectMeta *token;    /* the ServiceAccount of the requester's name */
    const Host *approved_host;  /* has the key in spec.user, whatever its name */
    const Host *expecting_host; /* has a spec.expect that the claim meets */
    bool has_host;              /* some host, in any namespace, has the key in spec.user */
    size_t requests_for_key;    /* open ones, this among them */
} Applicant;

typedef struct EnrollmentView {
    const Pass *pass;
    const Host *host; /* of the name that is asked for; these two may be NULL */
    const Report *report;
    LIST_OF(Applicant) applicants; /* oldest first */
    bool duplicate_has_other_name; /* the server in the host's status.duplicate has been renamed */
    size_t pending_hosts;          /* in the namespace */
    size_t max_pending_hosts;
    const char *watch_filter;
} EnrollmentView;

/* Where each Kubernetes distribution keeps its programs and files. A new one is a row, and a release hook. */
#pragma once

#include "lib/base/list.h"

/* Lists are words with blanks between them. What a distribution lacks is NULL. */
typedef struct Distribution {
    const char *program;          /* what has the kubelet in it, and tells its version */
    const char *version_argument; /* NULL for --version */
    bool has_own_runtime;
    const char *processes;       /* what a running kubelet is called */
    const char *certificate;     /* the kubelet's */
    const char *kubeconfig;      /* the kubelet's, if that may hold the certificate itself */
    const char *flag_files;      /* in the order in which the kubelet's unit passes them on: a later one wins */
    const char *made_by_joining; /* a folder that is made when a kubelet first joins, and not again */
    const char *membership;      /* paths that are there only on a member of a cluster */
    const char *own_files;       /* patterns for what is never the site's, however old */
    const char *volumes;         /* where its own storage class keeps data */
} Distribution;

typedef struct DistributionList {
    const Distribution *items;
    size_t count;
} DistributionList;
extern const DistributionList distributions;

/* By the name of its `program`; NULL if there is none. */
const Distribution *distribution_find(const char *program);

/* The words of one member, of all rows in their order. */
#define DISTRIBUTIONS_LIST(member) distributions_list(offsetof(Distribution, member))
StringList distributions_list(size_t member);

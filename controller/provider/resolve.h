/* From intent to resolution: whether a host fits a demand, with which ports and disks, and which host is best. Pure.
 * The demand must have passed demand_validate(). */
#pragma once

#include "controller/provider/demand.h"
#include "lib/api/host.h"
#include "lib/api/profile.h"
#include "lib/api/report.h"

typedef struct Candidate {
    const Host *host;
    const Report *report; /* may be NULL */
    bool picked;          /* another machine is claiming it just now */
    KubeObjects profiles; /* all of its namespace; borrowed */
} Candidate;
typedef LIST_OF(Candidate) CandidateList;

/* Returns NULL, having filled in all of the assignment that depends on the host; or the first requirement that the host
 * fails, in words, allocated. `ret` may be NULL, and needs clearing whatever the result. */
char *resolve_assignment(const Demand *demand, const Candidate *candidate, Assignment *ret);
/* False for a candidate that lacks a host. */
bool resolve_fits(const Demand *demand, const Candidate *candidate);

/* Whether it is reserved for the demand's group, is not ready, and looks as if it will be. */
bool resolve_is_awaited(const Demand *demand, const Candidate *candidate);

/* Whether it has the labels and hardware, be it free or not. */
bool resolve_is_of_kind(const Demand *demand, const Candidate *candidate);

/* For when none fits: how many hosts fell at each requirement. Allocated. */
char *resolve_explain(const Demand *demand, const CandidateList *candidates);

/* Of two hosts that fit, the one with the lower rank is taken. The members count in this order. */
typedef struct Rank {
    int64_t affinity;
    int64_t gpus;
    int64_t is_suspect; /* or one broken host that is the smallest would stop its group for good */
    int64_t keeps_others_data;
    int64_t memory_gib; /* what the kernel can use differs a little between equal servers */
    int64_t cores;
    int64_t failed_last_time;
} Rank;

/* The candidate must have a report. */
Rank rank_of(const Demand *demand, const Candidate *candidate);
int rank_compare(const Rank *a, const Rank *b);

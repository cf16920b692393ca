/* Ends a host's reservation, and its records of kept disks, once they serve nobody. Pure. */
#pragma once

#include "controller/runtime/plan.h"
#include "lib/api/kept_disk.h"

/* A move or a restore brings objects back one by one, and a rollout pauses between Machines. */
#define RESERVATION_GRACE_SECONDS 600

typedef enum GroupNeed {
    NEED_UNKNOWN, /* nothing is changed */
    NEED_PRESENT,
    NEED_ABSENT, /* it may come back */
    NEED_OVER,   /* the group or its Cluster is being deleted */
} GroupNeed;

typedef struct ReservationView {
    const Host *host;
    const Report *report; /* may be NULL */
    Timestamp now;
    GroupNeed host_need;         /* of the group that it is reserved for */
    const GroupNeed *disk_needs; /* of each kept disk's Cluster */
} ReservationView;

void reservation_decide(Plan *plan, const ReservationView *view);

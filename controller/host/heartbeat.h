/* Judges a host's heartbeat by our own clock: what counts is when we saw its Lease change, not the time written in it.
 */
#pragma once

#include "lib/kube/lease.h"

/* What has been seen of one Lease since this process started. Times are monotonic. */
typedef struct HeartbeatRecord {
    Usec last_beat; /* 0: none yet */
    char *earlier_holder;
    Usec last_clash; /* when the holder last changed back to the one before */
} HeartbeatRecord;

typedef enum Heartbeat {
    HEARTBEAT_UNDECIDED, /* we have not listened for long enough, so what was last said stands */
    HEARTBEAT_ALIVE,
    HEARTBEAT_LOST,
    HEARTBEAT_CLASHING, /* two servers hold one key */
} Heartbeat;

typedef struct HeartbeatStatus {
    Heartbeat state;
    bool could_miss_clash; /* it takes three beats to see one */
    int64_t limit_seconds;
    const char *boot_ids[2]; /* of a clash */
    Usec valid_for;          /* 0: until something changes */
} HeartbeatStatus;

/* `before` is NULL for a new Lease. */
void heartbeat_note(HeartbeatRecord *record, const Lease *before, const Lease *after, Usec now);
void heartbeat_record_free(HeartbeatRecord *record);

/* `listening_since` is when the present unbroken watch on Leases began, or 0 if there is none. `record` may be NULL. */
HeartbeatStatus heartbeat_judge(const HeartbeatRecord *record, const Lease *lease, Usec listening_since, Usec now);

/* Judges a host's heartbeat by our own clock: what counts is when we saw its Lease change, not the time written in it.
 */
#pragma once

#include "lib/kube/lease.h"

/* The watch on Leases since this process started. Starts as {0}. */
typedef struct Listening {
    Usec first_began;
    Usec unbroken_since; /* 0 during an outage */
    Usec excused;        /* all the time that does not count as silence: outages, and hosts' way back after each */
} Listening;

/* With the state of the cache, whenever that changes. */
void listening_note(Listening *listening, Usec live_since, Usec blind_since);

/* What has been seen of one Lease since this process started. Times are monotonic. */
typedef struct HeartbeatRecord {
    Usec last_beat;      /* 0: none yet */
    Usec excused_before; /* the listening's, at that beat */
    char *earlier_holder;
    Usec last_clash; /* when the holder last changed back to the one before */
    bool is_awaited; /* for lease_tracker.c: it was alive at its host's last pass */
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
void heartbeat_note(HeartbeatRecord *record, const Lease *before, const Lease *after, const Listening *listening,
                    Usec now);
void heartbeat_record_free(HeartbeatRecord *record);

/* `record` may be NULL. */
HeartbeatStatus heartbeat_judge(const HeartbeatRecord *record, const Lease *lease, const Listening *listening,
                                Usec now);

/* What was on the host before the data ran, so that a release can tell what came with the cluster. It is kept in the
 * assignment's work folder. docs/reference/state.md has the format. */
#pragma once

#include "agent/work/run.h"
#include "lib/base/schema.h"

typedef struct Snapshot {
    int64_t start_time; /* in seconds since the epoch, as is the next; 0 for a Node that was there first */
    int64_t end_time;   /* 0 until what the data did to units has been noted */
    bool adopted;       /* no data ran here, so some of `files` may be the cluster's */
    char *runner_unit;
    StringList files;             /* in the folders that clusters write to; sorted */
    StringMap cni_configurations; /* their text, by path */
    StringMap network;            /* empty if it is not known */
    StringMap unit_links;         /* their targets, by path */
    StringList active_units;
    StringMap added_unit_links;
    StringList started_units;
} Snapshot;
DECLARE_SCHEMA(snapshot, Snapshot)

/* Before the data runs, and after it. */
MUST_USE int snapshot_take(const Run *run, Snapshot *ret, Error *error);
MUST_USE int snapshot_finish(const Run *run, Snapshot *snapshot, Error *error);

/* For a release. Where bootstrap has left none, it is worked out from the files' ages, before any hook changes them.
 * `time_limit_seconds` bounds what counts as the work of data that never ended. */
MUST_USE int snapshot_recall(const Run *run, int64_t time_limit_seconds, Snapshot *ret, Error *error);

bool snapshot_has_file(const Snapshot *snapshot, const char *path);

/* What was on the host before the data ran, so that a release can tell what came with the cluster. It is kept in the
 * assignment's work folder. */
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

MUST_USE int snapshot_save(const Run *run, const Snapshot *snapshot, Error *error);
MUST_USE int snapshot_load(const Run *run, Snapshot *ret, Error *error);
bool snapshot_has_file(const Snapshot *snapshot, const char *path);

/* Looks at the host for its snapshot. */
#pragma once

#include "agent/bootstrap/snapshot.h"

/* Before the data runs, and after it. */
MUST_USE int snapshot_take(const Run *run, Snapshot *ret, Error *error);
MUST_USE int snapshot_finish(const Run *run, Snapshot *snapshot, Error *error);

/* For a release. Where bootstrap has left none, it is worked out from the files' ages, before any hook changes them.
 * `time_limit_seconds` bounds what counts as the work of data that never ended. */
MUST_USE int snapshot_recall(const Run *run, int64_t time_limit_seconds, Snapshot *ret, Error *error);
/* For a reset, which has no bootstrap to go by. Only what is younger than the host's joining counts as the cluster's.
 */
MUST_USE int snapshot_infer(const Run *run, Snapshot *ret, Error *error);

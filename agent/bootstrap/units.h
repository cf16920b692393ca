/* The systemd units that bootstrap data enables, masks or starts. They are found by comparing the host before and after
 * the data, so what an administrator does later is never taken for the data's work. Without systemd there are none. */
#pragma once

#include "agent/bootstrap/snapshot.h"

MUST_USE int units_note_start(Snapshot *snapshot, Error *error);
/* What was made after the snapshot's `end_time` does not count. */
MUST_USE int units_note_end(const Run *run, Snapshot *snapshot, Error *error);

/* Stops, disables and unmasks them. */
MUST_USE int units_undo(const Run *run, const Snapshot *snapshot, Error *error);

/* Installing a Debian package starts its service, but only the first time. So the services that earlier data got in
 * that way, and that its release has stopped, are started for the next data. */
void units_start_installed_services(const Run *run);

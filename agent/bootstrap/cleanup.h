/* Takes a cluster off a host: the steps that a release and a reset share. docs/bootstrap.md lists them. */
#pragma once

#include "agent/bootstrap/snapshot.h"

#define STEP_UNDO "undo"
#define REBOOT_AFTER_CLEANING "cleanup" /* in the record's `reboots` */

/* Until then the container runtime may be down, and a daemon that is about to start would be missed. */
void cleanup_await_boot(Run *run);

/* These two return 1 to go on. Otherwise the record says what has become of the work. The second is the last look; it
 * sets `ret_why_reboot` if the host is clean only after a reboot. */
MUST_USE int cleanup_host(Run *run, const Snapshot *snapshot, Error *error);
MUST_USE int cleanup_verify(Run *run, const Snapshot *snapshot, bool reboot_is_ordered, char **ret_why_reboot,
                            Error *error);

/* Whether a step that has failed gets a reboot and another try. If so, that is now among the record's `reboots`. */
bool cleanup_claim_reboot(const Run *run, const char *step, bool reboot_is_ordered);

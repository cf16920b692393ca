/* Whether a person may have a host reset, and with which cleanup. Pure. */
#pragma once

#include "lib/api/host.h"

/* -EBUSY if one of `machines`, the namespace's FerruleMachines as a JSON array, still counts on that assignment. */
MUST_USE int release_order_check_machines(const Host *host, const char *assignment_id, const json_t *machines,
                                          Error *error);

/* -EBUSY if one of `machines`, the namespace's Machines, has the host's Node and has not drained it. */
MUST_USE int release_order_check_owners(const Host *host, const json_t *machines, Error *error);

/* For a host without an assignment whose agent still has `held`: what is known of that assignment, with its release.
 * `asked` may be CLEANUP_UNSET. */
MUST_USE int release_order_for_free_host(const Host *host, const WorkResult *held, Cleanup asked, json_t **ret,
                                         Error *error);

/* Answers to Cluster API's Runtime SDK. Anyone may have sent the request, so it is only ever read. Pure. */
#pragma once

#include "lib/base/json.h"

#define HOOKS_API_VERSION "hooks.runtime.cluster.x-k8s.io/v1alpha1"
#define HANDLER_CAN_UPDATE_MACHINE "can-update-machine"
#define HANDLER_CAN_UPDATE_MACHINE_SET "can-update-machine-set"
#define HANDLER_UPDATE_MACHINE "update-machine"

json_t *answer_discovery(void);

/* An answer's patches say which differences we can make up for. Cluster API replaces the Machine if any other is left.
 */
json_t *answer_can_update_machine(const json_t *request);
json_t *answer_can_update_machine_set(const json_t *request);

/* Whether an UpdateMachine request is about one of our Machines. Any other has had nothing claimed, and so is done. */
bool request_is_for_our_machine(const json_t *request);
/* `wait` is NULL for an update that is done. */
json_t *answer_update_machine(const char *wait);

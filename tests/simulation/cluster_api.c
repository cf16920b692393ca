#include "tests/simulation/cluster_api.h"

#include "lib/api/ferrule_machine.h"
#include "lib/base/text.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/scheduler.h"
#include "tests/simulation/settled.h"
#include "tests/simulation/store.h"

#define LONGEST_STEP SECONDS(4)

static Timer timer;

bool cluster_api_is_paused(void) {
    return json_is_true(json_at(store_get(&cluster_kind, CLUSTER), "spec.paused"));
}

static void say_deleting(const char *name, Reason reason) {
    trace("Machine %s: %s", name, reason_name(reason));
    store_set(&machine_kind, name, "status.conditions",
              json_pack("[{s:s, s:s, s:s}]", "type", CAPI_CONDITION_DELETING, "status", "True", "reason",
                        reason_name(reason)));
}

static void delete_further(const char *name) {
    Reason reason = stored_reason(store_get(&machine_kind, name), CAPI_CONDITION_DELETING);
    if (!reason && sabotage != SABOTAGE_DRAIN) {
        say_deleting(name, REASON_DrainingNode);
    } else if (store_get(&ferrule_machine_kind, name)) {
        if (reason)
            invariants_note_order(name);
        store_delete(&ferrule_machine_kind, name, NULL);
        say_deleting(name, REASON_WaitingForInfrastructureDeletion);
    } else {
        store_set(&machine_kind, name, "metadata.finalizers", json_null());
    }
}

static void step(UNUSED void *userdata) {
    AUTO(string_list_clear) StringList deleting = {0};
    FOR_EACH(stored, store_objects())
        if (stored->kind == &machine_kind && json_at(stored->json, "metadata.deletionTimestamp"))
            string_list_add(&deleting, stored->name);
    if (deleting.count == 0 || cluster_api_is_paused())
        return;
    FOR_EACH(name, &deleting)
        delete_further(*name);
    cluster_api_nudge();
}

void cluster_api_nudge(void) {
    if (!timer_is_running(&timer))
        timer_start(&timer, chance_delay(LONGEST_STEP));
}

void cluster_api_start(void) {
    timer_init(&timer, NULL, step, NULL);
}

void cluster_api_stop(void) {
    timer_clear(&timer);
}

#include "tests/simulation/history.h"

#include "tests/simulation/agent.h"
#include "tests/simulation/cluster_api.h"
#include "tests/simulation/controllers.h"
#include "tests/simulation/faults.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/network.h"
#include "tests/simulation/operations.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/settled.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/users.h"
#include "tests/simulation/watches.h"

#define QUIET_SPELL SECONDS(3)
#define TIME_TO_SETTLE MINUTES(20) /* twice the longest that a failing group waits */

Sabotage sabotage;
const char *const sabotage_names[] = {"",         "resource-versions", "records",       "boot-ids",   "drain",
                                      "restarts", "early-success",     "order-records", "kept-disks", "replicas",
                                      NULL};

/* For each size of fleet, the objects of Available hosts, which would be the same work in every history. */
static StoredList openings[MAX_SERVERS];

static const AgentOperations agent_operations = {agent_new, agent_nudge, agent_free};

static void on_write(const Stored *changed, const json_t *before, bool gone) {
    invariants_check_write(changed->kind, changed->name, before, gone ? NULL : changed->json);
    watches_announce(changed, gone);
}

static void end_world(void) {
    controllers_stop();
    cluster_api_stop();
    servers_destroy();
    network_clear();
    store_clear();
    faults_clear();
    users_clear();
    operations_clear();
    storage_clear();
    invariants_clear();
}

static void settle(void) {
    for (Usec waited = 0; !invariants_violation(); waited += QUIET_SPELL) {
        uint64_t writes = tally.writes;
        scheduler_run_for(QUIET_SPELL);
        bool quiet = tally.writes == writes && network_is_idle() && watches_are_idle();
        AUTO(free) char *fault = quiet ? settled_find_fault() : xstrdup("the writes do not stop");
        if (!fault)
            return;
        if (waited >= TIME_TO_SETTLE)
            invariants_fail("it does not settle: %s", fault);
        else if (quiet)
            users_follow_advice();
    }
}

void histories_init(void) {
    store_observe(on_write);
    FOR_EACH_IN_ARRAY(opening, openings) {
        scheduler_reset(0);
        servers_create((size_t)(opening - openings) + 1, &agent_operations);
        users_create_fleet();
        controllers_start();
        cluster_api_start();
        settle();
        if (invariants_violation())
            abort();
        *opening = store_back_up();
        end_world();
    }
    tally = (Tally){0};
}

void histories_clear(void) {
    FOR_EACH_IN_ARRAY(opening, openings)
        stored_list_clear(opening);
}

/* Each kind of trouble is absent from some histories and thick in others, which finds more than an even mix. */
static int some_percent(int most) {
    return chance(50) ? (int)chance_below((uint64_t)most) + 1 : 0;
}

static void storm(bool with_operations) {
    weather.bad_requests = some_percent(25);
    weather.bad_watches = some_percent(25);
    weather.crashes = some_percent(4);
    weather.bad_hooks = some_percent(25);
    if (chance(10))
        controllers_split();
    if (with_operations)
        operations_add();
    else
        users_add_machine();
    if (chance(25))
        (with_operations ? operations_add : users_add_machine)();
    /* Most are short. A few are long enough for heartbeats to be lost and for hosts to change hands many times. */
    bool long_one = chance(3);
    for (uint64_t left = 1 + chance_below(long_one ? 40 : 7); left > 0 && !invariants_violation(); left--) {
        scheduler_run_for(chance_delay(long_one ? MINUTES(2) : SECONDS(16)));
        faults_strike(with_operations);
    }
    scheduler_run_for(chance_delay(SECONDS(16)));
}

char *history_run(uint64_t seed) {
    scheduler_reset(seed);
    bool with_operations = chance(12);
    bool with_storage = !with_operations && chance(12);
    if (with_storage)
        storage_begin(chance(10));
    size_t size = with_operations ? MAX_SERVERS : chance(35) ? 1 : chance(90) ? 2 : 3;
    store_restore(&openings[size - 1]);
    servers_create(size, &agent_operations);
    controllers_start();
    cluster_api_start();
    if (with_operations) {
        for (uint64_t left = 1 + chance_below(size); left > 0; left--)
            users_add_machine_of(chance(70));
        settle();
    } else if (with_storage) {
        users_add_machine();
        settle();
        users_delete_machine();
    } else if (chance(10)) {
        server_join_by_hand(&servers.items[size - 1]);
        settle();
        users_adopt(servers.items[size - 1].name);
    }
    storm(with_operations);
    faults_heal();
    settle();
    char *violation = xstrdup(invariants_violation());
    end_world();
    return violation;
}

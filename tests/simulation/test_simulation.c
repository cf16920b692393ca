/* A few histories under the sanitizers, and proof that each check can fail. */
#include "tests/unit/unit.h"

#include "tests/simulation/history.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/scheduler.h"

#define HISTORIES 200

TEST(the_invariants_hold) {
    sabotage = SABOTAGE_NONE;
    tally = (Tally){0};
    for (int seed = 1; seed <= HISTORIES; seed++) {
        AUTO(free) char *violation = history_run((uint64_t)seed);
        if (violation)
            fail_msg("%s. See: ./dev simulate --replay %d", violation, seed);
    }
    assert_true(tally.bootstraps > HISTORIES / 2 && tally.links > HISTORIES / 2 && tally.resets > HISTORIES / 20);
    assert_true(tally.restores > 0 && tally.reuses > 0 && tally.adoptions > 0 && tally.operations > HISTORIES / 10);
}

static uint64_t steps_of(uint64_t seed) {
    uint64_t before = scheduler_steps();
    free(history_run(seed));
    return scheduler_steps() - before;
}

TEST(a_seed_replays) {
    uint64_t steps[5];
    for (size_t seed = 0; seed < ARRAY_SIZE(steps); seed++)
        steps[seed] = steps_of(seed);
    for (size_t seed = ARRAY_SIZE(steps); seed-- > 0;)
        assert_int_equal(steps_of(seed), steps[seed]);
}

static void assert_caught(Sabotage what, const char *invariant) {
    sabotage = what;
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        AUTO(free) char *violation = history_run(seed);
        if (violation && strstr(violation, invariant))
            return;
    }
    fail_msg("without %s, no history shows that %s", sabotage_names[what], invariant);
}

TEST(each_missing_guard_is_caught) {
    assert_caught(SABOTAGE_RESOURCE_VERSIONS, "a host has two machines");
    assert_caught(SABOTAGE_RESOURCE_VERSIONS, "a machine has two hosts");
    assert_caught(SABOTAGE_RECORDS, "a bootstrap runs twice");
    assert_caught(SABOTAGE_ORDER_RECORDS, "an operation runs twice");
    assert_caught(SABOTAGE_EARLY_SUCCESS, "more hosts are down than maxUnavailable");
    assert_caught(SABOTAGE_EARLY_SUCCESS, "two control-plane hosts are down");
    assert_caught(SABOTAGE_DRAIN, "a release without an order");
    assert_caught(SABOTAGE_BOOT_IDS, "a Node is linked to the wrong host");
    assert_caught(SABOTAGE_RESTARTS, "it does not settle");
    assert_caught(SABOTAGE_KEPT_DISKS, "a disk with contents is given to another group");
    assert_caught(SABOTAGE_REPLICAS, "is stranded by its reservation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_invariants_hold),
        cmocka_unit_test(a_seed_replays),
        cmocka_unit_test(each_missing_guard_is_caught),
    };
    histories_init();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    histories_clear();
    return failures;
}

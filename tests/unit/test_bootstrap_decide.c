/* The state machine of an assignment on the host. */
#include "tests/unit/unit.h"

#include "agent/orders/decision.h"

#define BOOTSTRAP "{'id': 'a', 'bootstrap': {'secretName': 's'}}"
#define ENDED "{'id': 'a'}"
#define ADOPT "{'id': 'a', 'adopt': true}"
#define RELEASE(cleanup) "{'id': 'a', 'release': {'cleanup': '" cleanup "'}}"
#define HELD(stage) "{'id': 'a', 'bootID': 'now', 'stage': '" stage "'}"
#define HELD_BEFORE_REBOOT(stage) "{'id': 'a', 'bootID': 'before', 'stage': '" stage "'}"
#define CLEANED "{'id': 'a', 'bootID': 'now', 'stage': 'Cleaned', 'outcome': {'message': 'Pods have run'}}"
#define DAMAGED "{'id': 'a', 'outcome': {'message': 'cut short'}}"
#define REFUSED "{'id': 'a', 'bootID': 'now', 'stage': 'Failed', 'untouched': true}"
#define OTHER "{'id': 'b', 'bootID': 'now', 'stage': 'Started'}"

enum {
    RUNNER = 1 << 0,
    RELEASED = 1 << 1,
    UNREADABLE = 1 << 2,
    DISABLED = 1 << 3,
    NO_HOST = 1 << 4,
    NO_REBOOTS = 1 << 5,
    ALL_FLAGS = (1 << 6) - 1,
};

typedef struct Case {
    const char *assignment;
    const char *record;
    unsigned flags;
    Action action;
    const char *report; /* "ID STATE REASON" */
    Action hindered;
} Case;

static Decision decide(const Case *given) {
    AUTO(assignment_clear) Assignment assignment = {0};
    AUTO(records_clear) Records records = {
        .released = given->flags & RELEASED,
        .problem = given->flags & UNREADABLE ? xstrdup("I/O error") : NULL,
    };
    decode_overlaid(&assignment_schema, given->assignment ?: "{}", NULL, &assignment);
    decode_overlaid(&record_schema, given->record ?: "{}", NULL, &records.held);
    return decide_assignment(&(Situation){
        .host_known = !(given->flags & NO_HOST),
        .assignment = given->assignment ? &assignment : NULL,
        .records = &records,
        .boot_id = "now",
        .runner_alive = given->flags & RUNNER,
        .provisioning = !(given->flags & DISABLED),
        .reboots_only_on_order = given->flags & NO_REBOOTS,
        .obstacle = {given->hindered, given->hindered ? REASON_RunnerFailed : REASON_NONE, (char *)"why"},
    });
}

static void check_cases(const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Decision decision = decide(&cases[i]);
        AUTO(work_result_clear) WorkResult report = decision.report;
        AUTO(free) char *said =
            xasprintf("%s %s %s", report.id ?: "", work_state_names[report.state], report.reason ?: "");
        if (decision.action != cases[i].action || !streq(text_trim(said), cases[i].report))
            fail_msg("case %zu: action %d and \"%s\", not %d and \"%s\"", i, decision.action, said, cases[i].action,
                     cases[i].report);
        assert_int_equal(decision.stop_bootstrap, streq(report.reason, "StoppingBootstrap"));
    }
}

TEST(bootstrap_and_adoption) {
    static const Case cases[] = {
        {BOOTSTRAP, NULL, 0, ACTION_BOOTSTRAP, "a Waiting Starting"},
        {BOOTSTRAP, NULL, 0, ACTION_BOOTSTRAP, "a Waiting RunnerFailed", ACTION_BOOTSTRAP},
        {BOOTSTRAP, NULL, RUNNER, ACTION_NONE, "a Waiting Starting", ACTION_BOOTSTRAP},
        {BOOTSTRAP, NULL, DISABLED, ACTION_NONE, "a Waiting ProvisioningDisabled"},
        {BOOTSTRAP, NULL, UNREADABLE, ACTION_NONE, "a Waiting StateUnreadable"},
        {BOOTSTRAP, NULL, RELEASED, ACTION_NONE, "a Failed AlreadyReleased"},
        {BOOTSTRAP, HELD("Releasing"), 0, ACTION_NONE, "a Failed AlreadyReleased"},
        {BOOTSTRAP, OTHER, 0, ACTION_NONE, "a Waiting AnotherAssignmentHeld"},
        {BOOTSTRAP, HELD("Preparing"), RUNNER, ACTION_NONE, "a Preparing Preparing"},
        {BOOTSTRAP, HELD_BEFORE_REBOOT("Preparing"), 0, ACTION_NONE, "a Failed BootstrapInterrupted"},
        {BOOTSTRAP, HELD("WantsReboot"), RUNNER, ACTION_NONE, "a Preparing Rebooting"},
        {BOOTSTRAP, HELD("WantsReboot"), 0, ACTION_REBOOT, "a Preparing Rebooting"},
        {BOOTSTRAP, HELD("WantsReboot"), 0, ACTION_REBOOT, "a Preparing RunnerFailed", ACTION_REBOOT},
        {BOOTSTRAP, HELD_BEFORE_REBOOT("WantsReboot"), 0, ACTION_BOOTSTRAP, "a Preparing Preparing"},
        {BOOTSTRAP, HELD("Started"), RUNNER, ACTION_NONE, "a Running Bootstrapping"},
        {BOOTSTRAP, HELD("Started"), 0, ACTION_NONE, "a Failed BootstrapInterrupted"},
        {BOOTSTRAP, HELD("Succeeded"), 0, ACTION_NONE, "a Succeeded", ACTION_BOOTSTRAP},
        {BOOTSTRAP, HELD("Failed"), 0, ACTION_NONE, "a Failed"},
        {BOOTSTRAP, DAMAGED, 0, ACTION_NONE, "a Failed RecordDamaged"},
        {ENDED, HELD_BEFORE_REBOOT("Succeeded"), DISABLED, ACTION_NONE, "a Succeeded"},
        {ENDED, HELD("WantsReboot"), 0, ACTION_NONE, "a Failed BootstrapInterrupted"},
        {ENDED, NULL, 0, ACTION_NONE, "a Failed RecordMissing"},
        {ADOPT, NULL, 0, ACTION_ADOPT, "a Waiting Starting"},
        {ADOPT, HELD("Succeeded"), 0, ACTION_NONE, "a Succeeded"},
        {"{'id': '../a', 'adopt': true}", NULL, 0, ACTION_NONE, "../a Failed InvalidAssignment"},
    };
    check_cases(cases, ARRAY_SIZE(cases));
}

TEST(release_from_every_stage) {
    static const Case cases[] = {
        {RELEASE("GiveUp"), NULL, 0, ACTION_NONE, ""},
        {RELEASE("GiveUp"), HELD("Started"), RUNNER, ACTION_NONE, "a Running AssignmentWithdrawn"},
        {RELEASE("GiveUp"), HELD("Succeeded"), 0, ACTION_NONE, "a Succeeded AssignmentWithdrawn"},
        {RELEASE("Reboot"), NULL, 0, ACTION_MARK_RELEASED, "a Releasing CleaningUp"},
        {RELEASE("Reboot"), REFUSED, 0, ACTION_MARK_RELEASED, "a Releasing CleaningUp"},
        {RELEASE("Reboot"), OTHER, RUNNER, ACTION_MARK_RELEASED, "a Releasing CleaningUp"},
        {RELEASE("Reset"), NULL, RUNNER, ACTION_NONE, "a Releasing StoppingBootstrap"},
        {RELEASE("Reset"), HELD("Preparing"), RUNNER, ACTION_NONE, "a Releasing StoppingBootstrap"},
        {RELEASE("None"), HELD("Started"), RUNNER, ACTION_NONE, "a Releasing StoppingBootstrap"},
        {RELEASE("Reset"), HELD("WantsReboot"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("Started"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("Failed"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), DAMAGED, 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("Succeeded"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("Succeeded"), DISABLED, ACTION_NONE, "a ReleaseFailed ProvisioningDisabled"},
        {RELEASE("None"), HELD("Succeeded"), DISABLED, ACTION_MARK_RELEASED, "a Releasing CleaningUp"},
        {RELEASE("Shred"), HELD("Succeeded"), 0, ACTION_NONE, "a ReleaseFailed UnknownCleanup"},
        {RELEASE("Reset"), HELD("Releasing"), RUNNER, ACTION_NONE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("Releasing"), RUNNER, ACTION_NONE, "a ReleaseFailed RunnerFailed", ACTION_RELEASE},
        {RELEASE("Reset"), HELD_BEFORE_REBOOT("Releasing"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("ReleaseFailed"), 0, ACTION_RELEASE, "a ReleaseFailed", ACTION_RELEASE},
        {RELEASE("Reset"), HELD("ReleaseFailed"), RUNNER, ACTION_NONE, "a ReleaseFailed"},
        {RELEASE("Reset"), HELD("Verified"), 0, ACTION_MARK_RELEASED, "a Releasing CleaningUp", ACTION_RELEASE},
        {RELEASE("Reset"), HELD("Cleaned"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), CLEANED, 0, ACTION_REBOOT, "a Releasing Rebooting", ACTION_RELEASE},
        {RELEASE("Reset"), CLEANED, NO_REBOOTS, ACTION_NONE, "a ReleaseFailed RebootRequired"},
        {RELEASE("Reset"), HELD_BEFORE_REBOOT("Cleaned"), NO_REBOOTS, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), HELD("ReleaseWantsReboot"), 0, ACTION_REBOOT, "a Releasing Rebooting"},
        {RELEASE("Reset"), HELD_BEFORE_REBOOT("ReleaseWantsReboot"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reboot"), HELD("Cleaned"), NO_REBOOTS, ACTION_REBOOT, "a Releasing Rebooting"},
        {RELEASE("Reboot"), HELD("Cleaned"), 0, ACTION_REBOOT, "a Releasing Rebooting"},
        {RELEASE("Reboot"), HELD("Cleaned"), 0, ACTION_REBOOT, "a ReleaseFailed RunnerFailed", ACTION_REBOOT},
        {RELEASE("Reboot"), HELD_BEFORE_REBOOT("Cleaned"), 0, ACTION_RELEASE, "a Releasing CleaningUp"},
        {RELEASE("Reset"), NULL, UNREADABLE, ACTION_NONE, "a ReleaseFailed StateUnreadable"},
        {RELEASE("Reset"), NULL, RELEASED, ACTION_NONE, "a Released Released"},
    };
    check_cases(cases, ARRAY_SIZE(cases));
}

TEST(without_an_assignment) {
    static const Case cases[] = {
        {NULL, NULL, 0, ACTION_NONE, ""},
        {NULL, HELD("Succeeded"), NO_HOST, ACTION_NONE, "a Succeeded"},
        {NULL, HELD("Succeeded"), 0, ACTION_NONE, "a Succeeded AssignmentWithdrawn"},
        {NULL, HELD("ReleaseFailed"), 0, ACTION_NONE, "a ReleaseFailed AssignmentWithdrawn"},
    };
    check_cases(cases, ARRAY_SIZE(cases));
}

static void check_safety(const Case *given) {
    Decision decision = decide(given);
    AUTO(work_result_clear) WorkResult report = decision.report;
    bool ordered = given->assignment && strstr(given->assignment, "release");
    bool ours = given->record && !streq(given->record, OTHER);
    if (decision.action == ACTION_BOOTSTRAP) {
        assert_text(given->assignment, BOOTSTRAP);
        assert_true(!given->record || streq(given->record, HELD_BEFORE_REBOOT("WantsReboot")));
        assert_false(given->flags & (RUNNER | RELEASED | UNREADABLE | DISABLED));
    }
    if (decision.action == ACTION_RELEASE)
        assert_true(ordered && ours && !(given->flags & RUNNER));
    if (decision.action == ACTION_MARK_RELEASED || decision.stop_bootstrap || report.state == WORK_RELEASED)
        assert_true(ordered);
    if (!given->assignment)
        assert_int_equal(decision.action, ACTION_NONE);
}

TEST(nothing_runs_twice_and_only_an_order_destroys) {
    static const char *const assignments[] = {
        NULL, BOOTSTRAP, ENDED, ADOPT, RELEASE("Reset"), RELEASE("Reboot"), RELEASE("None")};
#define IN_BOTH_BOOTS(stage) HELD(stage), HELD_BEFORE_REBOOT(stage)
    static const char *const records[] = {
        NULL,
        OTHER,
        DAMAGED,
        REFUSED,
        IN_BOTH_BOOTS("Preparing"),
        IN_BOTH_BOOTS("WantsReboot"),
        IN_BOTH_BOOTS("Started"),
        IN_BOTH_BOOTS("Succeeded"),
        IN_BOTH_BOOTS("Failed"),
        IN_BOTH_BOOTS("Releasing"),
        IN_BOTH_BOOTS("ReleaseFailed"),
        IN_BOTH_BOOTS("ReleaseWantsReboot"),
        IN_BOTH_BOOTS("Cleaned"),
        IN_BOTH_BOOTS("Verified"),
    };
    FOR_EACH_IN_ARRAY(assignment, assignments)
        FOR_EACH_IN_ARRAY(record, records)
            for (unsigned flags = 0; flags <= ALL_FLAGS; flags++)
                check_safety(&(Case){*assignment, *record, flags});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bootstrap_and_adoption),
        cmocka_unit_test(release_from_every_stage),
        cmocka_unit_test(without_an_assignment),
        cmocka_unit_test(nothing_runs_twice_and_only_an_order_destroys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

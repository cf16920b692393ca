#include "tests/unit/unit.h"

#include "controller/host/heartbeat.h"

static const Listening unbroken = {1, 1};

static Lease beat(HeartbeatRecord *record, Lease before, const char *holder, unsigned second) {
    static char stamps[2][16];
    char *stamp = stamps[before.renew_time == stamps[0]];
    snprintf(stamp, sizeof stamps[0], "%u", second);
    Lease after = {.holder = (char *)holder, .renew_time = stamp, .duration_seconds = 60};
    heartbeat_note(record, &before, &after, &unbroken, SECONDS(second));
    return after;
}

TEST(silence_counts_only_while_we_listen) {
    static const struct {
        unsigned last_beat, outages[2][2], now; /* we listen from second 10 on; an outage's end is 0 while it lasts */
        Heartbeat state;
        unsigned valid_for;
    } cases[] = {
        {100, {{0}}, 159, HEARTBEAT_ALIVE, 1},
        {100, {{0}}, 160, HEARTBEAT_LOST, 0},
        {0, {{0}}, 20, HEARTBEAT_UNDECIDED, 50},
        {0, {{0}}, 70, HEARTBEAT_LOST, 0},
        {100, {{110, 0}}, 900, HEARTBEAT_UNDECIDED, 0},
        {100, {{120, 900}}, 910, HEARTBEAT_UNDECIDED, 60},
        {100, {{120, 900}}, 970, HEARTBEAT_LOST, 0},
        {100, {{120, 121}, {150, 152}}, 165, HEARTBEAT_UNDECIDED, 1},
        {100, {{120, 121}, {150, 152}}, 166, HEARTBEAT_LOST, 0},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        Listening listening = {0};
        listening_note(&listening, SECONDS(10), 0);
        for (size_t i = 0; i < 2 && each->outages[i][0]; i++) {
            listening_note(&listening, 0, SECONDS(each->outages[i][0]));
            listening_note(&listening, SECONDS(each->outages[i][1]), SECONDS(each->outages[i][0]));
        }
        const HeartbeatRecord record = {.last_beat = SECONDS(each->last_beat)};
        HeartbeatStatus verdict = heartbeat_judge(&record, &(Lease){0}, &listening, SECONDS(each->now));
        assert_int_equal(verdict.state, each->state);
        assert_int_equal(verdict.valid_for, SECONDS(each->valid_for));
    }
}

TEST(a_host_cannot_ask_never_to_be_missed) {
    const HeartbeatRecord record = {.last_beat = SECONDS(1)};
    const Lease lease = {.duration_seconds = INT32_MAX};
    assert_int_equal(heartbeat_judge(&record, &lease, &unbroken, SECONDS(3601)).state, HEARTBEAT_LOST);
}

TEST(reboots_are_no_clash_and_a_clash_ends_with_the_clone) {
    HeartbeatRecord *record = NEW(HeartbeatRecord);
    Lease lease = beat(record, (Lease){0}, "a", 10);
    lease = beat(record, lease, "b", 20);
    lease = beat(record, lease, "c", 30);
    assert_int_equal(heartbeat_judge(record, &lease, &unbroken, SECONDS(30)).state, HEARTBEAT_ALIVE);

    lease = beat(record, lease, "b", 40);
    HeartbeatStatus verdict = heartbeat_judge(record, &lease, &unbroken, SECONDS(40));
    assert_int_equal(verdict.state, HEARTBEAT_CLASHING);
    assert_text(verdict.boot_ids[0], "b");
    assert_text(verdict.boot_ids[1], "c");

    lease = beat(record, lease, "b", 90);
    assert_int_equal(heartbeat_judge(record, &lease, &unbroken, SECONDS(90)).valid_for, SECONDS(10));
    assert_int_equal(heartbeat_judge(record, &lease, &unbroken, SECONDS(100)).state, HEARTBEAT_ALIVE);
    heartbeat_record_free(record);
}

static Lease lease_of(const char *uid, const char *version, const char *holder) {
    return (Lease){
        {.uid = (char *)uid, .resource_version = (char *)version}, (char *)holder, .renew_time = (char *)version};
}

TEST(a_lease_from_a_backup_is_neither_a_beat_nor_a_clash) {
    const Lease old_boot = lease_of("u", "10", "a"), new_boot = lease_of("u", "20", "b"),
                made_anew = lease_of("v", "30", "a");
    const Lease *const backups[] = {&old_boot, &made_anew};
    FOR_EACH_IN_ARRAY(restored, backups) {
        HeartbeatRecord *record = NEW(HeartbeatRecord);
        heartbeat_note(record, &old_boot, &new_boot, &unbroken, SECONDS(10));
        heartbeat_note(record, &new_boot, *restored, &unbroken, SECONDS(20));
        assert_int_equal(record->last_beat, SECONDS(10));

        const Lease next = lease_of((*restored)->meta.uid, "40", "b");
        heartbeat_note(record, *restored, &next, &unbroken, SECONDS(30));
        assert_int_equal(heartbeat_judge(record, &next, &unbroken, SECONDS(30)).state, HEARTBEAT_ALIVE);
        heartbeat_record_free(record);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(silence_counts_only_while_we_listen),
        cmocka_unit_test(a_host_cannot_ask_never_to_be_missed),
        cmocka_unit_test(reboots_are_no_clash_and_a_clash_ends_with_the_clone),
        cmocka_unit_test(a_lease_from_a_backup_is_neither_a_beat_nor_a_clash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

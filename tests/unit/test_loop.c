/* What runs on the event loop without a server: timers, child processes, and the queue of keys. */
#include "tests/unit/unit.h"

#include <sys/eventfd.h>

#include "lib/base/child.h"
#include "lib/base/file.h"
#include "lib/kube/queue.h"

typedef struct Outcome {
    bool done;
    ChildEnd end;
    int exit_status;
    char output[64];
} Outcome;

static void on_child_done(const ChildResult *result, void *userdata) {
    Outcome *outcome = userdata;
    *outcome = (Outcome){true, result->end, result->exit_status};
    snprintf(outcome->output, sizeof outcome->output, "%s%s", buffer_text(&result->output),
             buffer_text(&result->errors));
}

static Outcome run_with_input(const char *script, const char *input, Usec time_limit) {
    AUTO(sd_event_unref) sd_event *loop = NULL;
    assert_int_equal(loop_new(&loop, NULL), 0);
    AUTO(string_map_clear) StringMap environment = {0};
    string_map_set(&environment, "WORD", "two");
    const ChildCommand command = {(const char *[]){"sh", "-c", script, NULL}, &environment, input, time_limit, 4096};

    Outcome outcome = {0};
    AUTO(child_free) Child *child = NULL;
    assert_int_equal(child_start(loop, &command, on_child_done, &outcome, &child, NULL), 0);
    while (!outcome.done || child_is_alive(child))
        assert_true(sd_event_run(loop, UINT64_MAX) >= 0);
    return outcome;
}

static Outcome run_script(const char *script, Usec time_limit) {
    return run_with_input(script, "one ", time_limit);
}

TEST(a_child_gets_its_input_and_gives_its_output) {
    Outcome outcome = run_script("cat; echo $WORD >&2; exit 7", MINUTES(1));
    assert_int_equal(outcome.end, CHILD_EXITED);
    assert_int_equal(outcome.exit_status, 7);
    assert_string_equal(outcome.output, "one two\n");
    assert_int_equal(run_script("kill -TERM $$", MINUTES(1)).exit_status, 143);
}

TEST(a_child_reads_input_of_any_size_from_a_plain_pipe) {
    AUTO(free) char *input = xasprintf("%3000000s", "");
    assert_string_equal(run_with_input("[ -p /dev/stdin ] && wc -c", input, MINUTES(1)).output, "3000000\n");
    assert_int_equal(run_with_input("exit 3", input, MINUTES(1)).exit_status, 3);
}

TEST(a_child_is_held_to_its_limits) {
    assert_int_equal(run_script("sleep 200", MILLISECONDS(20)).end, CHILD_TIMED_OUT);
    assert_int_equal(run_script("yes", MINUTES(1)).end, CHILD_FLOODED);
    assert_int_equal(run_script("sleep 200 &", MINUTES(1)).end, CHILD_EXITED);
}

static void count_wake(void *userdata) {
    ++*(int *)userdata;
}

static void start_again(void *userdata) {
    timer_start(userdata, 0);
}

static int note_readable(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events, void *userdata) {
    count_wake(userdata);
    return 0;
}

TEST(a_timer_that_always_has_more_to_do_starves_neither_sockets_nor_other_timers) {
    AUTO(sd_event_unref) sd_event *loop = NULL;
    assert_int_equal(loop_new(&loop, NULL), 0);
    Timer busy, other;
    int reads = 0, wakes = 0;
    timer_init(&busy, loop, start_again, &busy);
    timer_init(&other, loop, count_wake, &wakes);
    timer_start(&busy, 0);
    assert_true(sd_event_run(loop, 0) > 0);

    AUTO(close) int readable = eventfd(1, EFD_CLOEXEC);
    assert_true(sd_event_add_io(loop, NULL, readable, EPOLLIN, note_readable, &reads) >= 0);
    timer_start(&other, 0);
    for (int i = 0; i < 6; i++)
        assert_true(sd_event_run(loop, 0) > 0);
    assert_in_range(reads, 1, 4);
    assert_int_equal(wakes, 1);
    assert_false(timer_is_running(&other));

    timer_clear(&busy);
    timer_start(&busy, 0);
    assert_false(timer_is_running(&busy));
}

TEST(a_queue_merges_keys_and_never_hands_one_out_twice) {
    AUTO(sd_event_unref) sd_event *loop = NULL;
    assert_int_equal(loop_new(&loop, NULL), 0);
    int wakes = 0;
    Queue *queue = queue_new(loop, count_wake, &wakes);
    queue_add(queue, "a");
    queue_add(queue, "b");
    queue_add(queue, "a");
    assert_int_equal(queue_depth(queue), 2);

    assert_text(queue_take(queue), "a");
    queue_add(queue, "a");
    assert_text(queue_take(queue), "b");
    assert_null(queue_take(queue));
    queue_succeed(queue, "b", 0);
    queue_succeed(queue, "a", 0);
    assert_text(queue_take(queue), "a");

    Usec failed_at = clock_monotonic();
    queue_fail(queue, "a", 0);
    for (wakes = 0; wakes == 0;)
        assert_true(sd_event_run(loop, UINT64_MAX) >= 0);
    assert_true(clock_monotonic() - failed_at >= MILLISECONDS(25));
    assert_text(queue_take(queue), "a");
    assert_null(queue_take(queue));
    queue_free(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_gets_its_input_and_gives_its_output),
        cmocka_unit_test(a_child_reads_input_of_any_size_from_a_plain_pipe),
        cmocka_unit_test(a_child_is_held_to_its_limits),
        cmocka_unit_test(a_timer_that_always_has_more_to_do_starves_neither_sockets_nor_other_timers),
        cmocka_unit_test(a_queue_merges_keys_and_never_hands_one_out_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

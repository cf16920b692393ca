#include "tests/unit/unit.h"

#include "agent/work/launcher.h"

static void ignore(UNUSED void *userdata) {
}

TEST(a_runners_end_is_announced_also_if_a_question_finds_it_first) {
    char folder[] = "/tmp/ferrule-launcher-XXXXXX";
    assert_non_null(mkdtemp(folder));
    AUTO(sd_event_unref) sd_event *loop = NULL;
    assert_int_equal(loop_new(&loop, NULL), 0);
    Timer changed;
    timer_init(&changed, loop, ignore, NULL);
    const Executor executor = {loop};
    Launcher *launcher = launcher_new(&executor, folder, &changed, NULL, NULL);

    assert_int_equal(job_offer(folder, &(Job){0}, NULL), 0);
    assert_true(launcher_has_runner(launcher));
    timer_stop(&changed);
    job_withdraw(folder);
    assert_false(launcher_has_runner(launcher));
    assert_true(timer_is_running(&changed));

    launcher_free(launcher);
    timer_clear(&changed);
    assert_int_equal(rmdir(folder), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_runners_end_is_announced_also_if_a_question_finds_it_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

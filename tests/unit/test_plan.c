/* Which steps of a plan a failure ends. */
#include "tests/unit/unit.h"

#include "controller/runtime/plan.h"
#include "lib/api/node.h"
#include "lib/base/buffer.h"

/* Each letter is a step's name. */
static void add_steps(Plan *plan, const char *letters) {
    for (; *letters; letters++)
        plan_confirm(plan, &node_kind, NULL, (char[]){*letters, '\0'}, NULL);
}

/* The steps that are taken if those in `failing` fail. */
static char *run(Plan *plan, const char *failing) {
    Buffer taken = {0};
    FOR_EACH(step, &plan->steps) {
        if (step->skipped)
            continue;
        buffer_append_text(&taken, step->name);
        if (strstr(failing, step->name))
            plan_skip_after(plan, step);
    }
    return buffer_take(&taken);
}

TEST(a_failure_ends_its_part_and_those_that_need_it) {
    static const char *const rows[][2] = {
        {"", "abcdef"}, {"a", "acdf"}, {"b", "abcdf"}, {"c", "abcf"}, {"ac", "acf"}, {"e", "abcdef"},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(plan_clear) Plan plan = {0};
        const PlanPart first = plan_begin_part(&plan);
        add_steps(&plan, "ab");
        const PlanPart second = plan_begin_part(&plan);
        add_steps(&plan, "cd");
        const PlanPart empty = plan_begin_part(&plan);
        plan_needs(&plan, first);
        plan_begin_part(&plan);
        plan_needs(&plan, empty);
        plan_needs(&plan, second);
        add_steps(&plan, "e");
        plan_begin_part(&plan);
        add_steps(&plan, "f");
        assert_owned_text(run(&plan, (*row)[0]), (*row)[1]);
    }
}

TEST(an_appended_plan_keeps_its_parts_and_needs_the_present_one) {
    static const char *const rows[][2] = {{"a", "abcde"}, {"b", "ab"}, {"c", "abcde"}, {"d", "abcd"}};
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(plan_clear) Plan plan = {0}, later = {0};
        add_steps(&plan, "a");
        plan_begin_part(&plan);
        add_steps(&plan, "b");
        add_steps(&later, "c");
        const PlanPart needed = plan_begin_part(&later);
        add_steps(&later, "d");
        plan_begin_part(&later);
        plan_needs(&later, needed);
        add_steps(&later, "e");
        plan_append(&plan, &later);
        assert_owned_text(run(&plan, (*row)[0]), (*row)[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_ends_its_part_and_those_that_need_it),
        cmocka_unit_test(an_appended_plan_keeps_its_parts_and_needs_the_present_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

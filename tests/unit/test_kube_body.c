/* What is left of an API server's JSON once it is parsed. */
#include "tests/unit/unit.h"

#include "lib/kube/body.h"

static int parse(const char *text, json_t **ret) {
    Error error;
    Buffer body = {0};
    for (; *text; text++)
        buffer_append(&body, *text == '\'' ? "\"" : text, 1);
    return kube_body_parse(&body, (const char *[]){"pci", NULL}, ret, &error);
}

TEST(unread_lists_are_emptied_and_nothing_else_changes) {
    static const struct {
        const char *text;
        const char *parsed; /* NULL: all of it */
    } cases[] = {
        {"{'a':1,'managedFields':[{'f:x':{}}],'b':2}", "{'a':1,'managedFields':[],'b':2}"},
        {"{'a':1,'managedFields':[[[]],[1]],'b':[2]}", "{'a':1,'managedFields':[],'b':[2]}"},
        {"{'a':1,'managedFields':['k:{\\']\\'}','\\\\',']'],'b':2}", "{'a':1,'managedFields':[],'b':2}"},
        {"[{'a':1,'managedFields':[1]},{'a':2,'managedFields':[2]}]",
         "[{'a':1,'managedFields':[]},{'a':2,'managedFields':[]}]"},
        {"{'a':1,'pci':[1],'managedFields':[2],'pcis':[3]}", "{'a':1,'pci':[],'managedFields':[],'pcis':[3]}"},
        {"{'note':'x,\\'managedFields\\':[1]'}"},
        {"{'x,\\'managedFields':[1]}"},
        {"{'a':1,'managedFields':{'b':[1]}}"},
    };
    FOR_EACH_IN_ARRAY(row, cases) {
        json_auto_t *json = NULL;
        assert_int_equal(parse(row->text, &json), 0);
        assert_json(json, row->parsed ?: row->text);
    }
}

TEST(a_body_that_is_cut_short_is_refused) {
    static const char whole[] = "{'a':1,'managedFields':[{'k:\\'x\\'':[]}],'b':2}";
    for (size_t length = 0; length < strlen(whole); length++) {
        AUTO(free) char *start = xstrndup(whole, length);
        json_auto_t *json = NULL;
        assert_int_equal(parse(start, &json), -EINVAL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unread_lists_are_emptied_and_nothing_else_changes),
        cmocka_unit_test(a_body_that_is_cut_short_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

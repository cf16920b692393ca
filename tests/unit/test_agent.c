/* The agent's pure parts: clones, the need for a certificate, and the kubelet's flags. */
#include "tests/unit/unit.h"

#include "agent/enrollment/need.h"
#include "agent/enrollment/server_marks.h"
#include "agent/host/node_name.h"

static ServerMarks marks_from(const char *fields) {
    ServerMarks marks = {0};
    decode_overlaid(&server_marks_schema, "{}", fields, &marks);
    return marks;
}

TEST(no_single_mark_decides_which_machine_this_is) {
    static const char server[] = "'serial': 'S1', 'uuid': 'u1', 'macs': ['a', 'b']";
    static const char no_serial[] = "'uuid': 'u1', 'macs': ['a', 'b']";
    static const struct {
        const char *title, *stored, *present;
        bool same, differs;
    } rows[] = {
        {"unchanged", server, server, true, false},
        {"firmware changed the case", server, "'serial': 's1', 'uuid': 'U1', 'macs': ['a', 'b']", true, false},
        {"a port disabled, and the UUID with it", server, "'serial': 'S1', 'uuid': 'u2', 'macs': ['b']", true, true},
        {"the same without a serial", no_serial, "'uuid': 'u2', 'macs': ['b']", true, true},
        {"a new network card", server, "'serial': 'S1', 'uuid': 'u1', 'macs': ['c']", true, true},
        {"no driver loaded yet", no_serial, "'uuid': 'u1'", true, false},
        {"nothing known", server, "", true, false},
        {"another server", server, "'serial': 'S2', 'uuid': 'u2', 'macs': ['c']", false, true},
        {"a model with one UUID", server, "'serial': 'S2', 'uuid': 'u1', 'macs': ['c']", false, true},
        {"a virtual clone with one UUID", no_serial, "'uuid': 'u1', 'macs': ['c']", false, true},
        {"a model with one serial", server, "'serial': 'S1', 'uuid': 'u2', 'macs': ['c']", false, true},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(server_marks_clear) ServerMarks stored = marks_from(row->stored), present = marks_from(row->present);
        AUTO(free) char *difference = NULL;
        if (server_marks_match(&stored, &present, &difference) != row->same || !difference == row->differs)
            fail_msg("%s", row->title);
    }
}

TEST(the_servers_clock_and_word_decide_on_a_certificate) {
    const Certificate life = {.not_before = {30000}, .not_after = {60000}};
    const struct {
        NeedInput input;
        Need need;
    } rows[] = {
        {{NULL}, NEED_FIRST_CERTIFICATE},
        {{&life, true, 0, {true, 49999}}, NEED_NOTHING},
        {{&life, true, 0, {true, 50000}}, NEED_RENEWAL},
        {{&life, true, 0, {true, 50296}, 99}, NEED_NOTHING},
        {{&life, true, 0, {true, 50297}, 99}, NEED_RENEWAL},
        {{&life, true, 0, {false, 99999}}, NEED_NOTHING},
        {{&life, false, 0, {true, 99999}}, NEED_UNDECIDED},
        {{&life, false, 401, {true, 60000}}, NEED_AFTER_EXPIRY},
        {{&life, false, 401, {true, 40000}}, NEED_AFTER_REJECTION},
        {{&life, false, 401, {false, 99999}}, NEED_AFTER_REJECTION},
        {{&life, false, 403, {true, 55000}}, NEED_APPROVAL_AGAIN},
    };
    FOR_EACH_IN_ARRAY(row, rows)
        if (need_decide(&row->input) != row->need)
            fail_msg("row %td gives %d", row - rows, need_decide(&row->input));
}

TEST(the_last_hostname_override_counts) {
    static const char *const rows[][2] = {
        {"KUBELET_KUBEADM_ARGS=\"--hostname-override=a --v=2\"\n", "a"},
        {"\ufeffKUBELET_EXTRA_ARGS=--hostname-override a\r\n", "a"},
        {"ARGS='--hostname-override=a --hostname-override=b'", "b"},
        {"ARGS=\"--hostname-override \\\n  a\"", "a"},
        {"\ufeff# ARGS=--hostname-override=a\n", NULL},
        {"ARGS=\"--hostname-override= --v=2\"", NULL},
        {"ARGS=--hostname-override=\nOTHER=x", NULL},
        {"ARGS=--no-hostname-override=a", NULL},
    };
    FOR_EACH_IN_ARRAY(row, rows)
        assert_owned_text(kubelet_find_hostname_override((*row)[0]), (*row)[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_single_mark_decides_which_machine_this_is),
        cmocka_unit_test(the_servers_clock_and_word_decide_on_a_certificate),
        cmocka_unit_test(the_last_hostname_override_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

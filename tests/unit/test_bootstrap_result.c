/* How a run is judged, and what of its output may leave the host. */
#include "tests/unit/unit.h"

#include <time.h>

#include "agent/bootstrap/verdict.h"
#include "agent/cloud_config/mask.h"
#include "lib/base/buffer.h"

#define KEY_LINE "MIIE/owIBAAKCAQEA0/madeUpForThisTest/madeUpForThisTest/0123456+A"

TEST(success_is_the_sentinel_where_named_and_else_the_exit_status) {
    const CommandFailure early = {(char *)"early", 3}, join = {(char *)"join", 1, .names_sentinel = true},
                         last = {(char *)"last", 2, .ended_script = true};
    const struct {
        bool names_sentinel, sentinel_exists;
        CommandFailure failures[3];
        int abort_code;
        const char *reason;
        const char *step;
    } cases[] = {
        {true, true, {{0}}, 0, "Bootstrapped"},
        {true, true, {early, last}, 0, "BootstrappedWithWarnings"},
        {true, true, {{0}}, -ETIMEDOUT, "BootstrappedWithWarnings"},
        {true, false, {{0}}, 0, "SentinelMissing"},
        {true, false, {early, join, last}, 0, "BootstrapFailed", "join"},
        {true, false, {early}, 0, "BootstrapFailed", "early"},
        {true, false, {early}, -ETIMEDOUT, "BootstrapTimedOut", "aborted"},
        {false, false, {{0}}, 0, "Bootstrapped"},
        {false, false, {early}, 0, "BootstrappedWithWarnings"},
        {false, true, {last, early}, 0, "BootstrapFailed", "last"},
        {false, false, {{0}}, -ENOSPC, "BootstrapFailed", "aborted"},
        {false, false, {{0}}, -ECANCELED, "BootstrapInterrupted", "aborted"},
    };
    FOR_EACH_IN_ARRAY(each, cases) {
        RunSummary summary = {{(CommandFailure *)each->failures},
                              each->abort_code,
                              (char *)"aborted",
                              (char *)"why",
                              each->names_sentinel,
                              each->sentinel_exists};
        FOR_EACH_IN_ARRAY(failure, each->failures)
            summary.failures.count += failure->step != NULL;
        BootstrapVerdict verdict = verdict_reach(&summary, &(StringList){0});
        assert_text(verdict.outcome.reason, each->reason);
        assert_text(verdict.outcome.step, each->step);
        assert_int_equal(verdict.succeeded, text_after_prefix(each->reason, "Bootstrapped") != NULL);
        work_result_clear(&verdict.outcome);
    }
}

TEST(credentials_are_masked) {
    static const char *const cases[][2] = {
        {"join with abcdef.0123456789abcdef now", "join with *** now"},
        {"kubeadm join --token abc --certificate-key=def --v 5",
         "kubeadm join --token *** --certificate-key=*** --v 5"},
        {"'k0s' '--token' 'abc'", "'k0s' '--token' ***"},
        {"K3S_TOKEN=abc sh", "K3S_TOKEN=*** sh"},
        {"{\"password\": \"a b\", \"user\": \"c\"}", "{\"password\": ***, \"user\": \"c\"}"},
        {"  client-key-data: LS0t\n", "  client-key-data: ***\n"},
        {"Authorization: Basic YTpi", "Authorization: Basic ***"},
        {"via http://me:pw@proxy.example.test:3128", "via http://***proxy.example.test:3128"},
        {"got K10abc123::server:xyz", "got ***"},
        {"got eyJhbGciOi.eyJpc3Mi.c2ln-x_y", "got ***"},
        {"u:$6$salt$hash.hash/:1", "u:***:1"},
        {"Using key\n0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\nok", "Using key\n***\nok"},
        {"-----BEGIN EC PRIVATE KEY-----\n" KEY_LINE "\nab==\n-----END EC PRIVATE KEY-----\nok",
         "-----BEGIN EC PRIVATE KEY-----\n***\n-----END EC PRIVATE KEY-----\nok"},
        {"-----BEGIN PRIVATE KEY-----\\nab\\n", "-----BEGIN PRIVATE KEY-----***"},
        {KEY_LINE "\nab==\n-----END PRIVATE KEY-----", "***\n-----END PRIVATE KEY-----"},
        {"\x1b[31mred\xff", "?[31mred?"},
    };
    FOR_EACH_IN_ARRAY(each, cases)
        assert_owned_text(mask_tail((*each)[0], strlen((*each)[0]), 2048), (*each)[1]);
}

TEST(ordinary_errors_stay_readable) {
    static const char *const cases[] = {
        "[ERROR FileAvailable--etc-kubernetes-kubelet.conf]: /etc/kubernetes/kubelet.conf already exists",
        "Get \"https://192.0.2.1:6443/api/v1/namespaces/kube-public/configmaps/cluster-info?timeout=10s\": refused",
        "could not find a JWS signature in the cluster-info ConfigMap for token ID \"abcdef\"",
    };
    FOR_EACH_IN_ARRAY(text, cases)
        assert_owned_text(mask_tail(*text, strlen(*text), 2048), *text);
}

TEST(a_cut_uncovers_nothing_and_splits_no_character) {
    static const char text[] = "join abcdef.0123456789abcdef \xc3\xa9z";
    assert_owned_text(mask_tail(text, strlen(text), 9), "n *** \xc3\xa9z");
    assert_owned_text(mask_tail(text, strlen(text), 2), "z");
    assert_owned_text(mask_line(text, 9), "join *** ");
}

TEST(masking_takes_linear_time) {
    static const char *const pieces[] = {"-", "eyJ", "--a", " --token ", "://:", "token:\"", "$6$", "a ", "K10a"};
    FOR_EACH_IN_ARRAY(piece, pieces) {
        AUTO(buffer_clear) Buffer text = {0};
        while (text.size < 64 * 1024)
            buffer_append_text(&text, *piece);
        clock_t start = clock();
        free(mask_block(text.data, text.size));
        if (clock() - start > 2 * CLOCKS_PER_SEC)
            fail_msg("slow on a run of %s", *piece);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(success_is_the_sentinel_where_named_and_else_the_exit_status),
        cmocka_unit_test(credentials_are_masked),
        cmocka_unit_test(masking_takes_linear_time),
        cmocka_unit_test(ordinary_errors_stay_readable),
        cmocka_unit_test(a_cut_uncovers_nothing_and_splits_no_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the end-to-end tests cannot get past a real API server, or cannot time. */
#include "tests/unit/unit.h"

#include "controller/enrollment/decide.h"
#include "lib/api/core.h"
#include "lib/api/enrollment_token.h"
#include "lib/base/encoding.h"

#define REQUESTER "system:serviceaccount:ns:ferrule-enroll-t"

static char *new_request(void) {
    AUTO(free) char *key = NULL;
    char *request = NULL;
    assert_int_equal(host_key_generate(&key, NULL), 0);
    assert_int_equal(host_key_make_request(key, &request, NULL), 0);
    return request;
}

/* As the controller's cache would hold it. */
static Csr filed(const char *request) {
    char namespace[] = "ns", name[] = "n01";
    json_auto_t *json = csr_new("csr", request, 600, &(HostClaim){namespace, name});
    json_put_at(json, "spec.username", json_string(REQUESTER));
    json_put_at(json, "spec.uid", json_string("uid"));
    Csr csr = {0};
    assert_int_equal(schema_decode(&csr_schema, json, &csr, NULL), 0);
    csr_kind.compact(&csr);
    return csr;
}

static Plan decide(Applicant *applicants, size_t count) {
    const Pass pass = {"ns", "n01", .failures = &(PlanFailures){0}};
    Plan plan = {0};
    enrollment_decide(&plan, &(EnrollmentView){&pass, .applicants = {applicants, count}, .max_pending_hosts = 1});
    return plan;
}

static void assert_denial(const PlanStep *step, const char *reason) {
    const json_t *condition = json_array_get(json_at(step->body, "status.conditions"), 0);
    assert_text(json_text_at(condition, "type"), "Denied");
    assert_text(json_text_at(condition, "reason"), reason);
}

TEST(a_bad_signature_is_denied) {
    AUTO(free) char *request = new_request();
    char *in_signature = strstr(request, "-----END") - 20;
    in_signature -= *in_signature == '\n';
    *in_signature = *in_signature == 'A' ? 'B' : 'A';
    AUTO(csr_clear) Csr csr = filed(request);
    AUTO(plan_clear) Plan plan = decide(&(Applicant){&csr}, 1);
    assert_int_equal(plan.steps.count, 1);
    assert_denial(plan.steps.items, "BadSignature");
}

TEST(a_token_of_the_same_name_is_another_token_and_is_read_live_first) {
    AUTO(free) char *request = new_request();
    AUTO(csr_clear) Csr csr = filed(request);
    char uid[] = "later";
    AUTO(plan_clear) Plan plan = decide(&(Applicant){&csr, &(ObjectMeta){.uid = uid}}, 1);
    assert_int_equal(plan.steps.count, 2);
    assert_true(plan.steps.items[0].type == STEP_CONFIRM && plan.steps.items[0].kind == &service_account_kind);
    assert_denial(&plan.steps.items[1], "TokenRevoked");
}

TEST(of_two_keys_that_meet_one_expectation_only_the_first_is_written) {
    AUTO(free) char *one = new_request(), *other = new_request();
    AUTO(csr_clear) Csr first = filed(one), second = filed(other);
    char uid[] = "uid", version[] = "7";
    const ObjectMeta token = {.uid = uid};
    const Host host = {.meta.resource_version = version};
    AUTO(plan_clear) Plan plan =
        decide((Applicant[]){{&first, &token, NULL, &host}, {&second, &token, NULL, &host}}, 2);
    assert_int_equal(plan.steps.count, 1);
    assert_text(json_text_at(plan.steps.items->body, "spec.user"), first.user);
    assert_text(plan.steps.items->seen_version, "7");
}

static bool is_enrollment_token(const char *claims) {
    AUTO(free) char *encoded = base64_encode(claims, strlen(claims));
    for (char *c = encoded; (c = strpbrk(c, "+/"));)
        *c = *c == '+' ? '-' : '_';
    AUTO(free) char *token = xasprintf("e30.%.*s.c2ln", (int)strcspn(encoded, "="), encoded);
    AUTO(token_account_clear) TokenAccount account = {0};
    return token_account_from_bearer(token, &account) && streq(account.namespace, "ns");
}

TEST(an_enrollment_token_is_known_by_its_subject) {
    assert_true(is_enrollment_token("{\"sub\":\"" REQUESTER "\"}"));
    assert_true(is_enrollment_token("{\"sub\":\"" REQUESTER "\"} "));
    assert_true(is_enrollment_token("{\"sub\":\"" REQUESTER "\",\"x\":\"???~~~\"}"));
    assert_false(is_enrollment_token("{\"sub\":\"system:serviceaccount:ns:host-n01\"}"));
    assert_false(is_enrollment_token("{\"sub\":7}"));
    assert_false(is_enrollment_token("not JSON"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_signature_is_denied),
        cmocka_unit_test(a_token_of_the_same_name_is_another_token_and_is_read_live_first),
        cmocka_unit_test(of_two_keys_that_meet_one_expectation_only_the_first_is_written),
        cmocka_unit_test(an_enrollment_token_is_known_by_its_subject),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

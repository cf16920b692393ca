/* Versions, what the extension claims, and its certificates. */
#include "tests/unit/unit.h"

#include "controller/upgrade/answers.h"
#include "controller/upgrade/certificate.h"
#include "lib/api/kubernetes_version.h"
#include "lib/base/encoding.h"

#define DAY (24 * 3600)
#define NAME "ferrule-extension.ferrule-system.svc"

TEST(only_a_kubelet_that_contradicts_its_machine_differs) {
    static const struct {
        const char *kubelet, *machine;
        bool differs;
    } rows[] = {
        {"v1.34.3", "v1.34.3"},
        {"v1.34.3", "1.34.3"},
        {"v1.34.3+k3s1", "v1.34.3"},
        {"v1.34.3+k0s", "v1.34.3+k0s.0"},
        {"v1.34.3+k0s", "v1.34.3-k0s.0"},
        {"v1.34.3-eks-1a2b", "v1.34.3"},
        {"", "v1.34.3"},
        {"v1.34.3", NULL},
        {"v1.34.31", "v1.34.3", true},
        {"v1.34.3", "v1.35.3", true},
        {"v1.34.3+rke2r1", "v1.34.3+rke2r10", true},
        {"v1.35.0-rc.1", "v1.35.0", true},
    };
    FOR_EACH_IN_ARRAY(row, rows)
        if (kubernetes_version_differs(row->kubelet, row->machine) != row->differs)
            fail_msg("%s and %s", row->kubelet, row->machine ?: "none");
}

#define INFRASTRUCTURE(kind) "{'apiVersion': 'infrastructure.cluster.x-k8s.io/v1alpha1', 'kind': '" kind "'}"
#define BOOTSTRAP(kind) "{'apiVersion': 'bootstrap.cluster.x-k8s.io/v1beta2', 'kind': '" kind "'}"
#define TO(version) "'desired': {'machine': {'spec': {'version': '" version "'}}}"
#define GATES(gates) "{'spec': {'clusterConfiguration': {" gates "}}}"
#define LOCAL_MODE "'ControlPlaneKubeletLocalMode': true"

static void assert_patch(const json_t *answer, const char *key, const char *expected) {
    const char *encoded = json_text_at(json_object_get(answer, key), "patch");
    assert_text(json_text_at(answer, "status"), "Success");
    assert_int_equal(encoded != NULL, expected != NULL);
    AUTO(buffer_clear) Buffer text = {0};
    if (!encoded || !expected || base64_decode(encoded, &text, NULL) < 0)
        return;
    json_auto_t *patch = json_loads(text.data, 0, NULL);
    assert_json(patch, expected);
}

TEST(only_a_step_that_kubeadm_can_take_is_claimed) {
    static const char claim[] = "{'spec': {'version': 'v1.35.0'}}";
    static const struct {
        const char *change, *machine_patch, *config_patch;
    } rows[] = {
        {"", claim},
        {TO("v1.34.4"), "{'spec': {'version': 'v1.34.4'}}"},
        {TO("v1.34.3")},
        {TO("v1.34.2")},
        {TO("v1.33.9")},
        {TO("v1.36.0")},
        {TO("v2.35.0")},
        {TO("v1.35.0+vendor.1")},
        {TO("v1.35")},
        {"'desired': 1"},
        {"'current': {'infrastructureMachine': {'kind': 'DockerMachine'}}"},
        {"'current': {'infrastructureMachine': {'apiVersion': 'example.com/v1'}}"},
        {"'current': {'infrastructureMachine': {'spec': {'kubernetes': {'install': 'Never'}}}}"},
        {"'current': {'bootstrapConfig': {'kind': 'RKE2Config'}}"},
        {"'current': {'bootstrapConfig': null}"},
        {"'current': {'bootstrapConfig': " GATES("'featureGates': {" LOCAL_MODE "}") "}", claim,
         "{'spec': {'clusterConfiguration': null}}"},
        {"'current': {'bootstrapConfig': " GATES("'etcd': {}, 'featureGates': {" LOCAL_MODE "}") "}", claim,
         GATES("'featureGates': null")},
        {"'current': {'bootstrapConfig': " GATES("'featureGates': {'Other': true, " LOCAL_MODE "}") "}", claim,
         GATES("'featureGates': {'ControlPlaneKubeletLocalMode': null}")},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        json_auto_t *request =
            json_from("{'current': {'machine': {'spec': {'version': 'v1.34.3'}}, "
                      "'infrastructureMachine': " INFRASTRUCTURE("FerruleMachine") ", 'bootstrapConfig': " BOOTSTRAP(
                          "KubeadmConfig") "}, " TO("v1.35.0") "}");
        lay_over(request, row->change);
        json_auto_t *answer = answer_can_update_machine(request);
        assert_patch(answer, "machinePatch", row->machine_patch);
        assert_patch(answer, "bootstrapConfigPatch", row->config_patch);
    }
}

/* Returns whether it has changed. */
static bool renew(Secret *secret, const char *host, Timestamp now) {
    json_auto_t *patch = NULL;
    assert_int_equal(certificates_renew(secret, host, now, &patch, NULL), 0);
    if (patch) {
        secret_clear(secret);
        assert_int_equal(schema_decode(&secret_schema, patch, secret, NULL), 0);
    }
    return patch;
}

TEST(a_certificate_is_trusted_before_it_is_served_and_after) {
    AUTO(secret_clear) Secret secret = {.meta.name = xstrdup("secret")};
    Timestamp now = {1767229200};
    assert_true(renew(&secret, NAME, now));
    int renewals = 0;
    for (int month = 0; month < 60; month++) {
        AUTO(buffer_clear) Buffer trusted_before = {0}, trusted_after = {0};
        now.seconds += 30 * DAY;
        AUTO(serving_pair_clear) ServingPair before = certificates_read(&secret, NAME, now);
        assert_int_equal(secret_read(&secret, "ca.crt", &trusted_before, NULL), 0);
        renewals += renew(&secret, NAME, now);
        AUTO(serving_pair_clear) ServingPair after = certificates_read(&secret, NAME, now);
        assert_int_equal(secret_read(&secret, "ca.crt", &trusted_after, NULL), 0);
        assert_contains(trusted_before.data, after.certificate ?: "none");
        assert_contains(trusted_after.data, before.certificate ?: "none");
    }
    assert_in_range(renewals, 5, 7);
    assert_true(renew(&secret, "2001:db8::1", now));
    assert_false(renew(&secret, "2001:db8::1", now));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_kubelet_that_contradicts_its_machine_differs),
        cmocka_unit_test(only_a_step_that_kubeadm_can_take_is_claimed),
        cmocka_unit_test(a_certificate_is_trusted_before_it_is_served_and_after),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

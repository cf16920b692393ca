/* Reading providers' CRDs and objects. */
#include "tests/unit/unit.h"

#include "controller/machine/contract.h"

static bool kind_from_labels(const char *current, const char *older, ContractKind *ret) {
    static char group[] = "toys.test", kind[] = "Toy", crd_name[] = "toys.toys.test";
    ObjectMeta crd = {.name = crd_name};
    string_map_set(&crd.labels, LABEL_CONTRACT, current);
    string_map_set(&crd.labels, LABEL_OLD_CONTRACT, older);
    bool found = contract_kind_from_crd(&crd, &(ContractRef){group, kind}, ret);
    string_map_clear(&crd.labels);
    return found;
}

TEST(the_newest_version_of_the_newest_contract_is_used) {
    static const char *const rows[][3] = {
        {"v1alpha1", NULL, "toys.test/v1alpha1"},
        {"v1beta2_v1beta10_v1beta1", NULL, "toys.test/v1beta10"},
        {"v1_v2beta1_v3alpha1", NULL, "toys.test/v1"},
        {"v10_v2", NULL, "toys.test/v10"},
        {"v1alpha1", "v1", "toys.test/v1alpha1"},
        {"", "v1beta1", "toys.test/v1beta1"},
        {"", NULL, NULL},
    };
    FOR_EACH_IN_ARRAY(row, rows) {
        AUTO(contract_kind_clear) ContractKind found = {0};
        assert_int_equal(kind_from_labels((*row)[0], (*row)[1], &found), (*row)[2] != NULL);
        assert_text(found.kind.api_version, (*row)[2]);
    }
}

static ProviderObject *read_object(const KubeKind *kind, const char *text) {
    ProviderObject *object = NEW(ProviderObject);
    decode_overlaid(kind->schema, text, NULL, object);
    kind->compact(object);
    return object;
}

TEST(what_a_machine_could_not_store_is_dropped) {
    AUTO(contract_kind_clear) ContractKind found = {0};
    assert_true(kind_from_labels("v1", NULL, &found));
    ProviderObject *object = read_object(
        &found.kind, "{'spec': {'providerID': ''}, 'status': {'ready': true, 'addresses': [{'type': 'Pigeon', "
                     "'address': 'x'}, {'type': 'Hostname'}, {'type': 'Hostname', 'address': 'n01'}], 'conditions': "
                     "[{'type': 'A', 'reason': 'two words'}, {'type': 'B', 'reason': 'A:'}, {'reason': 'A_b,c:1'}]}}");
    assert_false(object->initialized);
    assert_null(object->provider_id);
    assert_int_equal(object->addresses.count, 1);
    assert_text(object->addresses.items[0].address, "n01");
    assert_null(object->conditions.items[0].reason);
    assert_null(object->conditions.items[1].reason);
    assert_text(object->conditions.items[2].reason, "A_b,c:1");
    schema_free(found.kind.schema, object);
}

TEST(the_older_contract_has_ready_and_a_map_of_failure_domains) {
    AUTO(contract_kind_clear) ContractKind found = {0};
    assert_true(kind_from_labels(NULL, "v1", &found));
    ProviderObject *object =
        read_object(&found.kind, "{'status': {'ready': true, 'failureDomains': {'east': {'controlPlane': true}}}}");
    FailureDomainList domains = contract_failure_domains(object);
    assert_true(object->initialized);
    assert_int_equal(domains.count, 1);
    assert_text(domains.items[0].name, "east");
    assert_true(domains.items[0].control_plane.value);
    schema_clear_list(&failure_domain_schema, &domains);
    schema_free(found.kind.schema, object);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_version_of_the_newest_contract_is_used),
        cmocka_unit_test(what_a_machine_could_not_store_is_dropped),
        cmocka_unit_test(the_older_contract_has_ready_and_a_map_of_failure_domains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "controller/machine/contract.h"

#include <ctype.h>

#include "lib/base/text.h"

#define MAX_ADDRESSES 256
#define MAX_ADDRESS_BYTES 256

/* clang-format off */
#define FIELDS_OF_EVERY_CONTRACT \
    FIELD_META(ProviderObject), \
    FIELD(ProviderObject, kind, "kind"), \
    FIELD_LIST(ProviderObject, conditions, "status.conditions", condition_schema), \
    FIELD(ProviderObject, provider_id, "spec.providerID"), \
    FIELD_LIST(ProviderObject, addresses, "status.addresses", machine_address_schema), \
    FIELD(ProviderObject, failure_domain, "status.failureDomain"), \
    FIELD(ProviderObject, chosen_failure_domain, "spec.failureDomain"), \
    FIELD(ProviderObject, interruptible, "status.interruptible"), \
    FIELD_STRUCT(ProviderObject, endpoint, "spec.controlPlaneEndpoint", api_endpoint_schema), \
    FIELD(ProviderObject, failure_domains, "status.failureDomains"), \
    FIELD(ProviderObject, data_secret_name, "status.dataSecretName")

static DEFINE_SCHEMA(contract_schema, ProviderObject,
    FIELDS_OF_EVERY_CONTRACT,
    FIELD(ProviderObject, initialized, "status.initialization.provisioned"),
    FIELD(ProviderObject, initialized, "status.initialization.dataSecretCreated"));

static DEFINE_SCHEMA(old_contract_schema, ProviderObject,
    FIELDS_OF_EVERY_CONTRACT,
    FIELD(ProviderObject, initialized, "status.ready"));
/* clang-format on */

/* The first whose label the CRD has is the one that counts. */
static const struct {
    const char *label;
    const Schema *schema;
} contracts[] = {{LABEL_CONTRACT, &contract_schema}, {LABEL_OLD_CONTRACT, &old_contract_schema}};

static bool is_valid_address(const MachineAddress *address) {
    static const char *const types[] = {"Hostname", "InternalIP", "ExternalIP", "InternalDNS", "ExternalDNS", NULL};
    return enum_from_name(types, address->type) >= 0 && !text_is_empty(address->address) &&
           strlen(address->address) <= MAX_ADDRESS_BYTES;
}

static bool is_valid_reason(const char *reason) {
    if (!reason || !isalpha((unsigned char)reason[0]))
        return false;
    for (; *reason; reason++)
        if (!isalnum((unsigned char)*reason) && *reason != '_' && !(strchr(",:", *reason) && reason[1]))
            return false;
    return true;
}

static void drop_if_empty(char **text) {
    if (text_is_empty(*text))
        string_set(text, NULL);
}

/* A provider's schema can be looser than the Machine's. One value that the API server refuses would hold back the
 * whole of the Machine's status, so such values are dropped here. */
static void tidy(void *pointer) {
    ProviderObject *object = pointer;
    for (size_t i = 0; i < object->addresses.count;) {
        if (i < MAX_ADDRESSES && is_valid_address(&object->addresses.items[i])) {
            i++;
            continue;
        }
        machine_address_clear(&object->addresses.items[i]);
        LIST_DELETE(&object->addresses, i);
    }
    FOR_EACH(condition, &object->conditions)
        if (!is_valid_reason(condition->reason))
            string_set(&condition->reason, NULL);
    drop_if_empty(&object->provider_id);
    drop_if_empty(&object->failure_domain);
    drop_if_empty(&object->chosen_failure_domain);
    drop_if_empty(&object->data_secret_name);
}

static void add_failure_domain(FailureDomainList *list, const char *name, const json_t *json) {
    AUTO(failure_domain_clear) FailureDomain domain = {.name = xstrdup(name)};
    if (schema_decode(&failure_domain_schema, json, &domain, NULL) >= 0 && !text_is_empty(domain.name))
        *LIST_APPEND(list) = TAKE(domain);
}

FailureDomainList contract_failure_domains(const ProviderObject *object) {
    FailureDomainList list = {0};
    size_t index;
    const char *name;
    const json_t *value;
    json_array_foreach(object->failure_domains, index, value)
        add_failure_domain(&list, NULL, value);
    json_object_foreach(object->failure_domains, name, value)
        add_failure_domain(&list, name, value);
    return list;
}

static int stability(const char *version) {
    if (strstr(version, "alpha"))
        return 0;
    return strstr(version, "beta") ? 1 : 2;
}

/* Kubernetes' order: v2, v1, v1beta10, v1beta2, v2alpha1. */
static int compare_newest_first(const void *a, const void *b) {
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    return (stability(second) - stability(first)) ?: strverscmp(second, first);
}

bool contract_kind_from_crd(const ObjectMeta *crd, const ContractRef *ref, ContractKind *ret) {
    FOR_EACH_IN_ARRAY(contract, contracts) {
        AUTO(string_list_clear) StringList versions = string_list_split(meta_label(crd, contract->label), "_");
        if (versions.count == 0)
            continue;
        LIST_SORT(&versions, compare_newest_first);
        ret->api_version = xasprintf("%s/%s", ref->api_group, versions.items[0]);
        ret->plural = xstrndup(crd->name, strcspn(crd->name, "."));
        ret->kind = (KubeKind){
            ret->api_version, ref->kind, ret->plural, .namespaced = true, .schema = contract->schema, .compact = tidy,
        };
        return true;
    }
    return false;
}

void contract_kind_clear(ContractKind *kind) {
    free(kind->api_version);
    free(kind->plural);
    *kind = (ContractKind){0};
}

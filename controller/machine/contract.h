/* All that is known of providers: the fields that Cluster API's contract names, and the labels by which a CRD says
 * which of its versions has them. */
#pragma once

#include "lib/api/machine.h"

#define LABEL_CONTRACT CAPI_PREFIX "v1beta2"
#define LABEL_OLD_CONTRACT CAPI_PREFIX "v1beta1"

/* An infrastructure machine, an infrastructure cluster or a bootstrap config. Each has some of these fields. */
typedef struct ProviderObject {
    ObjectMeta meta;
    char *kind;
    bool initialized; /* provisioned, or its data is made */
    ConditionList conditions;

    char *provider_id;
    MachineAddressList addresses;
    char *failure_domain;
    char *chosen_failure_domain; /* from its spec, where older providers report it */
    bool interruptible;

    ApiEndpoint endpoint;
    json_t *failure_domains; /* a list, or under the older contract a map */

    char *data_secret_name;
} ProviderObject;

/* The caller owns the list. */
FailureDomainList contract_failure_domains(const ProviderObject *object);

/* A kind whose struct is ProviderObject, with the strings that it points at. */
typedef struct ContractKind {
    KubeKind kind;
    char *api_version;
    char *plural;
} ContractKind;

/* False if the CRD has no contract label. The kind's name is borrowed from `ref`. */
bool contract_kind_from_crd(const ObjectMeta *crd, const ContractRef *ref, ContractKind *ret);
void contract_kind_clear(ContractKind *kind);
DEFINE_AUTO_CLEAR(ContractKind, contract_kind_clear)

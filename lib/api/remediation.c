#include "lib/api/remediation.h"

/* clang-format off */
DEFINE_SCHEMA(remediation_spec_schema, RemediationSpec,
    FIELD(RemediationSpec, retry_limit, "retryLimit"),
    FIELD(RemediationSpec, timeout_seconds, "timeoutSeconds"));

DEFINE_SCHEMA(remediation_status_schema, RemediationStatus,
    FIELD(RemediationStatus, host_name, "hostName"),
    FIELD_ALWAYS(RemediationStatus, tries, "tries"),
    FIELD(RemediationStatus, operation_name, "operationName"),
    FIELD(RemediationStatus, last_updated, "lastUpdated"),
    FIELD_LIST(RemediationStatus, conditions, "conditions", condition_schema),
    FIELD(RemediationStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(remediation_schema, Remediation,
    FIELD_META(Remediation),
    FIELD_STRUCT(Remediation, spec, "spec", remediation_spec_schema),
    FIELD_STRUCT(Remediation, status, "status", remediation_status_schema));
/* clang-format on */

const KubeKind remediation_kind = {
    FERRULE_API_VERSION, "FerruleRemediation", "ferruleremediations", .namespaced = true, .schema = &remediation_schema,
};

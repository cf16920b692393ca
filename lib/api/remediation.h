/* FerruleRemediation, which a MachineHealthCheck copies from a FerruleRemediationTemplate for an unhealthy Machine. */
#pragma once

#include "lib/api/condition.h"
#include "lib/api/names.h"
#include "lib/kube/meta.h"

/* Unknown while reboots may yet help, and False once they cannot. */
#define REMEDIATION_CONDITION_SUCCEEDED "Succeeded"

/* A random part of its operations' names. Unlike a UID, it outlasts a move. */
#define ANNOTATION_REMEDIATION_ID FERRULE_PREFIX "remediation-id"

/* On a Machine. Its owner replaces it while both are False. */
#define CAPI_CONDITION_HEALTH_CHECK_SUCCEEDED "HealthCheckSucceeded"
#define CAPI_CONDITION_OWNER_REMEDIATED "OwnerRemediated"

/* Both have defaults in the CRD. */
typedef struct RemediationSpec {
    int64_t retry_limit;
    int64_t timeout_seconds;
} RemediationSpec;
DECLARE_SCHEMA(remediation_spec, RemediationSpec)

typedef struct RemediationStatus {
    char *host_name;
    int64_t tries;
    char *operation_name;
    Timestamp last_updated; /* when the condition's reason last changed */
    ConditionList conditions;
    int64_t observed_generation;
} RemediationStatus;
DECLARE_SCHEMA(remediation_status, RemediationStatus)

typedef struct Remediation {
    ObjectMeta meta;
    RemediationSpec spec;
    RemediationStatus status;
} Remediation;
DECLARE_SCHEMA(remediation, Remediation)
extern const KubeKind remediation_kind;

/* FerruleOperation: one kind of work, on each of some hosts. */
#pragma once

#include "lib/api/condition.h"
#include "lib/api/names.h"
#include "lib/api/work.h"
#include "lib/kube/meta.h"
#include "lib/kube/selector.h"

/* Unknown until the operation has ended. */
#define OPERATION_CONDITION_SUCCEEDED "Succeeded"
#define OPERATION_MAX_LISTED_HOSTS 64

/* On an operation: its hosts, with commas between them; and ID/LETTERS, which say how each has ended. */
#define ANNOTATION_HOSTS FERRULE_PREFIX "hosts"
#define ANNOTATION_RESULTS FERRULE_PREFIX "results"
/* On a host: the operation that has it. Logs are read beside any other. Each has a KEY-progress beside it. */
#define ANNOTATION_OPERATION FERRULE_PREFIX "operation"
#define ANNOTATION_LOGS_OPERATION FERRULE_PREFIX "logs-operation"
/* On a host, with any value: while it is in maintenance, its Node is cordoned and drained. */
#define ANNOTATION_DRAIN FERRULE_PREFIX "drain"
/* On a Node: Ferrule has cordoned it, and lifts that cordon. */
#define ANNOTATION_CORDONED FERRULE_PREFIX "cordoned"
/* On a FerruleMachine: the number of its next upgrade operation, once one has failed. */
#define ANNOTATION_UPGRADE_TRY FERRULE_PREFIX "upgrade-try"
/* In the message of a Machine's condition Updating. */
#define UPGRADE_HAS_FAILED "has failed"

/* The Secret of a redirect. Its type keeps an operation from handing a host any other Secret. */
#define REDIRECT_SECRET_TYPE FERRULE_GROUP "/ferrule-redirect"
#define REDIRECT_SECRET_KEY "kubeconfig"
/* Its struct is a bare ObjectMeta. */
extern const KubeKind redirect_secret_kind;

/* The Secret that one host's logs travel in. It is of LOG_SECRET_TYPE. */
#define LOGS_SECRET_PREFIX "ferrule-logs-"
#define LOGS_SECRET_KEY "logs"
#define LOGS_MAX_BYTES (512 * 1024)
#define LOGS_KEPT_SECONDS 300

typedef struct RedirectOrder {
    char *secret_name;
} RedirectOrder;

typedef struct OperationSpec {
    StringList host_names;
    LabelSelector *host_selector;
    json_t *reboot; /* exactly one of these seven is set */
    HookOrder *hook;
    json_t *reset;
    WipeOrder *wipe;
    UpgradeOrder *upgrade;
    LogsOrder *logs;
    RedirectOrder *redirect;
    OptionalBool drain;
    int64_t max_unavailable; /* these three have defaults in the CRD */
    int64_t max_failures;
    int64_t timeout_seconds;
    bool suspend;
} OperationSpec;
DECLARE_SCHEMA(operation_spec, OperationSpec)

/* Of an operation, and of each of its hosts. */
typedef enum OperationPhase {
    OPERATION_UNSET,
    OPERATION_PENDING,
    OPERATION_RUNNING,
    OPERATION_SUSPENDED,
    OPERATION_SUCCEEDED,
    OPERATION_FAILED,
} OperationPhase;
extern const char *const operation_phase_names[];

typedef struct OperationHost {
    char *name;
    OperationPhase phase;
    char *reason;
    char *message;
    char *secret_name; /* with its logs */
} OperationHost;
DECLARE_SCHEMA(operation_host, OperationHost)

typedef struct OperationStatus {
    OperationPhase phase;
    char *kind;
    int64_t total;
    int64_t succeeded;
    int64_t failed;
    LIST_OF(OperationHost) hosts; /* those that run or have failed come first */
    ConditionList conditions;
    int64_t observed_generation;
} OperationStatus;
DECLARE_SCHEMA(operation_status, OperationStatus)

typedef struct Operation {
    ObjectMeta meta;
    OperationSpec spec;
    OperationStatus status;
} Operation;
DECLARE_SCHEMA(operation, Operation)
extern const KubeKind operation_kind;

/* One of WORK_*; NULL for a kind that this version does not know. */
const char *operation_work(const OperationSpec *spec);
bool operation_has_ended(const Operation *operation);

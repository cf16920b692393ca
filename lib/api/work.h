/* Work on a host. Each piece has an ID under which it runs at most once, a kind, and a result. */
#pragma once

#include "lib/base/schema.h"

/* An assignment orders these two, under its own ID. */
#define WORK_BOOTSTRAP "bootstrap"
#define WORK_RELEASE "release"
/* A host's status.work orders the rest. An agent that can do one has a capability of that name. */
#define WORK_REBOOT "reboot"
#define WORK_HOOK "hook"
#define WORK_RESET "reset"
#define WORK_WIPE "wipe"
#define WORK_UPGRADE "upgrade"
#define WORK_LOGS "logs"
#define WORK_REDIRECT "redirect"

typedef struct HookOrder {
    char *name;
    StringMap parameters;
} HookOrder;
extern const Schema hook_order_schema;

typedef struct LogsOrder {
    StringList units;
    int64_t since_seconds;
    bool kernel;
    bool bootstrap;
    bool operation;
} LogsOrder;
extern const Schema logs_order_schema;

typedef enum WipeMethod {
    WIPE_UNSET, /* also a value from a newer controller */
    WIPE_SIGNATURES,
    WIPE_EVERY_BLOCK,
} WipeMethod;
extern const char *const wipe_method_names[];

typedef struct WipeOrder {
    StringList disks; /* serial numbers or WWNs */
    WipeMethod method;
} WipeOrder;
extern const Schema wipe_order_schema;

typedef enum InstallMode {
    INSTALL_UNSET, /* as INSTALL_AUTO */
    INSTALL_AUTO,
    INSTALL_PACKAGES,
    INSTALL_DOWNLOAD,
    INSTALL_NEVER,
} InstallMode;
extern const char *const install_mode_names[];

/* Where Kubernetes' programs come from. They run as root, so only a FerruleMachine may say it. */
typedef struct KubernetesSource {
    InstallMode install;
    char *url;
} KubernetesSource;
DECLARE_SCHEMA(kubernetes_source, KubernetesSource)

typedef struct UpgradeOrder {
    char *version;
    char *patches_directory;
    StringList ignored_preflight_errors;
} UpgradeOrder;
extern const Schema upgrade_order_schema;

typedef struct WorkOrder {
    char *id;
    char *kind;
    bool hold; /* the agent disturbs nothing, but says whether it could start; a runner carries on */
    int64_t timeout_seconds;
    HookOrder *hook;
    LogsOrder *logs;
    char *secret_name; /* that the host writes its logs to, or reads its next kubeconfig from */
    WipeOrder *wipe;
    UpgradeOrder *upgrade;
    KubernetesSource *kubernetes; /* for that */
} WorkOrder;
DECLARE_SCHEMA(work_order, WorkOrder)
typedef LIST_OF(WorkOrder) WorkOrderList;

typedef enum WorkState {
    WORK_UNSET,
    WORK_WAITING, /* nothing has been touched; the message says what for */
    WORK_PREPARING,
    WORK_RUNNING,
    WORK_SUCCEEDED, /* also for an adopted Node */
    WORK_FAILED,
    WORK_RELEASING,
    WORK_RELEASE_FAILED,
    WORK_RELEASED,
} WorkState;
extern const char *const work_state_names[];

/* What the agent says about the work of one ID. */
typedef struct WorkResult {
    char *id;
    WorkState state;
    char *reason;  /* CamelCase; it becomes a condition's */
    char *message; /* with WORK_SUCCEEDED, a warning; with WORK_RELEASED, what was left */
    char *step;
    OptionalInt exit_status;
    char *output;
    OptionalBool adopted; /* only while the host has no such assignment to tell */
} WorkResult;
DECLARE_SCHEMA(work_result, WorkResult)

/* FerruleMachine, which says what a Machine wants of a host, and its template. What it gets is an Assignment. */
#pragma once

#include "lib/api/host.h"
#include "lib/api/machine.h"
#include "lib/kube/selector.h"

/* Ready sums the machine up. Beside these it carries copies of some of its host's conditions. */
#define FERRULE_MACHINE_CONDITION_READY "Ready"
#define FERRULE_MACHINE_CONDITION_HOST_ASSIGNED "HostAssigned"

#define FERRULE_MACHINE_FINALIZER FERRULE_PREFIX "machine"

typedef struct HardwareIntent {
    char *architecture;
    int64_t min_cores;
    json_t *min_memory; /* a quantity: a string or a number */
    int64_t min_gpus;
} HardwareIntent;

typedef struct PortIntent {
    char *name;
    char *network;   /* one of the FerruleCluster's */
    char *interface; /* a shell pattern */
    int64_t min_speed_mbps;
} PortIntent;

typedef enum DiskContents {
    CONTENTS_UNSET, /* as CONTENTS_BLANK */
    CONTENTS_BLANK,
    CONTENTS_ANY,
} DiskContents;

typedef struct DiskIntent {
    char *name;
    json_t *min_size; /* a quantity, as is the next */
    json_t *max_size;
    OptionalBool rotational;
    StringList transports; /* empty for the local ones */
    char *model;           /* a shell pattern, as are the next two */
    char *serial;
    char *wwn;
    DiskContents contents;
    DiskRelease on_release;
} DiskIntent;

typedef struct FerruleMachineSpec {
    char *host_name;
    LabelSelector host_selector;
    char *pool;
    OptionalBool reuse_host;
    HardwareIntent hardware;
    LIST_OF(PortIntent) ports;
    LIST_OF(DiskIntent) disks;
    KubernetesSource *kubernetes; /* may be NULL */
    bool adopt;
    Cleanup cleanup;
    int64_t bootstrap_timeout_seconds;
    OptionalInt release_timeout_seconds;
    char *provider_id;
} FerruleMachineSpec;
DECLARE_SCHEMA(ferrule_machine_spec, FerruleMachineSpec)

typedef struct FerruleMachineStatus {
    bool provisioned;
    char *host_name;
    Assignment *resolved;
    char *node_name;
    MachineAddressList addresses;
    char *failure_domain;
    Timestamp last_updated;
    ConditionList conditions;
    int64_t observed_generation;
} FerruleMachineStatus;
DECLARE_SCHEMA(ferrule_machine_status, FerruleMachineStatus)

typedef struct FerruleMachine {
    ObjectMeta meta;
    FerruleMachineSpec spec;
    FerruleMachineStatus status;
} FerruleMachine;
DECLARE_SCHEMA(ferrule_machine, FerruleMachine)
extern const KubeKind ferrule_machine_kind;

/* The two halves of ANNOTATION_ASSIGNMENT, or NULL without it. The first is allocated, and the second borrowed. */
char *ferrule_machine_recorded_host(const FerruleMachine *machine);
const char *ferrule_machine_recorded_id(const FerruleMachine *machine);
/* Whether the host, which may be NULL, has that assignment, and is not being released. */
bool ferrule_machine_holds(const FerruleMachine *machine, const Host *host);

/* What the cluster autoscaler may expect of a Node that does not exist yet. */
typedef struct TemplateStatus {
    json_t *capacity; /* resource name -> quantity */
    char *architecture;
    char *operating_system;
} TemplateStatus;
DECLARE_SCHEMA(template_status, TemplateStatus)

typedef struct FerruleMachineTemplate {
    ObjectMeta meta;
    FerruleMachineSpec spec;
    TemplateStatus status;
} FerruleMachineTemplate;
DECLARE_SCHEMA(ferrule_machine_template, FerruleMachineTemplate)
extern const KubeKind ferrule_machine_template_kind;

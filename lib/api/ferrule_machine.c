#include "lib/api/ferrule_machine.h"

#include "lib/base/text.h"

static const char *const disk_contents_names[] = {"", "Blank", "Any", NULL};

/* clang-format off */
static DEFINE_SCHEMA(hardware_intent_schema, HardwareIntent,
    FIELD(HardwareIntent, architecture, "architecture"),
    FIELD(HardwareIntent, min_cores, "minCores"),
    FIELD(HardwareIntent, min_memory, "minMemory"),
    FIELD(HardwareIntent, min_gpus, "minGPUs"));

static DEFINE_SCHEMA(port_intent_schema, PortIntent,
    FIELD(PortIntent, name, "name"),
    FIELD(PortIntent, network, "network"),
    FIELD(PortIntent, interface, "interface"),
    FIELD(PortIntent, min_speed_mbps, "minSpeedMbps"));

static DEFINE_SCHEMA(disk_intent_schema, DiskIntent,
    FIELD(DiskIntent, name, "name"),
    FIELD(DiskIntent, min_size, "minSize"),
    FIELD(DiskIntent, max_size, "maxSize"),
    FIELD(DiskIntent, rotational, "rotational"),
    FIELD(DiskIntent, transports, "transport"),
    FIELD(DiskIntent, model, "model"),
    FIELD(DiskIntent, serial, "serial"),
    FIELD(DiskIntent, wwn, "wwn"),
    FIELD_ENUM(DiskIntent, contents, "contents", disk_contents_names),
    FIELD_ENUM(DiskIntent, on_release, "onRelease", disk_release_names));

DEFINE_SCHEMA(ferrule_machine_spec_schema, FerruleMachineSpec,
    FIELD(FerruleMachineSpec, host_name, "hostName"),
    FIELD_STRUCT(FerruleMachineSpec, host_selector, "hostSelector", label_selector_schema),
    FIELD(FerruleMachineSpec, pool, "pool"),
    FIELD(FerruleMachineSpec, reuse_host, "reuseHost"),
    FIELD_STRUCT(FerruleMachineSpec, hardware, "hardware", hardware_intent_schema),
    FIELD_LIST(FerruleMachineSpec, ports, "ports", port_intent_schema),
    FIELD_LIST(FerruleMachineSpec, disks, "disks", disk_intent_schema),
    FIELD_POINTER(FerruleMachineSpec, kubernetes, "kubernetes", kubernetes_source_schema),
    FIELD(FerruleMachineSpec, adopt, "adopt"),
    FIELD_ENUM(FerruleMachineSpec, cleanup, "cleanup", cleanup_names),
    FIELD(FerruleMachineSpec, bootstrap_timeout_seconds, "bootstrapTimeoutSeconds"),
    FIELD(FerruleMachineSpec, release_timeout_seconds, "releaseTimeoutSeconds"),
    FIELD(FerruleMachineSpec, provider_id, "providerID"));

DEFINE_SCHEMA(ferrule_machine_status_schema, FerruleMachineStatus,
    FIELD_ALWAYS(FerruleMachineStatus, provisioned, "initialization.provisioned"),
    FIELD(FerruleMachineStatus, host_name, "hostRef.name"),
    FIELD_POINTER(FerruleMachineStatus, resolved, "resolved", assignment_schema),
    FIELD(FerruleMachineStatus, node_name, "nodeRef.name"),
    FIELD_LIST(FerruleMachineStatus, addresses, "addresses", machine_address_schema),
    FIELD(FerruleMachineStatus, failure_domain, "failureDomain"),
    FIELD(FerruleMachineStatus, last_updated, "lastUpdated"),
    FIELD_LIST(FerruleMachineStatus, conditions, "conditions", condition_schema),
    FIELD(FerruleMachineStatus, observed_generation, "observedGeneration"));

DEFINE_SCHEMA(ferrule_machine_schema, FerruleMachine,
    FIELD_META(FerruleMachine),
    FIELD_STRUCT(FerruleMachine, spec, "spec", ferrule_machine_spec_schema),
    FIELD_STRUCT(FerruleMachine, status, "status", ferrule_machine_status_schema));

DEFINE_SCHEMA(template_status_schema, TemplateStatus,
    FIELD(TemplateStatus, capacity, "capacity"),
    FIELD(TemplateStatus, architecture, "nodeInfo.architecture"),
    FIELD(TemplateStatus, operating_system, "nodeInfo.operatingSystem"));

DEFINE_SCHEMA(ferrule_machine_template_schema, FerruleMachineTemplate,
    FIELD_META(FerruleMachineTemplate),
    FIELD_STRUCT(FerruleMachineTemplate, spec, "spec.template.spec", ferrule_machine_spec_schema),
    FIELD_STRUCT(FerruleMachineTemplate, status, "status", template_status_schema));
/* clang-format on */

const KubeKind ferrule_machine_kind = {
    FERRULE_API_VERSION, "FerruleMachine", "ferrulemachines", .namespaced = true, .schema = &ferrule_machine_schema,
};

const KubeKind ferrule_machine_template_kind = {
    FERRULE_API_VERSION,
    "FerruleMachineTemplate",
    "ferrulemachinetemplates",
    .namespaced = true,
    .schema = &ferrule_machine_template_schema,
};

const char *ferrule_machine_recorded_id(const FerruleMachine *machine) {
    const char *record = meta_annotation(&machine->meta, ANNOTATION_ASSIGNMENT) ?: "";
    const char *slash = strchr(record, '/');
    return slash && slash > record && slash[1] ? slash + 1 : NULL;
}

char *ferrule_machine_recorded_host(const FerruleMachine *machine) {
    const char *record = meta_annotation(&machine->meta, ANNOTATION_ASSIGNMENT);
    return ferrule_machine_recorded_id(machine) ? xstrndup(record, strcspn(record, "/")) : NULL;
}

bool ferrule_machine_holds(const FerruleMachine *machine, const Host *host) {
    const Assignment *assignment = host ? host->spec.assignment : NULL;
    AUTO(free) char *key = assignment ? host_assignment_key(host) : NULL;
    return key && !assignment->release && streq(key, meta_annotation(&machine->meta, ANNOTATION_ASSIGNMENT));
}

#include "cli/explain/facts.h"

#include "lib/base/text.h"

/* clang-format off */
DEFINE_SCHEMA(facts_schema, Facts,
    FIELD(Facts, now, "now"),
    FIELD_LIST(Facts, leader_leases, "leases", lease_schema),
    FIELD(Facts, leader_seen_renewing, "leaderSeenRenewing"),
    FIELD_LIST(Facts, clusters, "clusters", cluster_schema),
    FIELD_LIST(Facts, deployments, "machinedeployments", machine_deployment_schema),
    FIELD_LIST(Facts, machines, "machines", machine_schema),
    FIELD_LIST(Facts, ferrule_machines, "ferrulemachines", ferrule_machine_schema),
    FIELD_LIST(Facts, hosts, "ferrulehosts", host_schema),
    FIELD_LIST(Facts, reports, "ferrulereports", report_schema),
    FIELD_LIST(Facts, operations, "ferruleoperations", operation_schema),
    FIELD_LIST(Facts, secrets, "secrets", bare_object_schema),
    FIELD_LIST(Facts, logs, "logs", secret_schema));
/* clang-format on */

const void *facts_find(const void *items, size_t count, size_t item_size, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        const ObjectMeta *object = (const void *)((const char *)items + i * item_size);
        if (streq(object->name, name))
            return object;
    }
    return NULL;
}

const char *machine_ferrule_name(const Machine *machine) {
    bool is_ours = machine && contract_ref_is_of_kind(&machine->spec.infrastructure, &ferrule_machine_kind);
    return is_ours ? machine->spec.infrastructure.name : NULL;
}

const char *ferrule_machine_owner_name(const FerruleMachine *machine) {
    const OwnerReference *owner = machine ? meta_find_owner(&machine->meta, CAPI_GROUP, machine_kind.name) : NULL;
    return owner ? owner->name : NULL;
}

const char *machine_deployment_name(const Machine *machine) {
    return machine ? meta_label(&machine->meta, LABEL_DEPLOYMENT_NAME) : NULL;
}

const char *host_operation_name(const Host *host) {
    return host ? meta_annotation(&host->meta, ANNOTATION_OPERATION) : NULL;
}

const OperationHost *operation_foremost_host(const Operation *operation) {
    static const OperationPhase by_urgency[] = {OPERATION_FAILED, OPERATION_RUNNING, OPERATION_PENDING};
    FOR_EACH_IN_ARRAY(phase, by_urgency)
        FOR_EACH(host, &operation->status.hosts)
            if (host->phase == *phase)
                return host;
    return NULL;
}

static void relate_operation(Related *related, const char *name) {
    related->operation = FACTS_FIND(&related->facts->operations, name);
    const OperationHost *foremost = related->operation ? operation_foremost_host(related->operation) : NULL;
    related->host = foremost ? FACTS_FIND(&related->facts->hosts, foremost->name) : NULL;
    if (related->host && related->host->spec.assignment)
        related->cluster_name = related->host->spec.assignment->cluster;
}

static void relate_machine(Related *related, const char *name) {
    const Facts *facts = related->facts;
    related->machine = FACTS_FIND(&facts->machines, name);
    related->ferrule_machine =
        FACTS_FIND(&facts->ferrule_machines, related->machine ? machine_ferrule_name(related->machine) : name);
    if (!related->machine)
        related->machine = FACTS_FIND(&facts->machines, ferrule_machine_owner_name(related->ferrule_machine));
    if (related->machine)
        related->cluster_name = related->machine->spec.cluster_name;
    if (!related->ferrule_machine)
        return;

    /* A host that has gone on to another machine says nothing about this one. */
    const Host *host = FACTS_FIND(&facts->hosts, related->ferrule_machine->status.host_name);
    const char *id = ferrule_machine_recorded_id(related->ferrule_machine);
    if (host && host->spec.assignment && streq(host->spec.assignment->id, id))
        related->host = host;
}

static void relate_host(Related *related, const char *name) {
    const Facts *facts = related->facts;
    related->host = FACTS_FIND(&facts->hosts, name);
    const Assignment *assignment = related->host ? related->host->spec.assignment : NULL;
    if (!assignment)
        return;
    related->cluster_name = assignment->cluster;
    related->ferrule_machine = FACTS_FIND(&facts->ferrule_machines, assignment->machine);
    related->machine = FACTS_FIND(&facts->machines, ferrule_machine_owner_name(related->ferrule_machine));
}

Related related_to(const Facts *facts, const Subject *subject) {
    Related related = {facts, subject->namespace};
    if (subject->type == SUBJECT_HOST)
        relate_host(&related, subject->name);
    else if (subject->type == SUBJECT_MACHINE)
        relate_machine(&related, subject->name);
    else if (subject->type == SUBJECT_OPERATION)
        relate_operation(&related, subject->name);
    else if (subject->type == SUBJECT_CLUSTER)
        related.cluster_name = subject->name;
    related.deployment =
        FACTS_FIND(&facts->deployments,
                   subject->type == SUBJECT_DEPLOYMENT ? subject->name : machine_deployment_name(related.machine));
    if (related.deployment)
        related.cluster_name = related.deployment->cluster_name;
    related.operation = related.operation ?: FACTS_FIND(&facts->operations, host_operation_name(related.host));
    related.cluster = FACTS_FIND(&facts->clusters, related.cluster_name);
    related.report = related.host ? FACTS_FIND(&facts->reports, related.host->meta.name) : NULL;
    return related;
}

bool is_within_last(const Facts *facts, int64_t seconds, Timestamp time) {
    return facts->now.seconds - time.seconds < seconds;
}

#include "cli/release_order.h"

#include "lib/api/ferrule_machine.h"
#include "lib/base/text.h"

static int refuse_for_machine(const Host *host, const FerruleMachine *machine, Error *error) {
    const char *name = machine->meta.name, *namespace = host->meta.namespace;
    const OwnerReference *owner = meta_find_owner(&machine->meta, CAPI_GROUP, machine_kind.name);
    return error_set(
        error, EBUSY,
        "%s is held by FerruleMachine %s. To drain its Node and release it, run: kubectl delete -n %s %s %s",
        host->meta.name, name, namespace, owner ? "machine" : "ferrulemachine", owner ? owner->name : name);
}

int release_order_check_machines(const Host *host, const char *assignment_id, const json_t *machines, Error *error) {
    AUTO(free) char *key = kube_key(host->meta.name, assignment_id);
    for (size_t i = 0; i < json_array_size(machines); i++) {
        AUTO(ferrule_machine_clear) FerruleMachine machine = {0};
        int r = schema_decode(&ferrule_machine_schema, json_array_get(machines, i), &machine, error);
        if (r < 0)
            return r;
        bool has_drained =
            meta_is_deleting(&machine.meta) && machine.status.resolved && machine.status.resolved->release;
        if (streq(meta_annotation(&machine.meta, ANNOTATION_ASSIGNMENT), key) && !has_drained)
            return refuse_for_machine(host, &machine, error);
    }
    return 0;
}

int release_order_check_owners(const Host *host, const json_t *machines, Error *error) {
    AUTO(free) char *own_id = host_provider_id(&host->meta);
    for (size_t i = 0; i < json_array_size(machines); i++) {
        AUTO(machine_clear) Machine machine = {0};
        int r = schema_decode(&machine_schema, json_array_get(machines, i), &machine, error);
        if (r < 0)
            return r;
        if (streq(machine.spec.provider_id, host->status.provider_id ?: own_id) &&
            !machine_deletion_has_reached_infrastructure(&machine))
            return error_set(
                error, EBUSY,
                "%s runs the Node of Machine %s. To drain that first, run: kubectl delete -n %s machine %s",
                host->meta.name, machine.meta.name, host->meta.namespace, machine.meta.name);
    }
    return 0;
}

int release_order_for_free_host(const Host *host, const WorkResult *held, Cleanup asked, json_t **ret, Error *error) {
    if (!asked && !held->adopted.known)
        return error_set(error, EINVAL,
                         "the agent of %s does not say whether its Node was adopted: give --cleanup Reset to reset "
                         "the host, or --cleanup None to leave it running",
                         host->meta.name);
    AUTO(free) char *provider_id = host_provider_id(&host->meta);
    const Assignment assignment = {
        .id = held->id,
        .provider_id = provider_id,
        .adopt = held->adopted.value,
        .release = &(ReleaseOrder){asked ?: cleanup_by_default(held->adopted.value, false), .keep_node = true},
    };
    *ret = schema_encode(&assignment_schema, &assignment);
    return 0;
}

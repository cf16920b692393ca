#include "controller/provider/group.h"

#include "lib/api/machine_deployment.h"
#include "lib/base/text.h"

static const char *name_of_maker(const Machine *machine) {
    return meta_label(&machine->meta, LABEL_DEPLOYMENT_NAME)
               ?: meta_label(&machine->meta, CAPI_PREFIX "control-plane-name");
}

bool machine_is_alone_in_group(const Machine *machine) {
    return text_is_empty(name_of_maker(machine));
}

char *machine_group(const Machine *machine) {
    return kube_key(machine->spec.cluster_name,
                    machine_is_alone_in_group(machine) ? machine->meta.name : name_of_maker(machine));
}

char *group_cluster(const char *group) {
    return xstrndup(group, strcspn(group, "/"));
}

const char *group_name(const char *group) {
    const char *slash = strchr(group, '/');
    return slash ? slash + 1 : group;
}

char *group_index_of_machines(const void *object) {
    const Machine *machine = object;
    AUTO(free) char *group = machine_group(machine);
    return meta_is_deleting(&machine->meta) ? NULL : kube_key(machine->meta.namespace, group);
}

char *group_index_of_unprovisioned_machines(const void *object) {
    const Machine *machine = object;
    return machine->spec.provider_id ? NULL : group_index_of_machines(machine);
}

char *group_index_of_provisioned_hosts(const void *object) {
    const Host *host = object;
    const Assignment *assignment = host->spec.assignment;
    bool counts = assignment && assignment->group && host->status.provisioned;
    return counts ? kube_key(host->meta.namespace, assignment->group) : NULL;
}

char *group_index_of_reserved_hosts(const void *object) {
    const Host *host = object;
    return host->spec.reservation ? kube_key(host->meta.namespace, host->spec.reservation->group) : NULL;
}

#include "tests/simulation/settled.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/base/text.h"
#include "tests/simulation/operations.h"
#include "tests/simulation/server.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/store.h"

Reason stored_reason(const json_t *object, const char *type) {
    size_t index;
    const json_t *condition;
    json_array_foreach(json_at(object, "status.conditions"), index, condition)
        if (streq(json_text_at(condition, "type"), type))
            return reason_parse(json_text_at(condition, "reason"));
    return REASON_NONE;
}

static bool is_in_phase(const json_t *host, HostPhase phase) {
    return streq(json_text_at(host, "status.phase"), host_phase_names[phase]);
}

static bool is_in_maintenance(const json_t *host) {
    return json_is_true(json_at(host, "spec.maintenance"));
}

static const json_t *host_of(const char *machine) {
    FOR_EACH(stored, store_objects())
        if (stored->kind == &host_kind && streq(json_text_at(stored->json, "spec.assignment.machine"), machine))
            return stored->json;
    return NULL;
}

static const char *find_host_fault(const Server *server) {
    const json_t *host = store_get(&host_kind, server->name), *assignment = json_at(host, "spec.assignment");
    const char *machine = json_text_at(assignment, "machine");
    if (!server->agent || stored_reason(host, HOST_CONDITION_CONNECTED) != REASON_HeartbeatReceived)
        return "is not connected";
    if (!assignment && server->joined_by_hand)
        return is_in_phase(host, HOST_PHASE_IN_USE) ? NULL : "is free and a Node, and not InUse";
    if (is_in_phase(host, HOST_PHASE_RESERVED))
        return storage_find_stranding(host);
    if (!assignment && !is_in_phase(host, is_in_maintenance(host) ? HOST_PHASE_MAINTENANCE : HOST_PHASE_AVAILABLE))
        return "is free, and not Available";
    if (!assignment)
        return server->joined || server->record.id ? "is Available, and not clean" : NULL;
    if (json_at(assignment, "release"))
        return "is not released";
    if (!store_get(&ferrule_machine_kind, machine))
        return "is held by a machine that is gone";
    if (json_at(assignment, "bootstrap") || store_allows_secret(server->name, machine))
        return "has not ended its bootstrap";
    if (is_in_phase(host, HOST_PHASE_FAILED))
        return NULL;
    bool linked = stored_reason(host, HOST_CONDITION_NODE_LINKED) == REASON_Linked;
    return linked && is_in_phase(host, HOST_PHASE_PROVISIONED) ? NULL : "is neither Provisioned nor Failed";
}

static const char *find_machine_fault(const Stored *machine) {
    const json_t *host = host_of(machine->name);
    Reason reason = stored_reason(machine->json, FERRULE_MACHINE_CONDITION_READY);
    const json_t *owner = store_get(&machine_kind, machine->name);
    if (json_at(machine->json, "metadata.deletionTimestamp") || json_at(owner, "metadata.deletionTimestamp"))
        return "is still being deleted";
    bool is_spared = json_object_get(json_at(owner, "metadata.annotations"), ANNOTATION_SKIP_REMEDIATION);
    if (host && is_spared != is_in_maintenance(host))
        return is_spared ? "is never remediated" : "would be remediated in maintenance";
    if (host && is_in_phase(host, HOST_PHASE_FAILED))
        return stored_reason(machine->json, HOST_CONDITION_BOOTSTRAPPED) ==
                       stored_reason(host, HOST_CONDITION_BOOTSTRAPPED)
                   ? NULL
                   : "does not say why it failed";
    if (host)
        return json_is_true(json_at(machine->json, "status.initialization.provisioned")) ? NULL : "is not provisioned";
    FOR_EACH(server, &servers) {
        const json_t *spare = store_get(&host_kind, server->name);
        if ((is_in_phase(spare, HOST_PHASE_AVAILABLE) || is_in_phase(spare, HOST_PHASE_RESERVED)) &&
            storage_host_suits(spare, machine->json) && !json_at(machine->json, "spec.adopt"))
            return "has no host, though one is Available";
    }
    return reason == REASON_NoHostFits ? NULL : "does not say that no host fits";
}

char *settled_find_fault(void) {
    FOR_EACH(stored, store_objects()) {
        const char *fault = NULL;
        if (stored->kind == &host_kind)
            fault = find_host_fault(servers_find(stored->name));
        else if (stored->kind == &ferrule_machine_kind)
            fault = find_machine_fault(stored);
        fault = operations_find_fault(stored) ?: fault;
        if (fault)
            return xasprintf("%s %s", stored->name, fault);
    }
    return NULL;
}

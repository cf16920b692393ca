#include "controller/provider/machine_status.h"

#include "controller/provider/address.h"
#include "controller/provider/paused.h"
#include "lib/base/text.h"

#define MAX_ADDRESSES 256 /* what a Machine can hold */

static void plan_write_status(Plan *plan, const FerruleMachineView *view, FerruleMachineStatus *status,
                              int64_t generation) {
    const FerruleMachine *self = view->self;
    paused_set_condition(&status->conditions, view->cluster, &self->meta);
    conditions_stamp(&status->conditions, &self->status.conditions, generation, view->pass->now);
    status->observed_generation = generation;

    const Condition *before = conditions_find(&self->status.conditions, FERRULE_MACHINE_CONDITION_READY);
    const Condition *now = conditions_find(&status->conditions, FERRULE_MACHINE_CONDITION_READY);
    bool moved = now && (!before || !streq(before->reason, now->reason));
    status->last_updated = moved ? view->pass->now : self->status.last_updated;
    plan_patch_status(plan, &ferrule_machine_kind, &self->meta, &ferrule_machine_status_schema, &self->status, status);
}

void machine_status_plan_paused(Plan *plan, const FerruleMachineView *view) {
    AUTO(ferrule_machine_status_clear) FerruleMachineStatus status = {0};
    schema_copy(&ferrule_machine_status_schema, &view->self->status, &status);
    plan_write_status(plan, view, &status, view->self->meta.generation);
}

void machine_status_plan_waiting(Plan *plan, const FerruleMachineView *view, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);

    /* What it once held stays on show, and keeps it from claiming a second host. */
    AUTO(ferrule_machine_status_clear) FerruleMachineStatus status = {0};
    schema_copy(&ferrule_machine_status_schema, &view->self->status, &status);
    schema_clear_list(&condition_schema, &status.conditions);
    conditions_add(&status.conditions, FERRULE_MACHINE_CONDITION_READY, CONDITION_FALSE, reason, "%s", message);
    conditions_add(&status.conditions, FERRULE_MACHINE_CONDITION_HOST_ASSIGNED, CONDITION_FALSE, reason, "%s", message);
    plan_write_status(plan, view, &status, view->self->meta.generation);
}

static void add_address(MachineAddressList *addresses, const char *type, const char *address) {
    FOR_EACH(known, addresses)
        if (streq(known->address, address))
            return;
    if (!text_is_empty(address) && addresses->count < MAX_ADDRESSES)
        *LIST_APPEND(addresses) = (MachineAddress){xstrdup(type), xstrdup(address)};
}

static void fill_addresses(FerruleMachineStatus *status, const FerruleMachineView *view) {
    const Report *report = view->recorded.report;
    if (!report || !report->status.boot_id) {
        FOR_EACH(known, &view->self->status.addresses)
            add_address(&status->addresses, known->type, known->address);
        return;
    }
    add_address(&status->addresses, "Hostname", report->inventory.hostname);
    FOR_EACH(own, &report->status.addresses)
        if (!address_is_floating(own, view_endpoint(view)))
            add_address(&status->addresses, "InternalIP", own->address);
}

static void add_awaited_deletion(ConditionList *conditions, const Machine *owner) {
    static const char type[] = FERRULE_MACHINE_CONDITION_READY;
    if (meta_is_deleting(&owner->meta))
        conditions_add(conditions, type, CONDITION_FALSE, REASON_WaitingForMachineDeletion,
                       "The host is released once Machine %s has drained its Node and passed its deletion hooks.",
                       owner->meta.name);
    else
        conditions_add(conditions, type, CONDITION_FALSE, REASON_WaitingForMachineDeletion,
                       "The Node runs on until its Machine is deleted too, which drains it: kubectl delete -n %s "
                       "machine %s",
                       owner->meta.namespace, owner->meta.name);
}

static void add_ready(FerruleMachineStatus *status, const FerruleMachineView *view) {
    static const char type[] = FERRULE_MACHINE_CONDITION_READY;
    const Host *host = view->recorded.host;
    const char *name = host->meta.name;
    const char *telling =
        host_current_status(host)->phase == HOST_PHASE_FAILED ? HOST_CONDITION_BOOTSTRAPPED : HOST_CONDITION_READY;
    const Condition *obstacle = host_current_condition(host, telling);
    const Condition *released = conditions_find(&status->conditions, HOST_CONDITION_RELEASED);

    if (released && meta_is_deleting(&view->self->meta))
        conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_Deleting, "Host %s: %s", name,
                       released->message);
    else if (released)
        conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_HostLost,
                       "Host %s was released while this machine held it. Replace the Machine.", name);
    else if (meta_is_deleting(&view->self->meta) && view->owner)
        add_awaited_deletion(&status->conditions, view->owner);
    else if (status->provisioned)
        conditions_add(&status->conditions, type, CONDITION_TRUE, REASON_Ready, "%s", "");
    else if (obstacle && obstacle->status != CONDITION_TRUE)
        conditions_add_named(&status->conditions, type, CONDITION_FALSE, obstacle->reason, "Host %s: %s", name,
                             obstacle->message ?: "");
    else
        conditions_add(&status->conditions, type, CONDITION_FALSE, REASON_AwaitingAgent,
                       "Host %s has not started the assignment yet.", name);
}

static void add_host_conditions(ConditionList *conditions, const FerruleMachineView *view) {
    static const char *const mirrored[] = {
        HOST_CONDITION_BOOTSTRAPPED,
        HOST_CONDITION_NODE_LINKED,
        HOST_CONDITION_VERSION_MATCHES,
    };
    const Host *host = view->recorded.host;
    FOR_EACH_IN_ARRAY(type, mirrored)
        conditions_add_copy(conditions, host_current_condition(host, *type));

    if (host->spec.maintenance)
        conditions_add(conditions, HOST_CONDITION_HARDWARE_HEALTHY, CONDITION_TRUE, REASON_InMaintenance,
                       "Host %s is in maintenance, which holds its hardware faults back.", host->meta.name);
    else
        conditions_add_copy(conditions, conditions_find(&host->status.conditions, HOST_CONDITION_HARDWARE_HEALTHY));

    /* False for as long as the host is held, so that its transition time is when the release began. */
    const Condition *released = host_current_condition(host, HOST_CONDITION_RELEASED);
    if (host->spec.assignment->release)
        conditions_add_named(conditions, HOST_CONDITION_RELEASED, CONDITION_FALSE,
                             released ? released->reason : reason_name(REASON_CleaningUp), "%s",
                             (released ? released->message : NULL) ?: "The release is ordered.");
}

void machine_status_plan_held(Plan *plan, const FerruleMachineView *view, const char *provider_id) {
    const FerruleMachine *self = view->self;
    const Host *host = view->recorded.host;
    const char *domain_label = view->ferrule_cluster ? view->ferrule_cluster->spec.failure_domain_label : NULL;
    const char *domain = domain_label ? meta_label(&host->meta, domain_label) : NULL;
    if (text_is_empty(domain))
        domain = NULL;
    const char *node_name = host_current_status(host)->node_name;

    AUTO(ferrule_machine_status_clear) FerruleMachineStatus status = {
        .provisioned = provider_id,
        .host_name = xstrdup(host->meta.name),
        .resolved = schema_duplicate(&assignment_schema, host->spec.assignment),
        .node_name = provider_id ? xstrdup(node_name ?: self->status.node_name) : NULL,
        .failure_domain = xstrdup(self->status.failure_domain ?: domain),
    };
    fill_addresses(&status, view);
    conditions_add(&status.conditions, FERRULE_MACHINE_CONDITION_HOST_ASSIGNED, CONDITION_TRUE, REASON_HostAssigned,
                   "It holds host %s.", host->meta.name);
    add_host_conditions(&status.conditions, view);
    add_ready(&status, view);

    bool spec_changes = !streq(provider_id, self->spec.provider_id);
    plan_write_status(plan, view, &status, self->meta.generation + spec_changes);
}

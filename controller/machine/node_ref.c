#include "controller/machine/node_ref.h"

#include "controller/machine/readiness.h"
#include "lib/base/text.h"

/* A restart of a workload cluster's API server must not make all of its Machines unready. */
#define OUTAGE_GRACE MINUTES(5)

#define DOMAIN_NODE "node." CAPI_GROUP
#define TAINT_UNINITIALIZED DOMAIN_NODE "/uninitialized"
#define ANNOTATION_SYNCED_LABELS CAPI_PREFIX "labels-from-machine"
#define ANNOTATION_SYNCED_ANNOTATIONS CAPI_PREFIX "annotations-from-machine"

static const char *const node_condition_types[] = {CAPI_CONDITION_NODE_READY, CAPI_CONDITION_NODE_HEALTHY};

const Node *node_ref_pick(const Machine *machine, const KubeObjects *nodes) {
    FOR_EACH(item, nodes) {
        const Node *node = *item;
        if (nodes->count == 1 || streq(node->meta.name, machine->status.node_name))
            return node;
    }
    return NULL;
}

static const Node *undisputed_node(const MachineView *view) {
    return view->nodes.count == 1 && !view->rival ? view->node : NULL;
}

static void add_health(const Node *node, ConditionList *fresh) {
    static const Reason ready_reasons[] = {REASON_NodeReadyUnknown, REASON_NodeReady, REASON_NodeNotReady};
    static const Reason health_reasons[] = {REASON_NodeHealthUnknown, REASON_NodeHealthy, REASON_NodeNotHealthy};
    static const char *const pressures[] = {"MemoryPressure", "DiskPressure", "PIDPressure"};
    const Condition *ready = conditions_find(&node->conditions, "Ready");

    ConditionSummary summary = {0};
    condition_summary_add(&summary, "Ready", ready, CONDITION_TRUE);
    condition_summary_finish(&summary, fresh, CAPI_CONDITION_NODE_READY, ready_reasons);

    condition_summary_add(&summary, "Ready", ready, CONDITION_TRUE);
    FOR_EACH_IN_ARRAY(type, pressures)
        condition_summary_add(&summary, *type, conditions_find(&node->conditions, *type), CONDITION_FALSE);
    condition_summary_finish(&summary, fresh, CAPI_CONDITION_NODE_HEALTHY, health_reasons);
}

/* Takes `message`. */
static void add_both(ConditionList *fresh, ConditionStatus status, Reason reason, char *message) {
    FOR_EACH_IN_ARRAY(type, node_condition_types)
        conditions_add(fresh, *type, status, reason, "%s", message);
    free(message);
}

static void add_outage(const MachineView *view, ConditionList *fresh, Plan *plan) {
    const MachineStatus *known = &view->machine->status;
    bool keep = known->node_name && view->workload.outage < OUTAGE_GRACE;
    if (keep)
        plan_again_after(plan, OUTAGE_GRACE - view->workload.outage);
    FOR_EACH_IN_ARRAY(type, node_condition_types) {
        const Condition *last = keep ? conditions_find(&known->conditions, *type) : NULL;
        if (last)
            schema_copy(&condition_schema, last, LIST_APPEND(fresh));
        else
            conditions_add(fresh, *type, CONDITION_UNKNOWN, REASON_ConnectionDown,
                           "the cluster's Nodes cannot be read: %s", view->workload.problem);
    }
}

static char *describe_duplicates(const KubeObjects *nodes) {
    AUTO(string_list_clear) StringList names = {0};
    FOR_EACH(node, nodes)
        string_list_add(&names, ((const Node *)*node)->meta.name);
    string_list_sort(&names);
    AUTO(free) char *joined = string_list_join(&names, ", ");
    return xasprintf("the Nodes %s all have this Machine's providerID; delete those that are stale", joined);
}

static void add_absence(const MachineView *view, const char *provider_id, ConditionList *fresh, Plan *plan) {
    const Machine *machine = view->machine;
    if (!view->workload.key)
        add_both(fresh, CONDITION_UNKNOWN, REASON_InspectionFailed,
                 xasprintf("waiting for the infrastructure of Cluster %s", machine->spec.cluster_name));
    else if (!provider_id && !machine->status.node_name)
        add_both(fresh, CONDITION_UNKNOWN, REASON_InspectionFailed, xstrdup("waiting for a providerID"));
    else if (view->workload.problem)
        add_outage(view, fresh, plan);
    else if (view->nodes.count > 1)
        add_both(fresh, CONDITION_UNKNOWN, REASON_DuplicateProviderID, describe_duplicates(&view->nodes));
    else if (view->rival)
        add_both(fresh, CONDITION_UNKNOWN, REASON_DuplicateProviderID,
                 xasprintf("Node %s serves Machine %s/%s, which has the same providerID; delete the stale Machine",
                           view->node->meta.name, view->rival->meta.namespace, view->rival->meta.name));
    else if (machine->status.node_name)
        add_both(fresh, CONDITION_FALSE, REASON_NodeDeleted,
                 xasprintf("Node %s has been deleted", machine->status.node_name));
    else
        add_both(fresh, CONDITION_UNKNOWN, REASON_InspectionFailed,
                 xasprintf("waiting for a Node whose spec.providerID is exactly %s", provider_id));
}

void node_ref_update_status(const MachineView *view, const char *provider_id, MachineStatus *status,
                            ConditionList *fresh, Plan *plan) {
    const Node *node = undisputed_node(view);
    if (!node) {
        add_absence(view, provider_id, fresh, plan);
        return;
    }
    if (!status->node_name)
        status->node_name = xstrdup(node->meta.name);
    schema_free(&node_info_schema, status->node_info);
    status->node_info = schema_duplicate(&node_info_schema, &node->info);
    add_health(node, fresh);
}

static bool is_in_domain(const char *key, const char *domain, bool or_below) {
    AUTO(free) char *prefix = xstrndup(key, strcspn(key, "/"));
    if (!text_has_suffix(prefix, domain))
        return false;
    size_t extra = strlen(prefix) - strlen(domain);
    return extra == 0 || (or_below && prefix[extra - 1] == '.');
}

static bool is_synced_annotation(const char *key) {
    return is_in_domain(key, DOMAIN_NODE, true);
}

static bool is_synced_label(const char *key) {
    return is_synced_annotation(key) || is_in_domain(key, "node-restriction.kubernetes.io", true) ||
           is_in_domain(key, "node-role.kubernetes.io", false);
}

static StringMap select_pairs(const StringMap *map, bool (*wanted)(const char *key)) {
    StringMap selected = {0};
    FOR_EACH(pair, map)
        if (wanted(pair->key))
            string_map_set(&selected, pair->key, pair->value);
    return selected;
}

static void annotate(json_t *patch, const Node *node, const char *key, const char *value) {
    if (!streq(meta_annotation(&node->meta, key), value))
        kube_object_set_annotation(patch, key, value);
}

/* The annotation `ledger` lists the keys that came from the Machine, so that they can leave with it. */
static void sync_pairs(json_t *patch, const Node *node, const StringMap *present, const StringMap *wanted,
                       const char *ledger, void (*set)(json_t *patch, const char *key, const char *value)) {
    AUTO(string_list_clear) StringList earlier = string_list_split(meta_annotation(&node->meta, ledger), ",");
    FOR_EACH(key, &earlier)
        if (!string_map_get(wanted, *key) && string_map_get(present, *key))
            set(patch, *key, NULL);

    AUTO(string_list_clear) StringList keys = {0};
    FOR_EACH(pair, wanted) {
        string_list_add(&keys, pair->key);
        if (!streq(string_map_get(present, pair->key), pair->value))
            set(patch, pair->key, pair->value);
    }
    AUTO(free) char *joined = string_list_join(&keys, ",");
    annotate(patch, node, ledger, joined);
}

static void remove_uninitialized_taint(json_t *patch, const Node *node) {
    json_auto_t *kept = json_array();
    FOR_EACH(taint, &node->taints)
        if (!streq(taint->key, TAINT_UNINITIALIZED) || !streq(taint->effect, "NoSchedule"))
            json_array_append_new(kept, schema_encode(&taint_schema, taint));
    if (json_array_size(kept) < node->taints.count)
        json_put_at(patch, "spec.taints", TAKE(kept));
}

void node_ref_plan_sync(const MachineView *view, Plan *plan) {
    const Machine *machine = view->machine;
    const Node *node = undisputed_node(view);
    /* Without its infrastructure a Machine has no claim: the server, and so the providerID, may be another's by now. */
    const ProviderObject *infrastructure = reference_live_object(&view->infrastructure);
    if (!node || !infrastructure || meta_is_deleting(&machine->meta))
        return;

    AUTO(string_map_clear) StringMap labels = select_pairs(&machine->meta.labels, is_synced_label);
    AUTO(string_map_clear) StringMap annotations = select_pairs(&machine->meta.annotations, is_synced_annotation);
    if (infrastructure->interruptible)
        string_map_set(&labels, CAPI_PREFIX "interruptible", "");
    const OwnerReference *controller = meta_find_controller(&machine->meta);

    json_t *patch = json_object();
    sync_pairs(patch, node, &node->meta.labels, &labels, ANNOTATION_SYNCED_LABELS, kube_object_set_label);
    sync_pairs(patch, node, &node->meta.annotations, &annotations, ANNOTATION_SYNCED_ANNOTATIONS,
               kube_object_set_annotation);
    annotate(patch, node, LABEL_CLUSTER_NAME, machine->spec.cluster_name);
    annotate(patch, node, ANNOTATION_CLUSTER_NAMESPACE, machine->meta.namespace);
    annotate(patch, node, ANNOTATION_MACHINE, machine->meta.name);
    annotate(patch, node, CAPI_PREFIX "owner-kind", controller ? controller->kind : NULL);
    annotate(patch, node, CAPI_PREFIX "owner-name", controller ? controller->name : NULL);
    remove_uninitialized_taint(patch, node);
    plan_step_set_workload(plan_patch(plan, &node_kind, &node->meta, patch), view->workload.key);
}

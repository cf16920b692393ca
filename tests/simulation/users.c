#include "tests/simulation/users.h"

#include "cli/release_order.h"
#include "lib/api/core.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/kept_disk.h"
#include "lib/api/report.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "tests/simulation/cluster_api.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/settled.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/store.h"

#define BOOTSTRAP_TIMEOUT_SECONDS 30
#define RELEASE_TIMEOUT_SECONDS 20

static const char workload_kubeconfig[] = "{current-context: c, contexts: [{name: c, context: {cluster: c}}],"
                                          " clusters: [{name: c, cluster: {server: 'https://workload.test'}}]}";

static int machines_made;
static StringList moved;
static bool host_was_deleted;

void users_clear(void) {
    machines_made = 0;
    string_list_clear(&moved);
    host_was_deleted = false;
}

static void create_with(const KubeKind *kind, const char *name, const char *path, json_t *value) {
    json_t *object = kube_object_new(kind, NAMESPACE, name);
    json_put_at(object, path, value);
    store_create(kind, object);
}

void users_create_missing_hosts(void) {
    FOR_EACH(server, &servers)
        create_with(&host_kind, server->name, "spec.user", json_string(server->name));
}

void users_create_fleet(void) {
    AUTO(free) char *encoded = base64_encode(workload_kubeconfig, strlen(workload_kubeconfig));
    create_with(&secret_kind, CLUSTER "-kubeconfig", "data.value", json_string(encoded));
    create_with(&cluster_kind, CLUSTER, "status.initialization.infrastructureProvisioned", json_true());
    users_create_missing_hosts();
}

/* Takes `spec`. */
static void add_machine(json_t *spec, bool control_plane) {
    AUTO(free) char *name = xasprintf("m%d", machines_made++);
    trace("a user adds %s", name);
    create_with(&secret_kind, name, "data", json_object());
    const char *maker = storage_is_in_play() ? storage_plan_machine(spec) : "workers";
    json_t *owner = kube_object_new(&machine_kind, NAMESPACE, name);
    kube_object_set_label(owner, control_plane ? LABEL_CONTROL_PLANE : CAPI_PREFIX "deployment-name", maker);
    json_put_at(owner, "metadata.finalizers", json_pack("[s]", "machine." CAPI_GROUP));
    json_put_at(owner, "spec",
                json_pack("{s:s, s:{s:s}, s:{s:s, s:s, s:s}}", "clusterName", CLUSTER, "bootstrap", "dataSecretName",
                          name, "infrastructureRef", "apiGroup", FERRULE_GROUP, "kind", ferrule_machine_kind.name,
                          "name", name));
    store_create(&machine_kind, owner);

    json_t *machine = kube_object_new(&ferrule_machine_kind, NAMESPACE, name);
    kube_object_set_label(machine, LABEL_CLUSTER_NAME, CLUSTER);
    json_put_at(machine, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&machine_kind, &(ObjectMeta){name, .uid = name}, true)));
    json_put_at(spec, "releaseTimeoutSeconds", json_integer(RELEASE_TIMEOUT_SECONDS));
    json_put_at(machine, "spec", spec);
    store_create(&ferrule_machine_kind, machine);
}

void users_add_machine_of(bool control_plane) {
    add_machine(json_pack("{s:i, s:s}", "bootstrapTimeoutSeconds", BOOTSTRAP_TIMEOUT_SECONDS, "cleanup",
                          chance(20) ? "Reboot" : "Reset"),
                control_plane);
}

void users_add_machine(void) {
    users_add_machine_of(false);
}

void users_adopt(const char *host) {
    add_machine(json_pack("{s:s, s:b}", "hostName", host, "adopt", true), false);
}

static char *pick_machine(void) {
    const char *picked = NULL;
    uint64_t seen = 0;
    FOR_EACH(stored, store_objects())
        if (stored->kind == &ferrule_machine_kind && !json_at(stored->json, "metadata.deletionTimestamp") &&
            chance_below(++seen) == 0)
            picked = stored->name;
    return xstrdup(picked);
}

static void delete_machine(const char *name) {
    trace("a user deletes Machine %s", name);
    store_delete(&machine_kind, name, NULL);
    cluster_api_nudge();
}

void users_delete_machine(void) {
    AUTO(free) char *name = pick_machine();
    if (name)
        delete_machine(name);
}

/* Alone, or with its Machine as `kubectl delete -f` does. */
void users_delete_ferrule_machine(void) {
    AUTO(free) char *name = pick_machine();
    if (!name)
        return;
    trace("a user deletes FerruleMachine %s", name);
    store_delete(&ferrule_machine_kind, name, NULL);
    if (chance(50))
        delete_machine(name);
}

/* Without the mark, it is a person who has removed the Machine's finalizer. */
void users_move_machine_away(void) {
    AUTO(free) char *name = pick_machine();
    if (!name)
        return;
    trace("%s is taken away", name);
    string_list_add(&moved, name);
    json_t *patch = json_object();
    if (chance(50))
        kube_object_set_annotation(patch, ANNOTATION_DELETE_FOR_MOVE, "");
    store_patch(&ferrule_machine_kind, name, NULL, patch);
    store_delete(&ferrule_machine_kind, name, NULL);
    store_set(&machine_kind, name, "metadata.finalizers", json_null());
    store_delete(&machine_kind, name, NULL);
}

void users_set_paused(bool paused) {
    if (paused != cluster_api_is_paused())
        store_set(&cluster_kind, CLUSTER, "spec.paused", json_boolean(paused));
    cluster_api_nudge();
}

void users_toggle_maintenance(const Server *server) {
    bool is_on = json_is_true(json_at(store_get(&host_kind, server->name), "spec.maintenance"));
    store_set(&host_kind, server->name, "spec.maintenance", json_boolean(!is_on));
}

void users_delete_host(const Server *server) {
    host_was_deleted = true;
    invariants_note_lost_host(server->name);
    store_delete(&host_kind, server->name, NULL);
}

static json_t *list_ferrule_machines(void) {
    json_t *machines = json_array();
    FOR_EACH(stored, store_objects())
        if (stored->kind == &ferrule_machine_kind)
            json_array_append(machines, stored->json);
    return machines;
}

static void check_that_no_live_machine_names(const Server *server, const char *id) {
    AUTO(free) char *key = kube_key(server->name, id);
    FOR_EACH(stored, store_objects()) {
        const json_t *record = json_object_get(json_at(stored->json, "metadata.annotations"), ANNOTATION_ASSIGNMENT);
        if (stored->kind == &ferrule_machine_kind && streq(json_string_value(record), key) &&
            !json_at(stored->json, "metadata.deletionTimestamp"))
            invariants_fail("a release without an order: ferrulectl takes %s from %s", server->name, stored->name);
    }
}

/* The patch that ferrulectl would write, or NULL. Asked for a cleanup, the person knows what the server is. */
static json_t *choose_release(const Server *server, const Host *host, const WorkResult *held) {
    json_t *patch = NULL;
    const Assignment *assignment = host->spec.assignment;
    if (assignment) {
        const ReleaseOrder order = {cleanup_by_default(assignment->adopt, assignment->control_plane)};
        return json_pack("{s:o}", "release", schema_encode(&release_order_schema, &order));
    }
    if (release_order_for_free_host(host, held, CLEANUP_UNSET, &patch, NULL) < 0 &&
        release_order_for_free_host(host, held, server->joined_by_hand ? CLEANUP_NONE : CLEANUP_RESET, &patch, NULL) <
            0)
        abort();
    return patch;
}

void users_release(const Server *server) {
    AUTO(host_clear) Host host = {0};
    AUTO(report_clear) Report report = {0};
    const json_t *stored_host = store_get(&host_kind, server->name),
                 *stored_report = store_get(&report_kind, server->name);
    if (!stored_host || schema_decode(&host_schema, stored_host, &host, NULL) < 0 ||
        (stored_report && schema_decode(&report_schema, stored_report, &report, NULL) < 0))
        return;
    if (host.spec.reservation) {
        store_set(&host_kind, server->name, "spec.reservation", json_null());
        return;
    }
    const Assignment *assignment = host.spec.assignment;
    const WorkResult *held = report_holds_assignment(&report.status) ? report.status.assignment : NULL;
    if (assignment ? assignment->release != NULL : !held)
        return;
    const char *id = assignment ? assignment->id : held->id;
    json_auto_t *machines = list_ferrule_machines();
    if (release_order_check_machines(&host, id, machines, NULL) < 0)
        return;

    trace("a user releases %s", server->name);
    check_that_no_live_machine_names(server, id);
    invariants_note_order(assignment ? assignment->machine : "");
    json_t *kept = assignment ? kept_disks_after_release(&host, &(ReleaseOrder){0}, assignment->group) : NULL;
    json_t *spec = json_pack("{s:o, s:o*}", "assignment", choose_release(server, &host, report.status.assignment),
                             "keptDisks", kept);
    store_set(&host_kind, server->name, "spec", spec);
}

static void release_if_advised(const Server *server) {
    const json_t *host = store_get(&host_kind, server->name);
    bool orphaned = stored_reason(host, HOST_CONDITION_MACHINE_PRESENT) == REASON_MachineMissing;
    bool unclean = stored_reason(host, HOST_CONDITION_READY) == REASON_NotCleanedUp;
    bool was_moved = orphaned && string_list_contains(&moved, json_text_at(host, "spec.assignment.machine") ?: "");
    if (was_moved || ((orphaned || unclean) && (invariants_rewound() || host_was_deleted)))
        users_release(server);
}

/* A Node that no controller has seen before its server was reset and rebooted cannot be told from a stranger's. */
static void delete_node_if_advised(Server *server) {
    const json_t *host = store_get(&host_kind, server->name);
    const char *created = json_text_at(store_get(&node_kind, server->name), "metadata.creationTimestamp");
    const char *claimed = json_text_at(host, "spec.assignment.claimTime");
    bool bars_join = stored_reason(host, HOST_CONDITION_BOOTSTRAPPED) == REASON_NodeNameInUse && !server->joined;
    bool bars_link = stored_reason(host, HOST_CONDITION_NODE_LINKED) == REASON_NodeOlderThanAssignment && created &&
                     claimed && strcmp(created, claimed) < 0;
    if (!bars_join && !bars_link)
        return;
    trace("a user deletes Node %s", server->name);
    store_delete(&node_kind, server->name, NULL);
    timer_start(&server->kubelet_timer, 0);
}

/* If so, the machine must get it back with nobody's help. */
static bool server_still_runs(const json_t *machine) {
    const Server *server = servers_find(json_text_at(machine, "status.hostRef.name"));
    return server && server->record.stage == RECORD_SUCCEEDED && !json_at(machine, "status.resolved.release") &&
           streq(server->record.id, json_text_at(machine, "status.resolved.id")) &&
           !json_at(store_get(&host_kind, server->name), "spec.assignment");
}

static void delete_machine_if_advised(const char *name) {
    const json_t *machine = store_get(&ferrule_machine_kind, name);
    Reason reason = stored_reason(machine, FERRULE_MACHINE_CONDITION_READY);
    bool is_lost = reason == REASON_HostLost || reason == REASON_AnotherAssignmentHeld;
    if (reason == REASON_WaitingForMachineDeletion ||
        (is_lost && (invariants_rewound() || host_was_deleted) && !server_still_runs(machine)))
        delete_machine(name);
}

void users_follow_advice(void) {
    if (storage_is_in_play())
        storage_settle_replicas();
    FOR_EACH(server, &servers) {
        release_if_advised(server);
        delete_node_if_advised(server);
    }
    for (int i = 0; i < machines_made; i++) {
        AUTO(free) char *name = xasprintf("m%d", i);
        delete_machine_if_advised(name);
    }
}

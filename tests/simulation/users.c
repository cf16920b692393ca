#include "tests/simulation/users.h"

#include "lib/api/core.h"
#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/report.h"
#include "lib/base/encoding.h"
#include "lib/base/text.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/settled.h"
#include "tests/simulation/store.h"

#define BOOTSTRAP_TIMEOUT_SECONDS 30
#define RELEASE_TIMEOUT_SECONDS 20

static const char workload_kubeconfig[] = "{current-context: c, contexts: [{name: c, context: {cluster: c}}],"
                                          " clusters: [{name: c, cluster: {server: 'https://workload.test'}}]}";

static int machines_made;
static StringList moved, deleted_while_paused;

void users_clear(void) {
    machines_made = 0;
    string_list_clear(&moved);
    string_list_clear(&deleted_while_paused);
}

static void create_with(const KubeKind *kind, const char *name, const char *path, json_t *value) {
    json_t *object = kube_object_new(kind, NAMESPACE, name);
    json_put_at(object, path, value);
    store_create(kind, object);
}

void users_create_fleet(void) {
    AUTO(free) char *encoded = base64_encode(workload_kubeconfig, strlen(workload_kubeconfig));
    create_with(&secret_kind, CLUSTER "-kubeconfig", "data.value", json_string(encoded));
    create_with(&cluster_kind, CLUSTER, "status.initialization.infrastructureProvisioned", json_true());
    FOR_EACH(server, &servers)
        create_with(&host_kind, server->name, "spec.user", json_string(server->name));
}

void users_add_machine(void) {
    AUTO(free) char *name = xasprintf("m%d", machines_made++);
    trace("a user adds %s", name);
    create_with(&secret_kind, name, "data", json_object());
    create_with(&machine_kind, name, "spec",
                json_pack("{s:s, s:{s:s}, s:{s:s, s:s, s:s}}", "clusterName", CLUSTER, "bootstrap", "dataSecretName",
                          name, "infrastructureRef", "apiGroup", FERRULE_GROUP, "kind", ferrule_machine_kind.name,
                          "name", name));

    json_t *machine = kube_object_new(&ferrule_machine_kind, NAMESPACE, name);
    kube_object_set_label(machine, LABEL_CLUSTER_NAME, CLUSTER);
    json_put_at(machine, "metadata.ownerReferences",
                json_pack("[o]", kube_owner_reference(&machine_kind, &(ObjectMeta){name, .uid = name}, true)));
    json_put_at(machine, "spec",
                json_pack("{s:i, s:i, s:s}", "bootstrapTimeoutSeconds", BOOTSTRAP_TIMEOUT_SECONDS,
                          "releaseTimeoutSeconds", RELEASE_TIMEOUT_SECONDS, "cleanup",
                          chance(20) ? "Reboot" : "Reset"));
    store_create(&ferrule_machine_kind, machine);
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

static bool is_paused(void) {
    return json_is_true(json_at(store_get(&cluster_kind, CLUSTER), "spec.paused"));
}

static void delete_machine(const char *name) {
    trace("a user deletes %s", name);
    if (is_paused())
        string_list_add(&deleted_while_paused, name);
    else
        invariants_note_order(name);
    store_delete(&ferrule_machine_kind, name, NULL);
}

void users_delete_machine(void) {
    AUTO(free) char *name = pick_machine();
    if (name)
        delete_machine(name);
}

void users_move_machine_away(void) {
    AUTO(free) char *name = pick_machine();
    if (!name)
        return;
    trace("clusterctl moves %s away", name);
    string_list_add(&moved, name);
    json_t *patch = json_object();
    if (sabotage != SABOTAGE_MOVE_MARK)
        kube_object_set_annotation(patch, "clusterctl." CAPI_PREFIX "delete-for-move", "");
    store_patch(&ferrule_machine_kind, name, NULL, patch);
    store_delete(&ferrule_machine_kind, name, NULL);
}

void users_set_paused(bool paused) {
    if (paused != is_paused())
        store_set(&cluster_kind, CLUSTER, "spec.paused", json_boolean(paused));
    if (paused)
        return;
    FOR_EACH(name, &deleted_while_paused)
        invariants_note_order(*name);
    string_list_clear(&deleted_while_paused);
}

/* As `ferrulectl release` does. */
static void release_if_advised(const Server *server) {
    const json_t *host = store_get(&host_kind, server->name);
    const char *machine = json_text_at(host, "spec.assignment.machine");
    const char *held = json_text_at(store_get(&report_kind, server->name), "status.assignment.id");
    bool orphaned = machine && streq(condition_reason(host, HOST_CONDITION_MACHINE_PRESENT), REASON(MachineMissing));
    bool unclean = !machine && held && streq(condition_reason(host, HOST_CONDITION_READY), REASON(NotCleanedUp));
    if (!(orphaned && string_list_contains(&moved, machine)) && !((orphaned || unclean) && invariants_rewound()))
        return;

    trace("a user releases %s", server->name);
    json_t *assignment =
        orphaned ? json_object() : json_pack("{s:s, s:s, s:s}", "id", held, "machine", "none", "cluster", CLUSTER);
    json_put_at(assignment, "release.cleanup", json_string("Reset"));
    invariants_note_order(machine ?: "none");
    store_set(&host_kind, server->name, "spec.assignment", assignment);
}

/* A Node that no controller has seen before its server was reset and rebooted cannot be told from a stranger's. */
static void delete_node_if_advised(const Server *server) {
    const char *reason = condition_reason(store_get(&host_kind, server->name), HOST_CONDITION_BOOTSTRAPPED);
    if (!streq(reason, REASON(NodeNameInUse)) || server->joined)
        return;
    trace("a user deletes Node %s", server->name);
    store_delete(&node_kind, server->name, NULL);
}

void users_follow_advice(void) {
    FOR_EACH(server, &servers) {
        release_if_advised(server);
        delete_node_if_advised(server);
    }
    for (int i = 0; invariants_rewound() && i < machines_made; i++) {
        AUTO(free) char *name = xasprintf("m%d", i);
        const char *reason = condition_reason(store_get(&ferrule_machine_kind, name), FERRULE_MACHINE_CONDITION_READY);
        if (streq(reason, REASON(HostLost)) || streq(reason, REASON(AnotherAssignmentHeld)))
            delete_machine(name);
    }
}

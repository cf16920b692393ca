#include "tests/simulation/faults.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/operation.h"
#include "lib/api/rbac.h"
#include "lib/api/report.h"
#include "lib/base/text.h"
#include "lib/kube/lease.h"
#include "tests/simulation/agent.h"
#include "tests/simulation/cluster_api.h"
#include "tests/simulation/controllers.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/operations.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/users.h"
#include "tests/simulation/watches.h"

#define STRANGER "stranger"

static StoredList backup;

static const KubeKind *const contested_kinds[] = {&host_kind, &ferrule_machine_kind, &report_kind};
static const KubeKind *const dependent_kinds[] = {&report_kind, &lease_kind, &role_kind, &role_binding_kind};
static const KubeKind *const watched_kinds[] = {
    &host_kind, &ferrule_machine_kind, &report_kind, &node_kind, &cluster_kind, &role_kind, &lease_kind,
};
#define ANY_OF(array) (array)[chance_below(ARRAY_SIZE(array))]

static char *any_name(const KubeKind *kind) {
    const char *name = "none";
    uint64_t seen = 0;
    FOR_EACH(stored, store_objects())
        if (stored->kind == kind && chance_below(++seen) == 0)
            name = stored->name;
    trace("  %s %s", kind->name, name);
    return xstrdup(name);
}

static Server *any_server(void) {
    Server *server = &servers.items[chance_below(servers.count)];
    trace("  server %s", server->name);
    return server;
}

static void stall_watches(void) {
    const KubeKind *kind = ANY_OF(watched_kinds);
    trace("  %s", kind->plural);
    watches_stall(kind, SECONDS(1) + chance_delay(SECONDS(30)));
}

static void cause_conflict(void) {
    const KubeKind *kind = ANY_OF(contested_kinds);
    AUTO(free) char *name = any_name(kind);
    store_set(kind, name, "metadata.annotations.touched", json_sprintf("%d", (int)store_version()));
}

static void lose_status(void) {
    const KubeKind *kind = ANY_OF(contested_kinds);
    AUTO(free) char *name = any_name(kind);
    store_set(kind, name, "status", json_null());
}

static void lose_status_of_operation(void) {
    AUTO(free) char *name = any_name(&operation_kind);
    store_set(&operation_kind, name, "status", json_null());
}

static void stall_watch_of_operations(void) {
    watches_stall(&operation_kind, SECONDS(1) + chance_delay(SECONDS(30)));
}

static void delete_any(const KubeKind *kind) {
    AUTO(free) char *name = any_name(kind);
    store_delete(kind, name, NULL);
}

static void delete_dependent(void) {
    delete_any(ANY_OF(dependent_kinds));
}

static void delete_node(void) {
    delete_any(&node_kind);
}

static void add_strange_node(void) {
    store_create(&node_kind, server_new_node(any_server()->name, STRANGER, STRANGER "-boot"));
}

static void freeze_leader(void) {
    controllers_freeze_leader(chance_delay(SECONDS(30)));
}

static void crash_agent(void) {
    server_crash_agent(any_server());
}

static void reboot(void) {
    Server *server = any_server();
    server_reboot(server, chance_delay(MINUTES(4)));
}

static void fail_check(void) {
    Server *server = any_server();
    server->healthy = !server->healthy;
    agent_nudge(server->agent);
}

static void claim_other_node(void) {
    Server *server = any_server();
    server->node_name = any_server()->name;
    agent_nudge(server->agent);
}

static void damage_record(void) {
    Server *server = any_server();
    server->record.stage = RECORD_DAMAGED;
    string_set(&server->record.boot_id, NULL);
    string_set(&server->record.outcome.message, server->record.id ? "damaged" : NULL);
    agent_nudge(server->agent);
}

static void toggle_maintenance(void) {
    users_toggle_maintenance(any_server());
}

static void delete_host(void) {
    operations_note_lost_host();
    users_delete_host(any_server());
    if (chance(50))
        users_create_missing_hosts();
}

static void wipe_disk(void) {
    storage_wipe(any_server());
}

static void release_rashly(void) {
    users_release(any_server());
}

/* Whatever a host's own credential can do to its Lease. */
static void tamper_with_lease(void) {
    AUTO(free) char *name = host_dependent_name(any_server()->name);
    store_set(&lease_kind, name, "metadata.finalizers", json_pack("[s]", "example.com/stay"));
    if (chance(50))
        store_set(&lease_kind, name, "metadata.ownerReferences", json_null());
}

static void pause_and_delete(void) {
    users_set_paused(true);
    if (chance(50))
        users_delete_machine();
}

static void resume(void) {
    users_set_paused(false);
}

static void back_up(void) {
    stored_list_clear(&backup);
    backup = store_back_up();
}

static bool is_dependent(const KubeKind *kind) {
    FOR_EACH_IN_ARRAY(dependent, dependent_kinds)
        if (*dependent == kind)
            return true;
    return false;
}

static bool is_moved(const KubeKind *kind) {
    return kind == &host_kind || kind == &ferrule_machine_kind || kind == &operation_kind;
}

/* As a move does, or the restore of a fresh backup: new UIDs, no status, and nothing that can be rebuilt. */
static void restore_objects(void) {
    StoredList saved = store_back_up(), kept = {0};
    FOR_EACH(stored, &saved)
        if (!is_dependent(stored->kind) && !is_moved(stored->kind))
            *LIST_APPEND(&kept) = *stored;
    store_restore(&kept);
    watches_break_all();
    FOR_EACH(stored, &saved) {
        if (!is_moved(stored->kind))
            continue;
        json_t *copy = json_copy(stored->json);
        json_object_del(copy, "status");
        store_create(stored->kind, copy);
    }
    free(kept.items);
    stored_list_clear(&saved);
}

static void rewind_to_backup(void) {
    if (backup.count == 0) {
        back_up();
        return;
    }
    trace("  restored");
    invariants_note_rewind();
    users_set_paused(false);
    store_restore(&backup);
    cluster_api_nudge();
    watches_break_all();
}

typedef enum Setting {
    SETTING_ANY,
    SETTING_OPERATIONS,
    SETTING_STORAGE,
} Setting;

static const struct {
    const char *name;
    void (*strike)(void);
    unsigned weight;
    Setting setting;
} events[] = {
    {"a new machine", users_add_machine, 8},
    {"a deleted machine", users_delete_machine, 16},
    {"a deleted FerruleMachine", users_delete_ferrule_machine, 4},
    {"a deleted FerruleHost", delete_host, 4},
    {"maintenance", toggle_maintenance, 3},
    {"a rash release", release_rashly, 4},
    {"a Lease that its host has changed", tamper_with_lease, 2},
    {"a moved machine", users_move_machine_away, 2},
    {"a pause", pause_and_delete, 3},
    {"the end of a pause", resume, 2},
    {"stale caches", stall_watches, 10},
    {"broken watches", watches_break_all, 1},
    {"a conflict", cause_conflict, 4},
    {"a crash of a controller", controllers_crash_one, 4},
    {"two leaders", controllers_split, 3},
    {"a leader that hangs", freeze_leader, 4},
    {"a crash of an agent", crash_agent, 3},
    {"a reboot", reboot, 6},
    {"a check that changes", fail_check, 3},
    {"a false Node name", claim_other_node, 3},
    {"a damaged record", damage_record, 2},
    {"lost status", lose_status, 8},
    {"a deleted dependent", delete_dependent, 3},
    {"a deleted Node", delete_node, 2},
    {"a stranger's Node", add_strange_node, 2},
    {"a restore of the objects", restore_objects, 2},
    {"a backup of etcd, or its restore", rewind_to_backup, 8},
    {"a new operation", operations_add, 10, SETTING_OPERATIONS},
    {"a suspension, or its end", operations_toggle_suspension, 10, SETTING_OPERATIONS},
    {"an operation that is deleted, and may be applied again", operations_delete_or_apply_again, 8, SETTING_OPERATIONS},
    {"a cordon by hand", operations_cordon_by_hand, 8, SETTING_OPERATIONS},
    {"lost status of an operation", lose_status_of_operation, 6, SETTING_OPERATIONS},
    {"a stale cache of operations", stall_watch_of_operations, 4, SETTING_OPERATIONS},
    {"a successor, or a rival", users_add_machine, 40, SETTING_STORAGE},
    {"a wiped disk", wipe_disk, 8, SETTING_STORAGE},
    {"a scale-down", storage_settle_replicas, 8, SETTING_STORAGE},
};

static unsigned weight_of(size_t event, bool with_operations) {
    Setting setting = events[event].setting;
    bool applies = setting == SETTING_ANY || (setting == SETTING_OPERATIONS ? with_operations : storage_is_in_play());
    return applies ? events[event].weight : 0;
}

void faults_strike(bool with_operations) {
    uint64_t total = 0;
    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        total += weight_of(i, with_operations);
    size_t chosen = 0;
    for (uint64_t roll = chance_below(total); roll >= weight_of(chosen, with_operations); chosen++)
        roll -= weight_of(chosen, with_operations);
    __auto_type event = &events[chosen];
    trace("EVENT: %s", event->name);
    event->strike();
}

void faults_heal(void) {
    trace("THE FAULTS STOP");
    weather = (Weather){0};
    resume();
    users_create_missing_hosts();
    controllers_heal();
    FOR_EACH(server, &servers) {
        if (streq(json_text_at(store_get(&node_kind, server->name), "metadata.labels." LABEL_TRUE_SERVER), STRANGER))
            store_delete(&node_kind, server->name, NULL);
        server_heal(server);
    }
}

void faults_clear(void) {
    stored_list_clear(&backup);
}

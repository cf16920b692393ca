#include "tests/simulation/operations.h"

#include "controller/operation/turn.h"
#include "lib/api/node.h"
#include "lib/base/text.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"

#define TIMEOUT_SECONDS 90
#define CORDONED_BY_HAND "by-hand"

/* One order on one server. */
typedef struct Work {
    const Server *server;
    Record record;
    char *boot_before;
    Timestamp deadline;
    bool has_rebooted;
} Work;

static LIST_OF(Work) works;
static int64_t max_unavailable; /* of every operation in a history */
static int operations_made;
static bool host_was_lost;

void operations_clear(void) {
    FOR_EACH(work, &works) {
        record_clear(&work->record);
        free(work->boot_before);
    }
    free(TAKE(works).items);
    max_unavailable = operations_made = 0;
    host_was_lost = false;
}

static void create(const char *name) {
    max_unavailable = max_unavailable ?: 1 + chance(30);
    json_t *operation = kube_object_new(&operation_kind, NAMESPACE, name);
    json_put_at(operation, "spec",
                json_pack("{s:{}, s:{}, s:b, s:I, s:i, s:i}", "hostSelector", WORK_REBOOT, "drain", chance(80),
                          "maxUnavailable", (json_int_t)max_unavailable, "maxFailures", (int)chance_below(3),
                          "timeoutSeconds", TIMEOUT_SECONDS));
    store_create(&operation_kind, operation);
}

void operations_add(void) {
    AUTO(free) char *name = xasprintf("o%d", operations_made++);
    create(name);
}

static char *pick(void) {
    return xasprintf("o%d", (int)chance_below((uint64_t)operations_made + (operations_made == 0)));
}

void operations_toggle_suspension(void) {
    AUTO(free) char *name = pick();
    store_set(&operation_kind, name, "spec.suspend",
              json_boolean(!json_is_true(json_at(store_get(&operation_kind, name), "spec.suspend"))));
}

void operations_delete_or_apply_again(void) {
    AUTO(free) char *name = pick();
    store_delete(&operation_kind, name, NULL);
    if (operations_made > 0 && chance(50))
        create(name);
}

void operations_cordon_by_hand(void) {
    const char *name = servers.items[chance_below(servers.count)].name;
    if (json_is_true(json_at(store_get(&node_kind, name), "spec.unschedulable")))
        return;
    json_t *patch = json_pack("{s:{s:b}}", "spec", "unschedulable", true);
    kube_object_set_annotation(patch, CORDONED_BY_HAND, "");
    store_patch(&node_kind, name, NULL, patch);
}

void operations_note_lost_host(void) {
    host_was_lost = true;
}

static Work *find_work(const Server *server, const char *id) {
    FOR_EACH(work, &works)
        if (work->server == server && streq(work->record.id, id))
            return work;
    return NULL;
}

Records operations_records(const Server *server, const char *id) {
    const Work *work = find_work(server, id);
    return work && !(work->has_rebooted && sabotage == SABOTAGE_ORDER_RECORDS) ? (Records){work->record} : (Records){0};
}

static const json_t *annotation(const json_t *object, const char *key) {
    return json_object_get(json_at(object, "metadata.annotations"), key);
}

static const json_t *assignment_of(const Server *server) {
    return json_at(store_get(&host_kind, server->name), "spec.assignment");
}

/* Until its agent and its Node are back, or its time is up. */
static bool is_down(const Work *work) {
    const json_t *node = store_get(&node_kind, work->server->name), *assignment = assignment_of(work->server);
    bool node_is_behind = work->server->joined && assignment && !json_at(assignment, "release") &&
                          annotation(node, ANNOTATION_HOST) &&
                          streq(json_text_at(node, "status.nodeInfo.bootID"), work->boot_before);
    return (!work->has_rebooted || node_is_behind) && timestamp_now().seconds < work->deadline.seconds;
}

static bool is_control_plane(const Server *server) {
    return json_is_true(json_at(assignment_of(server), "controlPlane"));
}

/* A store that goes back in time, or loses a FerruleHost, has no trace of the turns that it gave out. */
static void check_start(const Server *server, const char *id) {
    int64_t down = 0;
    FOR_EACH(other, &works) {
        if (other->server == server || !is_down(other) || invariants_rewound() || host_was_lost)
            continue;
        down += streq(other->record.id, id);
        if (is_control_plane(server) && is_control_plane(other->server))
            invariants_fail("two control-plane hosts are down: %s and %s", other->server->name, server->name);
    }
    if (down >= max_unavailable)
        invariants_fail("more hosts are down than maxUnavailable: %s too", server->name);
}

/* The agent may act on an order that has been withdrawn meanwhile, which then has no deadline left. */
static Timestamp find_deadline(const Server *server, const char *id) {
    AUTO(host_clear) Host host = {0};
    const json_t *stored = store_get(&host_kind, server->name);
    if (stored && schema_decode(&host_schema, stored, &host, NULL) < 0)
        abort();
    AUTO(turn_clear) Turn turn = turn_read(&host, SLOT_WORK);
    return streq(turn.id, id) ? turn.deadline : (Timestamp){0};
}

void operations_run(Server *server, const char *id) {
    Work *work = find_work(server, id);
    trace("%s runs the order %s", server->name, id);
    if (work && work->has_rebooted) {
        invariants_fail("an operation runs twice: %s on %s", id, server->name);
    } else if (work) {
        tally.operations++;
        work->has_rebooted = true;
        work->record.stage = RECORD_SUCCEEDED;
    } else {
        Timestamp deadline = find_deadline(server, id);
        if (timestamp_now().seconds < deadline.seconds)
            check_start(server, id);
        RecordStage stage = sabotage == SABOTAGE_EARLY_SUCCESS ? RECORD_SUCCEEDED : RECORD_WANTS_REBOOT;
        *LIST_APPEND(&works) =
            (Work){server, {xstrdup(id), stage, xstrdup(server->boot_id)}, xstrdup(server->boot_id), deadline};
    }
}

const char *operations_find_fault(const Stored *stored) {
    const json_t *object = stored->json;
    if (stored->kind == &host_kind && (annotation(object, ANNOTATION_OPERATION) || json_at(object, "status.work") ||
                                       annotation(object, ANNOTATION_OPERATION "-progress")))
        return "is still in an operation";
    if (stored->kind == &node_kind && annotation(object, ANNOTATION_CORDONED))
        return "still has our cordon";
    if (stored->kind == &node_kind &&
        json_is_true(json_at(object, "spec.unschedulable")) != (annotation(object, CORDONED_BY_HAND) != NULL))
        return "is not cordoned as its administrator left it";
    if (stored->kind != &operation_kind)
        return NULL;
    int phase = enum_from_name(operation_phase_names, json_text_at(object, "status.phase") ?: "");
    bool has_ended = phase == OPERATION_SUCCEEDED || phase == OPERATION_FAILED;
    return has_ended || (phase == OPERATION_SUSPENDED && json_is_true(json_at(object, "spec.suspend")))
               ? NULL
               : "does not end";
}

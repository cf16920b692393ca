#include "tests/simulation/invariants.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/operation.h"
#include "lib/base/text.h"
#include "lib/kube/lease.h"
#include "tests/simulation/scheduler.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/store.h"

Tally tally;

/* A machine's Secret has the machine's name. */
static struct {
    char *violation;
    bool rewound;
    StringList ordered_machines;
    StringList machines_that_lost_hosts;
    StringList claims;         /* HOST/MACHINE */
    StringList released_ids;   /* that a host's spec has carried with `release` */
    StringList ran;            /* IDs and Secrets */
    StringMap bootstrapped_as; /* server -> the ID that it has run, and has not been reset since */
} truth;

const char *invariants_violation(void) {
    return truth.violation;
}

void invariants_fail(const char *format, ...) {
    if (truth.violation)
        return;
    va_list arguments;
    va_start(arguments, format);
    truth.violation = xvasprintf(format, arguments);
    va_end(arguments);
    trace("VIOLATION: %s", truth.violation);
}

void invariants_clear(void) {
    free(TAKE(truth.violation));
    truth.rewound = false;
    string_list_clear(&truth.ordered_machines);
    string_list_clear(&truth.machines_that_lost_hosts);
    string_list_clear(&truth.claims);
    string_list_clear(&truth.released_ids);
    string_list_clear(&truth.ran);
    string_map_clear(&truth.bootstrapped_as);
}

void invariants_note_order(const char *machine) {
    string_list_add(&truth.ordered_machines, machine);
}

void invariants_note_rewind(void) {
    truth.rewound = true;
    storage_note_lost_records();
}

void invariants_note_lost_host(const char *host) {
    storage_note_lost_records();
    const char *machine = json_text_at(store_get(&host_kind, host), "spec.assignment.machine");
    if (machine && !json_at(store_get(&ferrule_machine_kind, machine), "spec.providerID"))
        string_list_add(&truth.machines_that_lost_hosts, machine);
}

static bool may_have_forgotten_its_claim(const char *machine) {
    return truth.rewound || string_list_contains(&truth.machines_that_lost_hosts, machine);
}

bool invariants_rewound(void) {
    return truth.rewound;
}

void invariants_note_refusal(const char *host) {
    invariants_fail("a host has two machines: only the CRD's rules kept the assignment of %s from changing", host);
}

static void check_claim(const char *host, const char *machine) {
    tally.claims++;
    tally.restores += json_at(store_get(&ferrule_machine_kind, machine), "status.resolved") != NULL;
    string_list_take(&truth.claims, kube_key(host, machine));
    FOR_EACH(other, store_objects())
        if (other->kind == &host_kind && !streq(other->name, host) && !may_have_forgotten_its_claim(machine) &&
            streq(json_text_at(other->json, "spec.assignment.machine"), machine))
            invariants_fail("a machine has two hosts: %s has %s and %s", machine, other->name, host);
}

static void check_host(const char *name, const json_t *before, const json_t *after) {
    const json_t *assignment = json_at(after, "spec.assignment");
    const char *id = json_text_at(assignment, "id"), *machine = json_text_at(assignment, "machine") ?: "";
    bool is_only_an_order = !*machine; /* from `ferrulectl release`, for a free host */
    if (before && id && !is_only_an_order && !streq(id, json_text_at(before, "spec.assignment.id"))) {
        check_claim(name, machine);
        storage_check_claim(name, assignment);
    }
    if (before && json_at(assignment, "bootstrap") && !json_at(before, "spec.assignment") &&
        json_object_get(json_at(after, "metadata.annotations"), ANNOTATION_OPERATION))
        invariants_fail("a host is claimed during an operation: %s", name);
    if (json_at(assignment, "release") && !string_list_contains(&truth.released_ids, id)) {
        string_list_add(&truth.released_ids, id);
        if (!string_list_contains(&truth.ordered_machines, machine))
            invariants_fail("a release without an order: of %s from %s", name, machine);
    }
    const char *node = json_text_at(after, "status.nodeRef.name");
    if (node && !streq(node, name))
        invariants_fail("a Node is linked to the wrong host: the nodeRef of %s is %s", name, node);
}

static void check_machine(const char *name, const json_t *after) {
    const char *host = text_after_prefix(json_text_at(after, "spec.providerID"), "ferrule://" NAMESPACE "/");
    AUTO(free) char *claim = host ? kube_key(host, name) : NULL;
    if (host && !string_list_contains(&truth.claims, claim))
        invariants_fail("a host has two machines: %s has the providerID of %s, which it never claimed", name, host);
    if (host && !string_list_contains(&truth.ran, name) && !json_is_true(json_at(after, "spec.adopt")))
        invariants_fail("a Node is linked to the wrong host: %s is provisioned, and its data never ran", name);
}

static const char *linked_host(const json_t *node) {
    const json_t *mark = json_object_get(json_at(node, "metadata.annotations"), ANNOTATION_HOST);
    return text_after_prefix(json_string_value(mark), NAMESPACE "/");
}

static void check_node(const char *name, const json_t *before, const json_t *after) {
    const char *host = linked_host(after), *owner = json_text_at(after, "metadata.labels." LABEL_TRUE_SERVER);
    tally.links += host && !linked_host(before);
    if (host && !streq(host, owner))
        invariants_fail("a Node is linked to the wrong host: %s is %s's, and is linked to %s", name, owner, host);
}

void invariants_check_write(const KubeKind *kind, const char *name, const json_t *before, const json_t *after) {
    tally.writes += kind != &lease_kind;
    if (kind == &host_kind)
        check_host(name, before, after);
    else if (kind == &ferrule_machine_kind)
        check_machine(name, after);
    else if (kind == &node_kind)
        check_node(name, before, after);
}

void invariants_check_node_deletion(const char *name, bool has_kubelet) {
    const char *running = string_map_get(&truth.bootstrapped_as, name);
    if (has_kubelet && !truth.rewound && !string_list_contains(&truth.released_ids, running))
        invariants_fail("a release without an order: the Node of %s is deleted under its kubelet", name);
}

void invariants_check_secret_read(const char *server, const char *secret) {
    AUTO(free) char *claim = kube_key(server, secret);
    if (!string_list_contains(&truth.claims, claim))
        invariants_fail("a machine has two hosts: %s has read the data of %s", server, secret);
}

void invariants_check_bootstrap(const char *server, const char *id, const char *data) {
    trace("%s runs the data of %s as %s", server, data, id);
    tally.bootstraps++;
    const char *earlier = string_map_get(&truth.bootstrapped_as, server);
    if (string_list_contains(&truth.ran, id))
        invariants_fail("a bootstrap runs twice: %s on %s", id, server);
    if (string_list_contains(&truth.ran, data) && !may_have_forgotten_its_claim(data))
        invariants_fail("a bootstrap runs twice: the data of %s, now on %s", data, server);
    if (earlier)
        invariants_fail("a host has two machines: %s runs %s on top of %s", server, id, earlier);
    string_list_add(&truth.ran, id);
    string_list_add(&truth.ran, data);
    string_map_set(&truth.bootstrapped_as, server, id);
}

void invariants_check_reset(const char *server, const char *id, bool adopted) {
    trace("%s is reset for %s", server, id);
    tally.resets++;
    if (adopted)
        invariants_fail("a release without an order: %s is reset, and its Node was only adopted", server);
    const char *running = string_map_get(&truth.bootstrapped_as, server) ?: id;
    if (!string_list_contains(&truth.released_ids, running))
        invariants_fail("a release without an order: %s is reset while it runs %s", server, running);
    string_map_set(&truth.bootstrapped_as, server, NULL);
}

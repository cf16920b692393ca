#include "tests/simulation/storage.h"

#include "lib/api/ferrule_machine.h"
#include "lib/api/host.h"
#include "lib/api/inventory.h"
#include "lib/api/machine_deployment.h"
#include "lib/base/text.h"
#include "tests/simulation/agent.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/store.h"

static const char *const deployments[] = {"ceph", "web"};

static struct {
    bool in_play, patient, records_lost;
    StringMap claims;  /* machine -> its group, if it has claimed a disk */
    StringMap writers; /* server -> the group whose data is on its disk */
} truth;

void storage_begin(bool patient) {
    truth.in_play = true;
    truth.patient = patient;
}

bool storage_is_in_play(void) {
    return truth.in_play;
}

void storage_clear(void) {
    string_map_clear(&truth.claims);
    string_map_clear(&truth.writers);
    truth.in_play = truth.records_lost = false;
}

static int64_t count_machines(const char *deployment) {
    int64_t count = 0;
    FOR_EACH(stored, store_objects()) {
        const json_t *label = json_object_get(json_at(stored->json, "metadata.labels"), CAPI_PREFIX "deployment-name");
        count += stored->kind == &machine_kind && streq(json_string_value(label), deployment) &&
                 !json_at(stored->json, "metadata.deletionTimestamp");
    }
    return count;
}

static void scale(const char *deployment, int64_t replicas) {
    json_t *object = kube_object_new(&machine_deployment_kind, NAMESPACE, deployment);
    json_put_at(object, "spec.clusterName", json_string(CLUSTER));
    store_create(&machine_deployment_kind, object);
    store_set(&machine_deployment_kind, deployment, "spec.replicas", json_integer(replicas));
}

const char *storage_plan_machine(json_t *spec) {
    const char *deployment = deployments[chance(40)];
    if (chance(80))
        json_put_at(spec, "disks", json_pack("[{s:s, s:s}]", "name", "data", "contents", chance(50) ? "Any" : "Blank"));
    if (chance(30))
        json_put_at(spec, "reuseHost", json_boolean(chance(30)));
    scale(deployment, count_machines(deployment) + 1);
    return deployment;
}

void storage_settle_replicas(void) {
    FOR_EACH_IN_ARRAY(deployment, deployments) {
        int64_t replicas = count_machines(*deployment) + (sabotage == SABOTAGE_REPLICAS);
        if (replicas == 0 && chance(50))
            store_delete(&machine_deployment_kind, *deployment, NULL);
        else if (store_get(&machine_deployment_kind, *deployment))
            scale(*deployment, replicas);
    }
}

void storage_report(const Server *server, json_t *status) {
    if (!truth.in_play)
        return;
    const char *contents = string_map_get(&truth.writers, server->name) ? "ext4" : DISK_BLANK;
    json_put_at(status, "inventory.disks",
                json_pack("[{s:s, s:i, s:s, s:s}]", "path", "/dev/disk/by-id/data", "sizeBytes", 1, "serial",
                          server->name, "contents", contents));
}

void storage_format(const Server *server, const char *machine) {
    const char *group = string_map_get(&truth.claims, machine);
    if (group)
        string_map_set(&truth.writers, server->name, group);
}

/* As the operation does it: on a host that no machine holds. */
void storage_wipe(const Server *server) {
    if (server->record.id || json_at(store_get(&host_kind, server->name), "spec.assignment"))
        return;
    string_map_set(&truth.writers, server->name, NULL);
    agent_nudge(server->agent);
}

void storage_check_claim(const char *host, const json_t *assignment) {
    const char *group = json_text_at(assignment, "group"), *writer = string_map_get(&truth.writers, host);
    const json_t *disk = json_array_get(json_at(assignment, "disks"), 0);
    if (!disk)
        return;
    string_map_set(&truth.claims, json_text_at(assignment, "machine"), group);
    tally.reuses += json_is_true(json_at(disk, "kept"));
    if (writer && !streq(writer, group) && !truth.records_lost)
        invariants_fail("a disk with contents is given to another group: that of %s, from %s to %s", host, writer,
                        group);
}

void storage_note_lost_records(void) {
    truth.records_lost = true;
}

bool storage_host_suits(const json_t *host, const json_t *machine) {
    const json_t *owner = store_get(&machine_kind, json_text_at(machine, "metadata.name"));
    const json_t *label = json_object_get(json_at(owner, "metadata.labels"), CAPI_PREFIX "deployment-name");
    AUTO(free) char *group = kube_key(CLUSTER, json_string_value(label) ?: "");
    const char *reserved_for = json_text_at(host, "spec.reservation.group");
    const char *writer = string_map_get(&truth.writers, json_text_at(host, "metadata.name"));
    return (!reserved_for || streq(reserved_for, group)) &&
           (!json_at(machine, "spec.disks") || !writer || (streq(writer, group) && !truth.records_lost));
}

const char *storage_find_stranding(const json_t *host) {
    return truth.patient || !json_at(host, "spec.reservation.until") ? "is stranded by its reservation" : NULL;
}

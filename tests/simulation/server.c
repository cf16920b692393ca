#include "tests/simulation/server.h"

#include "lib/api/node.h"
#include "lib/base/text.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/store.h"

#define REBOOTS_NEEDED 50 /* percent of releases */
#define LONGEST_STEP SECONDS(2)

ServerList servers;
static const AgentOperations *agents;

Server *servers_find(const char *name) {
    FOR_EACH(server, &servers)
        if (streq(server->name, name))
            return server;
    return NULL;
}

Records server_records(const Server *server, const char *id) {
    return (Records){server->record, id && string_list_contains(&server->released, id)};
}

void server_mark_released(Server *server, const char *id) {
    trace("%s marks %s released", server->name, id);
    string_list_add(&server->released, id);
    if (streq(server->record.id, id))
        record_clear(&server->record);
}

json_t *server_new_node(const char *name, const char *true_server, const char *boot_id) {
    json_t *node = kube_object_new(&node_kind, NULL, name);
    kube_object_set_label(node, LABEL_TRUE_SERVER, true_server);
    json_put_at(node, "status.nodeInfo.bootID", json_string(sabotage == SABOTAGE_BOOT_IDS ? "cloned" : boot_id));
    json_put_at(node, "status.conditions", json_pack("[{s:s, s:s}]", "type", "Ready", "status", "True"));
    return node;
}

static bool node_name_is_taken(const Server *server) {
    const json_t *node = store_get(&node_kind, server->name);
    return node && !streq(json_text_at(node, "metadata.labels." LABEL_TRUE_SERVER), server->name);
}

static void run_kubelet(void *userdata) {
    const Server *server = userdata;
    if (!server->joined || !server->powered || node_name_is_taken(server))
        return;
    trace("%s's kubelet reports from %s", server->name, server->boot_id);
    json_auto_t *node = server_new_node(server->name, server->name, server->boot_id);
    if (store_create(&node_kind, json_incref(node)) == 409)
        store_patch_node_status(server->name, TAKE(node));
}

static void go_on_to(Server *server, RunnerStep step) {
    server->runner = step;
    if (step)
        timer_start(&server->runner_timer, chance_delay(LONGEST_STEP));
    else
        timer_stop(&server->runner_timer);
    agents->nudge(server->agent);
}

static void record_and_go_on(Server *server, RecordStage stage, RunnerStep step) {
    trace("%s records stage %d of %s", server->name, stage, server->job_id);
    string_set(&server->record.id, server->job_id);
    string_set(&server->record.boot_id, server->boot_id);
    server->record.stage = stage;
    go_on_to(server, step);
}

static void end_bootstrap(Server *server) {
    record_and_go_on(server, server->joined && !chance(weather.bad_hooks) ? RECORD_SUCCEEDED : RECORD_FAILED, NULL);
    if (sabotage == SABOTAGE_RECORDS)
        record_clear(&server->record);
}

static void run_data(Server *server) {
    invariants_check_bootstrap(server->name, server->job_id, server->job_data);
    storage_format(server, server->job_data);
    server->joined = !node_name_is_taken(server) && !chance(weather.bad_hooks);
    timer_start(&server->kubelet_timer, chance_delay(LONGEST_STEP));
    go_on_to(server, end_bootstrap);
}

static void end_prepare_hooks(Server *server) {
    if (chance(weather.bad_hooks))
        record_and_go_on(server, RECORD_WANTS_REBOOT, NULL);
    else
        record_and_go_on(server, RECORD_STARTED, run_data);
}

static void take_bootstrap_job(Server *server) {
    const Records records = server_records(server, server->job_id);
    if (records_allow_run(&records, server->job_id, server->boot_id))
        record_and_go_on(server, RECORD_PREPARING, end_prepare_hooks);
    else
        go_on_to(server, NULL);
}

static void end_release(Server *server) {
    string_set(&server->record.outcome.message, "Pods have run here");
    record_and_go_on(server, chance(REBOOTS_NEEDED) ? RECORD_CLEANED : RECORD_VERIFIED, NULL);
}

static void end_verification(Server *server) {
    record_and_go_on(server, RECORD_VERIFIED, NULL);
}

static void run_release_hooks(Server *server) {
    if (chance(weather.bad_hooks)) {
        record_and_go_on(server, chance(REBOOTS_NEEDED) ? RECORD_RELEASE_WANTS_REBOOT : RECORD_RELEASE_FAILED, NULL);
        return;
    }
    invariants_check_reset(server->name, server->job_id, server->joined_by_hand);
    server->joined = false;
    go_on_to(server, end_release);
}

static void take_release_job(Server *server) {
    record_and_go_on(server, RECORD_RELEASING,
                     server->record.stage == RECORD_CLEANED ? end_verification : run_release_hooks);
}

static void run_runner(void *userdata) {
    Server *server = userdata;
    server->runner(server);
}

void server_start_bootstrap(Server *server, const char *id, const char *data) {
    string_set(&server->job_id, id);
    string_set(&server->job_data, data);
    go_on_to(server, take_bootstrap_job);
}

void server_start_release(Server *server, const char *id) {
    string_set(&server->job_id, id);
    string_set(&server->job_data, NULL);
    go_on_to(server, take_release_job);
}

void server_stop_bootstrap(Server *server) {
    if (server->job_data)
        go_on_to(server, NULL);
}

void server_join_by_hand(Server *server) {
    server->joined = server->joined_by_hand = true;
    timer_start(&server->kubelet_timer, 0);
    agents->nudge(server->agent);
}

void server_record_adoption(Server *server, const char *id) {
    tally.adoptions++;
    string_set(&server->job_id, id);
    string_set(&server->record.outcome.reason, reason_name(REASON_Adopted));
    record_and_go_on(server, RECORD_SUCCEEDED, NULL);
}

/* Starts whatever is not running. */
static void start(void *userdata) {
    Server *server = userdata;
    if (!server->powered) {
        server->powered = true;
        string_take(&server->boot_id, xasprintf("%s-boot%d", server->name, ++server->boots));
        timer_start(&server->kubelet_timer, chance_delay(SECONDS(8)));
    }
    server->agent = server->agent ?: agents->start(server);
}

void server_crash_agent(Server *server) {
    agents->stop(TAKE(server->agent));
    if (server->powered)
        timer_start(&server->start_timer, chance_delay(SECONDS(8)));
}

void server_reboot(Server *server, Usec off_for) {
    trace("%s goes down", server->name);
    server->powered = false;
    agents->stop(TAKE(server->agent));
    go_on_to(server, NULL);
    if (sabotage != SABOTAGE_RESTARTS)
        timer_start(&server->start_timer, off_for);
}

void server_heal(Server *server) {
    server->node_name = server->name;
    server->healthy = true;
    if (timer_is_running(&server->start_timer))
        timer_start_within(&server->start_timer, SECONDS(1));
    timer_start(&server->kubelet_timer, chance_delay(LONGEST_STEP));
    agents->nudge(server->agent);
}

void servers_create(size_t count, const AgentOperations *operations) {
    static const char *const names[MAX_SERVERS] = {"h0", "h1", "h2"};
    agents = operations;
    servers = (ServerList){xcalloc(count, sizeof(Server)), count};
    FOR_EACH(server, &servers) {
        server->name = server->node_name = names[server - servers.items];
        server->healthy = true;
        timer_init(&server->runner_timer, NULL, run_runner, server);
        timer_init(&server->kubelet_timer, NULL, run_kubelet, server);
        timer_init(&server->start_timer, NULL, start, server);
        start(server);
    }
}

void servers_destroy(void) {
    FOR_EACH(server, &servers) {
        agents->stop(server->agent);
        timer_clear(&server->runner_timer);
        timer_clear(&server->kubelet_timer);
        timer_clear(&server->start_timer);
        record_clear(&server->record);
        string_list_clear(&server->released);
        free(server->boot_id);
        free(server->job_id);
        free(server->job_data);
    }
    free(TAKE(servers).items);
}

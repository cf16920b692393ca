#include "tests/simulation/agent.h"

#include "agent/cluster/reporter.h"
#include "lib/api/core.h"
#include "lib/api/host.h"
#include "lib/api/report.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/lease.h"
#include "lib/kube/watch.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/network.h"
#include "tests/simulation/operations.h"
#include "tests/simulation/sabotage.h"
#include "tests/simulation/storage.h"
#include "tests/simulation/store.h"

#define HEARTBEAT_SECONDS 20

struct Agent {
    Server *server;
    sd_event loop;
    KubeClient *client;
    KubeWatch *host_watch;
    json_t *host;
    bool host_listed;
    Reporter *reporter;
    WorkResult reported; /* of the latest decision */
    WorkResult order_result;
    Timer look, beat, crash;
    KubeCall *fetch_call, *beat_call;
    char *fetched_for, *fetched_data;
    unsigned failures;
};

void agent_nudge(Agent *agent) {
    if (agent)
        timer_start_within(&agent->look, 0);
}

static void follow_host(Agent *agent, json_t *host) {
    const json_t *before = json_at(agent->host, "spec.assignment"), *after = json_at(host, "spec.assignment");
    const json_t *work_before = json_at(agent->host, "status.work"), *work = json_at(host, "status.work");
    if (!agent->host != !host || (before != after && !json_equal(before, after)) ||
        (work_before != work && !json_equal(work_before, work)))
        agent_nudge(agent);
    json_decref(agent->host);
    agent->host = json_incref(host);
}

static void on_host_watch(const KubeWatchEvent *event, void *userdata) {
    Agent *agent = userdata;
    if (event->type == KUBE_WATCH_LISTED || event->type == KUBE_WATCH_CHANGED)
        follow_host(agent, event->object);
    else if (event->type == KUBE_WATCH_DELETED || (event->type == KUBE_WATCH_LIST_ENDED && !agent->host_listed))
        follow_host(agent, NULL);
    agent->host_listed = event->type == KUBE_WATCH_LISTED;
}

static Usec back_off(Agent *agent) {
    return random_backoff(++agent->failures, MILLISECONDS(200), SECONDS(10));
}

static void on_secret(const KubeReply *reply, void *userdata) {
    Agent *agent = userdata;
    string_set(&agent->fetched_data, json_text_at(reply->body, "metadata.name"));
    if (agent->fetched_data)
        invariants_check_secret_read(agent->server->name, agent->fetched_data);
    timer_start_within(&agent->look, reply->problem ? back_off(agent) : 0);
}

static void bootstrap(Agent *agent, const Assignment *assignment) {
    AUTO(free) char *data = TAKE(agent->fetched_data);
    if (data && streq(agent->fetched_for, assignment->id)) {
        server_start_bootstrap(agent->server, assignment->id, data);
    } else if (!agent->fetch_call) {
        string_set(&agent->fetched_for, assignment->id);
        kube_send(agent->client, &(KubeRequest){KUBE_GET, &secret_kind, NAMESPACE, assignment->bootstrap->secret_name},
                  &agent->fetch_call, on_secret, agent);
    }
}

static json_t *build_report(void *userdata) {
    Agent *agent = userdata;
    const Server *server = agent->server;
    const ReportStatus status = {
        .ready = server->healthy,
        .node = {(char *)server->node_name, .joined = server->joined},
        .boot_id = sabotage == SABOTAGE_BOOT_IDS ? (char *)"cloned" : server->boot_id,
        .capabilities = {(char *[]){(char *)CAPABILITY_BOOTSTRAP, (char *)CAPABILITY_ADOPT, (char *)WORK_REBOOT}, 3},
        .work = {&agent->order_result, agent->order_result.id != NULL},
        .assignment = agent->reported.id ? &agent->reported : NULL,
    };
    json_t *report = schema_encode(&report_status_schema, &status);
    storage_report(server, report);
    return report;
}

static void ignore(UNUSED void *userdata) {
}

/* Returns whether the server goes down. */
static bool look_at_order(Agent *agent) {
    Server *server = agent->server;
    const json_t *json = json_array_get(json_at(agent->host, "status.work"), 0);
    AUTO(work_order_clear) WorkOrder order = {0};
    if (json && schema_decode(&work_order_schema, json, &order, NULL) < 0)
        abort();
    const Records records = operations_records(server, order.id);
    Decision decision = decide_order(&(Situation){
        .order = &order,
        .knows_kind = true,
        .records = &records,
        .boot_id = server->boot_id,
        .other_work = server->runner ? "a runner" : NULL,
        .provisioning = true,
    });
    work_result_clear(&agent->order_result);
    agent->order_result = decision.report;
    if (decision.action == ACTION_RUN_ORDER) {
        operations_run(server, order.id);
        timer_start(&agent->look, chance_delay(SECONDS(1)));
    } else if (decision.action == ACTION_REBOOT) {
        server_reboot(server, chance_delay(SECONDS(30)));
    }
    return decision.action == ACTION_REBOOT;
}

static void look(void *userdata) {
    Agent *agent = userdata;
    Server *server = agent->server;
    if (look_at_order(agent))
        return;
    const json_t *order = json_at(agent->host, "spec.assignment");
    AUTO(assignment_clear) Assignment assignment = {0};
    if (order && schema_decode(&assignment_schema, order, &assignment, NULL) < 0)
        abort();
    const Records records = server_records(server, assignment.id);
    Decision decision = decide_assignment(&(Situation){
        .host_known = agent->host,
        .assignment = order ? &assignment : NULL,
        .records = &records,
        .boot_id = server->boot_id,
        .runner_alive = server->runner,
        .other_work = agent->order_result.state == WORK_RUNNING ? "an operation" : NULL,
        .provisioning = true,
    });
    work_result_clear(&agent->reported);
    agent->reported = decision.report;
    reporter_refresh(agent->reporter);

    if (decision.stop_bootstrap)
        server_stop_bootstrap(server);
    if (decision.action == ACTION_BOOTSTRAP && assignment.bootstrap) {
        bootstrap(agent, &assignment);
    } else if (decision.action == ACTION_ADOPT) {
        server_record_adoption(server, assignment.id);
    } else if (decision.action == ACTION_RELEASE) {
        server_start_release(server, assignment.id);
    } else if (decision.action == ACTION_MARK_RELEASED) {
        server_mark_released(server, assignment.id);
        agent_nudge(agent);
    } else if (decision.action == ACTION_REBOOT) {
        server_reboot(server, chance_delay(SECONDS(8)));
    }
}

static void on_beaten(const KubeReply *reply, void *userdata) {
    Agent *agent = userdata;
    timer_start(&agent->beat, reply->problem ? back_off(agent) : random_jitter(SECONDS(HEARTBEAT_SECONDS)));
}

static void beat(void *userdata) {
    Agent *agent = userdata;
    AUTO(free) char *name = host_dependent_name(agent->server->name);
    json_auto_t *patch = lease_renewal(agent->server->boot_id, 3 * (int64_t)HEARTBEAT_SECONDS);
    kube_send(agent->client, &(KubeRequest){KUBE_MERGE_PATCH, &lease_kind, NAMESPACE, name, .body = patch},
              &agent->beat_call, on_beaten, agent);
}

static void crash(void *userdata) {
    const Agent *agent = userdata;
    trace("dies");
    server_crash_agent(agent->server);
}

Agent *agent_new(Server *server) {
    Agent *agent = NEW(Agent);
    *agent = (Agent){server, .loop.name = server->name};
    agent->client = kube_client_new(&agent->loop, &(KubeConfig){.token = (char *)server->name}, NULL);
    agent->client->crash = &agent->crash;
    timer_init(&agent->look, &agent->loop, look, agent);
    timer_init(&agent->beat, &agent->loop, beat, agent);
    timer_init(&agent->crash, &agent->loop, crash, agent);
    agent->host_watch =
        kube_watch_new(agent->client, &(KubeScope){&host_kind, NAMESPACE, server->name}, on_host_watch, agent);
    agent->reporter =
        reporter_new(agent->client, &(ReporterOptions){NAMESPACE, server->name, build_report, ignore, agent});
    agent_nudge(agent);
    timer_start(&agent->beat, chance_delay(SECONDS(1)));
    return agent;
}

void agent_free(Agent *agent) {
    if (!agent)
        return;
    kube_watch_free(agent->host_watch);
    reporter_free(agent->reporter);
    kube_client_free(agent->client);
    json_decref(agent->host);
    work_result_clear(&agent->reported);
    work_result_clear(&agent->order_result);
    timer_clear(&agent->look);
    timer_clear(&agent->beat);
    timer_clear(&agent->crash);
    free(agent->fetched_for);
    free(agent->fetched_data);
    free(agent);
}

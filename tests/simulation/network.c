#include "tests/simulation/network.h"

#include <sys/queue.h>

#include "lib/api/core.h"
#include "lib/api/node.h"
#include "lib/base/text.h"
#include "lib/kube/event.h"
#include "lib/kube/lease.h"
#include "tests/simulation/invariants.h"
#include "tests/simulation/server.h"
#include "tests/simulation/store.h"

#define USUAL_LATENCY MILLISECONDS(16)

struct KubeCall {
    KubeClient *client; /* NULL once nobody waits for the reply */
    const char *sender;
    char *user;
    KubeRequest request;
    KubeCall **handle;
    KubeDone done;
    void *userdata;
    Timer arrival, answer;
    KubeReply reply;
    TAILQ_ENTRY(KubeCall) siblings;
};

static TAILQ_HEAD(, KubeCall) calls = TAILQ_HEAD_INITIALIZER(calls);

static void call_free(KubeCall *call) {
    TAILQ_REMOVE(&calls, call, siblings);
    timer_clear(&call->arrival);
    timer_clear(&call->answer);
    json_decref((json_t *)call->request.body);
    json_decref(call->reply.body);
    free((char *)call->request.name);
    free(call->user);
    free(call);
}

static void hang_up(KubeCall *call) {
    if (call->handle)
        *TAKE(call->handle) = NULL;
    call->client = NULL;
    timer_stop(&call->answer);
    if (!timer_is_running(&call->arrival))
        call_free(call);
}

static int serve(const KubeCall *call) {
    const KubeRequest *request = &call->request;
    json_t *body = (json_t *)request->body;
    switch (request->verb) {
    case KUBE_GET:
        if (request->kind == &secret_kind && !store_allows_secret(call->user, request->name))
            return 403;
        return store_get(request->kind, request->name) ? 200 : 404;
    case KUBE_CREATE:
        return store_create(request->kind, json_incref(body));
    case KUBE_STRATEGIC_PATCH: /* only a Node's condition is written so */
        return store_patch_node_status(request->name, json_incref(body));
    case KUBE_MERGE_PATCH:
        return store_patch(request->kind, request->name, request->subresource, json_incref(body));
    case KUBE_JSON_PATCH: /* only the reporter sends one, and that replaces /status */
        return store_replace_status(request->kind, request->name,
                                    json_incref(json_at(json_array_get(body, 0), "value")));
    case KUBE_DELETE:
        return store_delete(request->kind, request->name, json_text_at(body, "preconditions.uid"));
    default:
        abort();
    }
}

static void trace_request(const KubeCall *call, int status) {
    const KubeRequest *request = &call->request;
    if (request->kind == &lease_kind && call->user && status == 200)
        return;
    AUTO(free) char *body = request->body ? json_to_text(request->body) : NULL;
    trace_line("%d for %s%s: %s %s %s %s", status, call->sender, call->client ? "" : " (late)",
               kube_verb_names[request->verb], request->kind->name, request->name, body ?: "");
}

static void on_arrival(void *userdata) {
    KubeCall *call = userdata;
    const KubeRequest *request = &call->request;
    int status = serve(call);
    if (tracing)
        trace_request(call, status);
    if (status == 200 && request->verb == KUBE_DELETE && request->kind == &node_kind)
        invariants_check_node_deletion(request->name, servers_find(request->name)->joined);
    if (status == 422)
        invariants_note_refusal(request->name);
    if (!call->client) {
        call_free(call);
        return;
    }
    if (request->verb != KUBE_GET && call->client->crash && chance(weather.crashes))
        timer_start(call->client->crash, 0);
    if (timer_is_running(&call->answer))
        return;
    bool shows_object = status < 300 && request->verb != KUBE_DELETE;
    call->reply = (KubeReply){status, shows_object ? json_incref(store_get(request->kind, request->name)) : NULL,
                              status < 300 ? NULL : "refused"};
    timer_start(&call->answer, chance_delay(USUAL_LATENCY));
}

static void on_answer(void *userdata) {
    KubeCall *call = userdata;
    const KubeReply reply = call->reply;
    json_auto_t *body = json_incref(reply.body);
    KubeDone done = call->done;
    userdata = call->userdata;
    hang_up(call);
    if (done)
        done(&reply, userdata);
}

void kube_send(KubeClient *client, const KubeRequest *request, KubeCall **handle, KubeDone done, void *userdata) {
    if (request->kind == &event_kind)
        return;
    KubeCall *call = NEW(KubeCall);
    *call = (KubeCall){client, client->loop->name, xstrdup(client->config.token), *request, handle, done, userdata};
    call->request.name = xstrdup(request->name);
    call->reply.problem = "no answer";
    json_incref((json_t *)request->body);
    TAILQ_INSERT_TAIL(&calls, call, siblings);
    timer_init(&call->arrival, NULL, on_arrival, call);
    timer_init(&call->answer, client->loop, on_answer, call);
    if (handle) {
        kube_cancel(handle);
        *handle = call;
    }

    if (!chance(weather.bad_requests)) {
        timer_start(&call->arrival, chance_delay(USUAL_LATENCY));
        return;
    }
    /* The sender gives up; the request has been served by then, is served later, or never is. */
    timer_start(&call->answer, chance_delay(KUBE_DEFAULT_TIMEOUT));
    if (chance(75))
        timer_start(&call->arrival, chance_delay(2 * KUBE_DEFAULT_TIMEOUT));
}

void kube_cancel(KubeCall **handle) {
    if (*handle)
        hang_up(*handle);
}

KubeClient *kube_client_new(sd_event *loop, const KubeConfig *config, UNUSED const KubeClientOptions *options) {
    KubeClient *client = NEW(KubeClient);
    client->loop = loop;
    schema_copy(&kube_config_schema, config, &client->config);
    return client;
}

void kube_client_reconfigure(UNUSED KubeClient *client, UNUSED const KubeConfig *config) {
    abort(); /* no credential changes here */
}

void kube_client_free(KubeClient *client) {
    if (!client)
        return;
    for (KubeCall *call = TAILQ_FIRST(&calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, siblings);
        if (call->client == client)
            hang_up(call);
    }
    kube_config_clear(&client->config);
    free(client);
}

const KubeClientStats *kube_client_stats(UNUSED const KubeClient *client) {
    static const KubeClientStats in_step;
    return &in_step;
}

const KubeConfig *kube_client_config(const KubeClient *client) {
    return &client->config;
}

sd_event *kube_client_loop(const KubeClient *client) {
    return client->loop;
}

bool network_is_idle(void) {
    for (const KubeCall *call = TAILQ_FIRST(&calls); call; call = TAILQ_NEXT(call, siblings))
        if (call->request.kind != &lease_kind)
            return false;
    return true;
}

void network_clear(void) {
    for (KubeCall *call = TAILQ_FIRST(&calls), *next; call; call = next) {
        next = TAILQ_NEXT(call, siblings);
        call_free(call);
    }
}

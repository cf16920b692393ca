#include "lib/kube/client.h"

#include <sys/param.h>

#include "lib/kube/call.h"

/* Watches count towards neither. A request that has become slow no longer holds up quick ones. */
#define MAX_QUICK_IN_FLIGHT 16
#define MAX_IN_FLIGHT 128
#define MAX_CALLS_WITH_COURTESIES 1000

void kube_client_hold_back(KubeClient *client) {
    calls_hold_back(client);
}

/* A quiet watch, a slow request and a dead connection look alike, but another request tells them apart. */
static void on_prober(void *userdata) {
    KubeClient *client = userdata;
    Usec timeout = client->options.timeout, now = clock_monotonic(), due = UINT64_MAX;
    FOR_EACH_CALL(call, client, CALL_ACTIVE) {
        Usec patience = call_is_watch(call) && call->transfer.status ? 2 * timeout : timeout / 2;
        due = MIN(due, MAX(client->last_heard, call->started) + patience);
    }
    if (due <= now && !client->probe)
        kube_stream(client, &(KubeRequest){KUBE_GET, .accept_429 = true}, &(KubeStream){KUBE_BODY_OBJECT, timeout / 2},
                    &client->probe);
    if (due != UINT64_MAX)
        timer_start(&client->prober, due > now ? due - now : timeout / 2);
}

static void start_waiting_calls(KubeClient *client) {
    Usec now = clock_monotonic();
    if (now < client->held_until) {
        timer_start(&client->starter, client->held_until - now);
        return;
    }
    size_t all = 0, quick = 0;
    FOR_EACH_CALL(call, client, CALL_ACTIVE) {
        all += !call_is_watch(call);
        quick += !call_is_watch(call) && now - call->started < KUBE_SLOW_REQUEST;
    }
    FOR_EACH_CALL(call, client, CALL_WAITING) {
        bool needs_turn = !call_is_watch(call) && call != client->probe;
        if (needs_turn && (quick >= MAX_QUICK_IN_FLIGHT || all >= MAX_IN_FLIGHT))
            continue;
        all += needs_turn;
        quick += needs_turn;
        call_start(call);
        timer_start_within(&client->prober, client->options.timeout / 2);
    }
    if (!TAILQ_EMPTY(&client->calls[CALL_WAITING]))
        timer_start_within(&client->starter, KUBE_SLOW_REQUEST / 4);
}

static void fail_waiting_calls(KubeClient *client, const char *problem) {
    FOR_EACH_CALL(call, client, CALL_WAITING)
    call_fail(call, problem);
}

static void on_credentials(const char *problem, bool new_certificate, void *userdata) {
    KubeClient *client = userdata;
    if (problem) {
        fail_waiting_calls(client, problem);
        return;
    }
    if (new_certificate)
        calls_drop_connections(client, "the client certificate was replaced");
    start_waiting_calls(client);
}

static void on_starter(void *userdata) {
    KubeClient *client = userdata;
    if (client->endpoint.problem)
        fail_waiting_calls(client, client->endpoint.problem);
    else if (credentials_are_fresh(&client->credentials))
        start_waiting_calls(client);
    else
        credentials_refresh(&client->credentials);
}

static void configure(KubeClient *client, KubeConfig config) {
    client->config = config;
    endpoint_init(&client->endpoint, &client->config);
    credentials_init(&client->credentials, client->loop, &client->config, on_credentials, client);
}

static void unconfigure(KubeClient *client) {
    credentials_clear(&client->credentials);
    endpoint_clear(&client->endpoint);
    kube_config_clear(&client->config);
}

static KubeConfig copy_config(const KubeConfig *config) {
    KubeConfig copy = {0};
    schema_copy(&kube_config_schema, config, &copy);
    return copy;
}

KubeClient *kube_client_new(sd_event *loop, const KubeConfig *config, const KubeClientOptions *options) {
    KubeClient *client = NEW(KubeClient);
    client->loop = loop;
    client->options = *options;
    client->options.timeout = options->timeout ?: KUBE_DEFAULT_TIMEOUT;
    client->transport = transport_new(loop, call_on_transfer_ended);
    if (options->limited_share)
        transport_limit_share(client->transport);
    FOR_EACH_IN_ARRAY(calls, client->calls)
        TAILQ_INIT(calls);
    timer_init(&client->starter, loop, on_starter, client);
    timer_init(&client->prober, loop, on_prober, client);
    configure(client, copy_config(config));
    return client;
}

void kube_client_reconfigure(KubeClient *client, const KubeConfig *config) {
    KubeConfig copy = copy_config(config);
    calls_drop_connections(client, "the connection's settings were replaced");
    unconfigure(client);
    configure(client, copy);
    timer_start_within(&client->starter, 0);
}

void kube_client_free(KubeClient *client) {
    if (!client)
        return;
    FOR_EACH_IN_ARRAY(calls, client->calls)
        while (!TAILQ_EMPTY(calls))
            call_free(TAILQ_FIRST(calls));
    transport_free(client->transport);
    timer_clear(&client->starter);
    timer_clear(&client->prober);
    unconfigure(client);
    free(client);
}

const KubeClientStats *kube_client_stats(const KubeClient *client) {
    return &client->stats;
}

const KubeConfig *kube_client_config(const KubeClient *client) {
    return &client->config;
}

sd_event *kube_client_loop(const KubeClient *client) {
    return client->loop;
}

const KubeClientOptions *kube_client_options(const KubeClient *client) {
    return &client->options;
}

void kube_stream(KubeClient *client, const KubeRequest *request, const KubeStream *stream, KubeCall **handle) {
    call_submit(client, request, stream, handle);
}

void kube_send(KubeClient *client, const KubeRequest *request, KubeCall **handle, KubeDone done, void *userdata) {
    /* What nobody waits for, such as an Event, must not pile up behind a slow server. */
    if (handle || done || client->call_count < MAX_CALLS_WITH_COURTESIES)
        kube_stream(client, request, &(KubeStream){KUBE_BODY_OBJECT, client->options.timeout, NULL, done, userdata},
                    handle);
}

void kube_cancel(KubeCall **handle) {
    if (*handle)
        call_free(*handle);
}

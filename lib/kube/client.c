#include "lib/kube/client.h"

#include <sys/param.h>
#include <sys/queue.h>

#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/body.h"
#include "lib/kube/transfer.h"
#include "lib/kube/transport.h"

#define DEFAULT_MAX_IN_FLIGHT 16
#define MAX_429_RETRIES 5
#define MAX_RETRY_AFTER_SECONDS 30

/* No callback of a user runs inside libcurl, or inside another function of the client: each call has a timer, which
 * delivers its data and its reply from the loop. */
typedef enum CallState {
    CALL_WAITING, /* for a credential or a turn */
    CALL_ACTIVE,
    CALL_PAUSED, /* after a 429 */
    CALL_ENDED,
    CALL_STATE_COUNT,
} CallState;

struct KubeCall {
    KubeClient *client;
    CallState state;
    TAILQ_ENTRY(KubeCall) siblings;
    Timer timer;
    KubeCall **handle;
    KubeStreamData on_data; /* NULL unless it is a stream */
    KubeDone done;
    void *userdata;

    KubeVerb verb;
    HttpRequest http;
    const char *const *unread_lists;
    Usec time_limit;
    unsigned retries_left_429;
    bool retried_401;

    Transfer transfer;
    bool streaming; /* a stream's 200 has come */
    char *problem;
};

struct KubeClient {
    sd_event *loop;
    KubeConfig config;
    KubeClientOptions options;
    Endpoint endpoint;
    Credentials credentials;
    Transport *transport;
    TAILQ_HEAD(, KubeCall) calls[CALL_STATE_COUNT];
    size_t requests_in_flight;
    size_t streams_in_flight;
    Timer starter;
    Usec held_until;
    Timer prober;
    KubeCall *probe;
    Usec last_heard;
    KubeClientStats stats;
};

static size_t *flight_counter(const KubeCall *call) {
    return call->on_data ? &call->client->streams_in_flight : &call->client->requests_in_flight;
}

static void call_leave_state(KubeCall *call) {
    KubeClient *client = call->client;
    TAILQ_REMOVE(&client->calls[call->state], call, siblings);
    if (call->state != CALL_ACTIVE)
        return;
    transport_remove(client->transport, call->transfer.handle);
    transfer_close(&call->transfer);
    --*flight_counter(call);
    if (!TAILQ_EMPTY(&client->calls[CALL_WAITING]))
        timer_start_within(&client->starter, 0);
}

static void call_enter_state(KubeCall *call, CallState state) {
    call->state = state;
    TAILQ_INSERT_TAIL(&call->client->calls[state], call, siblings);
    if (state == CALL_WAITING)
        timer_start_within(&call->client->starter, 0);
    if (state == CALL_ENDED)
        timer_start(&call->timer, 0);
}

static void call_move(KubeCall *call, CallState state) {
    call_leave_state(call);
    timer_stop(&call->timer);
    call_enter_state(call, state);
}

static void call_fail(KubeCall *call, const char *problem) {
    call->transfer.status = 0;
    string_set(&call->problem, problem);
    call->client->stats.requests[call->verb][0]++;
    call_move(call, CALL_ENDED);
}

static void call_free(KubeCall *call) {
    call_leave_state(call);
    if (call->handle)
        *call->handle = NULL;
    timer_clear(&call->timer);
    http_request_clear(&call->http);
    buffer_clear(&call->transfer.received);
    free(call->problem);
    free(call);
}

static void fail_all(KubeClient *client, CallState state, const char *problem) {
    while (!TAILQ_EMPTY(&client->calls[state]))
        call_fail(TAILQ_FIRST(&client->calls[state]), problem);
}

/* libcurl would go on using a connection on which a request has timed out. */
static void drop_connections(KubeClient *client, const char *problem) {
    fail_all(client, CALL_ACTIVE, problem);
    transport_reset(client->transport);
}

void kube_client_hold_back(KubeClient *client) {
    client->held_until = clock_monotonic() + random_below(client->options.spread);
}

static void lose_server(KubeClient *client, const char *cause, bool about_dates) {
    /* A certificate that is out of date most often means a wrong clock. */
    AUTO(free) char *now = about_dates ? timestamp_format(timestamp_now()) : NULL;
    AUTO(free) char *problem = xasprintf("cannot reach %s: %s%s%s", client->config.server, cause,
                                         now ? "; the clock here says " : "", now ?: "");
    drop_connections(client, problem);
    kube_client_hold_back(client);
}

static void on_heard(void *userdata) {
    KubeCall *call = userdata;
    call->client->last_heard = clock_monotonic();
    time_t server_time = TAKE(call->transfer.server_time);
    if (server_time)
        call->client->stats.clock_skew_seconds = (OptionalInt){true, timestamp_now().seconds - server_time};
    call->streaming = call->on_data && call->transfer.status == 200;
    if (call->streaming)
        timer_start_within(&call->timer, 0);
}

static void on_transfer_ended(CURL *handle, CURLcode result) {
    char *userdata;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &userdata);
    KubeCall *call = (KubeCall *)userdata;
    KubeClient *client = call->client;
    int status = call->transfer.status;

    if (result == CURLE_WRITE_ERROR && status > 0) {
        AUTO(free) char *problem =
            xasprintf("the API server's answer is larger than the limit of %d MiB", TRANSFER_MAX_BODY_MIB);
        call_fail(call, problem);
        return;
    }
    if (result != CURLE_OK) {
        const char *message = call->transfer.curl_message;
        lose_server(client, message[0] ? message : curl_easy_strerror(result),
                    transfer_met_outdated_certificate(&call->transfer));
        return;
    }

    client->stats.requests[call->verb][status < 600 ? status / 100 : 5]++;
    log_debug("%s %s: %d", call->http.method, call->http.path, status);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
    if (status == 429 && call->retries_left_429 > 0) {
        call->retries_left_429--;
        Usec pause = SECONDS(MIN(MAX(retry_after, 1), MAX_RETRY_AFTER_SECONDS));
        call_move(call, CALL_PAUSED);
        timer_start(&call->timer, pause + random_below(pause / 4));
    } else if (status == 401 && !call->retried_401 && credentials_expire(&client->credentials)) {
        call->retried_401 = true;
        call_move(call, CALL_WAITING);
    } else {
        call_move(call, CALL_ENDED);
    }
}

static void call_start(KubeCall *call) {
    KubeClient *client = call->client;
    call_move(call, CALL_ACTIVE);
    ++*flight_counter(call);
    const TransferSetup setup = {
        .endpoint = &client->endpoint,
        .credentials = &client->credentials,
        .http = &call->http,
        .program = client->options.field_manager ?: PACKAGE_NAME,
        .time_limit = call->time_limit,
        .heard = on_heard,
        .userdata = call,
    };
    transfer_open(&call->transfer, &setup);
    transport_add(client->transport, call->transfer.handle);

    if (call->on_data) {
        timer_start(&call->timer, client->options.timeout); /* for its headers */
        timer_start_within(&client->prober, 2 * client->options.timeout);
    }
}

static void start_waiting_calls(KubeClient *client) {
    Usec now = clock_monotonic();
    if (now < client->held_until) {
        timer_start(&client->starter, client->held_until - now);
        return;
    }
    for (KubeCall *call = TAILQ_FIRST(&client->calls[CALL_WAITING]), *next; call; call = next) {
        next = TAILQ_NEXT(call, siblings);
        if (call->on_data || client->requests_in_flight < client->options.max_in_flight)
            call_start(call);
    }
}

static void on_credentials(const char *problem, bool new_certificate, void *userdata) {
    KubeClient *client = userdata;
    if (problem) {
        fail_all(client, CALL_WAITING, problem);
        return;
    }
    if (new_certificate)
        drop_connections(client, "the client certificate was replaced");
    start_waiting_calls(client);
}

static void on_starter(void *userdata) {
    KubeClient *client = userdata;
    if (client->endpoint.problem)
        fail_all(client, CALL_WAITING, client->endpoint.problem);
    else if (credentials_are_fresh(&client->credentials))
        start_waiting_calls(client);
    else
        credentials_refresh(&client->credentials);
}

/* A quiet watch and a dead connection look alike, but a request on the same connection tells them apart. */
static void on_prober(void *userdata) {
    KubeClient *client = userdata;
    if (client->streams_in_flight == 0)
        return;
    Usec interval = 2 * client->options.timeout, silence = clock_monotonic() - client->last_heard;
    if (silence >= interval && !client->probe)
        kube_send(client, &(KubeRequest){KUBE_GET}, &client->probe, NULL, NULL);
    timer_start(&client->prober, silence >= interval ? interval : interval - silence);
}

static bool deliver_data(KubeCall *call) {
    AUTO(buffer_clear) Buffer data = TAKE(call->transfer.received);
    return call->on_data(buffer_text(&data), data.size, call->userdata);
}

static void deliver_reply(KubeCall *call) {
    Error error;
    json_auto_t *body = NULL;
    AUTO(free) char *problem = TAKE(call->problem);
    int status = call->transfer.status;
    if (call->streaming) {
        if (call->transfer.received.size > 0)
            deliver_data(call);
    } else if (status > 0) {
        int r = kube_body_parse(&call->transfer.received, call->unread_lists, &body, &error);
        if (status / 100 != 2) {
            problem = kube_status_describe(status, body);
        } else if (r < 0) {
            problem = xasprintf("the API server's answer is %s", error.message);
            status = 0;
        }
    }

    KubeDone done = call->done;
    void *userdata = call->userdata;
    call_free(call);
    if (done)
        done(&(KubeReply){status, body, problem}, userdata);
}

static void on_call_timer(void *userdata) {
    KubeCall *call = userdata;
    if (call->state == CALL_ENDED)
        deliver_reply(call);
    else if (call->state == CALL_PAUSED)
        call_move(call, CALL_WAITING);
    else if (!call->streaming)
        lose_server(call->client, "it did not answer a watch in time", false);
    else if (!deliver_data(call))
        call_move(call, CALL_ENDED);
}

static void submit(KubeClient *client, const KubeRequest *request, Usec time_limit, KubeCall **handle,
                   KubeStreamData on_data, KubeDone done, void *userdata) {
    KubeCall *call = NEW(KubeCall);
    *call = (KubeCall){
        .client = client,
        .handle = handle,
        .on_data = on_data,
        .done = done,
        .userdata = userdata,
        .verb = request->verb,
        .unread_lists = request->unread_lists,
        .time_limit = time_limit,
        .retries_left_429 = request->accept_429 ? 0 : MAX_429_RETRIES,
    };
    if (handle) {
        kube_cancel(handle);
        *handle = call;
    }
    timer_init(&call->timer, client->loop, on_call_timer, call);
    call_enter_state(call, CALL_WAITING);

    Error error;
    if (http_request_init(&call->http, request, client->options.field_manager, client->options.strict, on_data,
                          &error) < 0)
        call_fail(call, error.message);
}

void kube_send(KubeClient *client, const KubeRequest *request, KubeCall **handle, KubeDone done, void *userdata) {
    submit(client, request, client->options.timeout, handle, NULL, done, userdata);
}

void kube_stream(KubeClient *client, const KubeRequest *request, Usec time_limit, KubeCall **handle,
                 KubeStreamData on_data, KubeDone done, void *userdata) {
    submit(client, request, time_limit, handle, on_data, done, userdata);
}

void kube_cancel(KubeCall **handle) {
    if (*handle)
        call_free(*handle);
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
    client->options.max_in_flight = options->max_in_flight ?: DEFAULT_MAX_IN_FLIGHT;
    client->transport = transport_new(loop, on_transfer_ended);
    FOR_EACH_IN_ARRAY(calls, client->calls)
        TAILQ_INIT(calls);
    timer_init(&client->starter, loop, on_starter, client);
    timer_init(&client->prober, loop, on_prober, client);
    configure(client, copy_config(config));
    return client;
}

void kube_client_reconfigure(KubeClient *client, const KubeConfig *config) {
    KubeConfig copy = copy_config(config);
    drop_connections(client, "the connection's settings were replaced");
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

#include "lib/kube/call.h"

#include <sys/param.h>

#include "lib/base/log.h"
#include "lib/base/random.h"
#include "lib/base/text.h"

#define MAX_429_RETRIES 5
#define MAX_RETRY_AFTER_SECONDS 30
#define MAX_HELD_BYTES ((size_t)32 * 1024 * 1024)
#define SMALL_ANSWER_BYTES ((size_t)64 * 1024) /* is read in one go, at its end */
#define BATCHED_READ_INTERVAL MILLISECONDS(500)
#define FEWEST_EVENTS_A_SECOND_TO_BATCH 8

static void leave_state(KubeCall *call) {
    KubeClient *client = call->client;
    TAILQ_REMOVE(&client->calls[call->state], call, siblings);
    if (call->state != CALL_ACTIVE)
        return;
    transport_remove(client->transport, call->transfer.handle);
    transfer_close(&call->transfer);
    if (!TAILQ_EMPTY(&client->calls[CALL_WAITING]))
        timer_start_within(&client->starter, 0);
}

static void enter_state(KubeCall *call, CallState state) {
    call->state = state;
    TAILQ_INSERT_TAIL(&call->client->calls[state], call, siblings);
    if (state == CALL_WAITING)
        timer_start_within(&call->client->starter, 0);
    if (state == CALL_ENDED)
        timer_start(&call->timer, 0);
}

static void move(KubeCall *call, CallState state) {
    leave_state(call);
    timer_stop(&call->timer);
    enter_state(call, state);
}

static void count_held_bytes(KubeCall *call) {
    size_t held = call->transfer.received.size + call->body.sieve.kept.size;
    call->client->held_bytes += held - call->held_bytes;
    call->held_bytes = held;
}

static void forget_answer(KubeCall *call) {
    buffer_clear(&call->transfer.received);
    kube_body_clear(&call->body);
    count_held_bytes(call);
}

void call_fail(KubeCall *call, const char *problem) {
    call->transfer.status = 0;
    string_set(&call->problem, problem);
    call->client->stats.requests[call->verb][0]++;
    move(call, CALL_ENDED);
}

void call_free(KubeCall *call) {
    leave_state(call);
    if (call->handle)
        *call->handle = NULL;
    call->client->call_count--;
    timer_clear(&call->timer);
    http_request_clear(&call->http);
    forget_answer(call);
    free(call->problem);
    free(call);
}

void calls_drop_connections(KubeClient *client, const char *problem) {
    FOR_EACH_CALL(call, client, CALL_ACTIVE)
    call_fail(call, problem);
    transport_reset(client->transport);
}

void calls_hold_back(KubeClient *client) {
    client->held_until = clock_monotonic() + random_below(client->options.spread);
}

static void note_silence(KubeCall *call) {
    call->silence = clock_monotonic() - (call->client->last_heard ?: call->started);
}

static void give_up(KubeCall *call, const char *cause, bool timed_out) {
    KubeClient *client = call->client;
    bool is_alone = client->last_heard >= call->started, has_connected = transfer_has_connected(&call->transfer);
    /* A certificate that is out of date most often means a wrong clock. */
    AUTO(free) char *now =
        transfer_met_outdated_certificate(&call->transfer) ? timestamp_format(timestamp_now()) : NULL;
    AUTO(free) char *problem = xasprintf("%s %s: %s%s%s", is_alone && timed_out ? "no answer from" : KUBE_CANNOT_REACH,
                                         client->config.server, cause, now ? "; the clock here says " : "", now ?: "");
    bool is_dead = !is_alone && call == client->probe;
    FOR_EACH_CALL(other, client, CALL_ACTIVE) {
        /* Those that wait for the same connection would each try it in turn. */
        if (other != call && !is_dead && (has_connected || transfer_has_connected(&other->transfer)))
            continue;
        if (!is_alone && (timed_out || is_dead))
            note_silence(other);
        call_fail(other, problem);
    }
    if (is_dead)
        transport_reset(client->transport);
    if (!is_alone)
        calls_hold_back(client);
}

static bool on_heard(void *userdata) {
    KubeCall *call = userdata;
    KubeClient *client = call->client;
    client->last_heard = clock_monotonic();
    time_t server_time = TAKE(call->transfer.server_time);
    if (server_time)
        client->stats.clock_skew_seconds = (OptionalInt){true, timestamp_now().seconds - server_time};
    if (call->transfer.status / 100 == 2 && (call_is_watch(call) || call->transfer.received.size > SMALL_ANSWER_BYTES))
        timer_start_within(&call->timer, 0);
    count_held_bytes(call);
    return client->held_bytes <= MAX_HELD_BYTES;
}

void call_on_transfer_ended(CURL *handle, CURLcode result) {
    char *userdata;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &userdata);
    KubeCall *call = (KubeCall *)userdata;
    KubeClient *client = call->client;
    int status = call->transfer.status;

    if (result == CURLE_WRITE_ERROR && status > 0) {
        call_fail(call, "the API server's unfinished answers are larger than the limit of 32 MiB");
        call->is_too_large = true;
        forget_answer(call);
        return;
    }
    if (result != CURLE_OK) {
        const char *message = call->transfer.curl_message;
        give_up(call, message[0] ? message : curl_easy_strerror(result), result == CURLE_OPERATION_TIMEDOUT);
        return;
    }

    client->stats.requests[call->verb][status < 600 ? status / 100 : 5]++;
    log_debug("%s %s: %d", call->http.method, call->http.path, status);
    curl_off_t retry_after = 0;
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
    if (status == 429 && call->retries_left_429 > 0) {
        call->retries_left_429--;
        Usec pause = SECONDS(MIN(MAX(retry_after, 1), MAX_RETRY_AFTER_SECONDS));
        move(call, CALL_PAUSED);
        timer_start(&call->timer, pause + random_below(pause / 4));
    } else if (status == 401 && !call->retried_401 && credentials_expire(&client->credentials)) {
        call->retried_401 = true;
        move(call, CALL_WAITING);
    } else {
        move(call, CALL_ENDED);
    }
}

void call_start(KubeCall *call) {
    KubeClient *client = call->client;
    move(call, CALL_ACTIVE);
    forget_answer(call);
    call->started = clock_monotonic();
    const TransferSetup setup = {
        .endpoint = &client->endpoint,
        .credentials = &client->credentials,
        .http = &call->http,
        .program = client->options.field_manager ?: PACKAGE_NAME,
        .time_limit = call->stream.time_limit,
        .connect_time_limit = client->options.timeout,
        .heard = on_heard,
        .userdata = call,
    };
    transfer_open(&call->transfer, &setup);
    transport_add(client->transport, call->transfer.handle);
    if (call_is_watch(call))
        timer_start(&call->timer, client->options.timeout); /* for its headers */
}

/* Waking up costs several times what an event does. */
static void adjust_read_interval(KubeClient *client, Usec now) {
    Usec elapsed = now - client->counting_since;
    if (elapsed < SECONDS(1))
        return;
    bool is_busy = TAKE(client->events_counted) * SECONDS(1) / elapsed >= FEWEST_EVENTS_A_SECOND_TO_BATCH;
    client->counting_since = now;
    transport_set_read_interval(client->transport, is_busy && client->call_count == 1 ? BATCHED_READ_INTERVAL : 0);
}

static bool on_item(json_t *item, void *userdata) {
    KubeCall *call = userdata;
    call->client->events_counted++;
    return call->stream.on_item(item, call->stream.userdata);
}

/* Returns whether more is wanted. */
static bool read_received(KubeCall *call) {
    KubeClient *client = call->client;
    Usec start = clock_monotonic();
    if (!call->body.sieve.shape) {
        bool is_good = call->transfer.status / 100 == 2;
        kube_body_init(&call->body, is_good ? call->stream.type : KUBE_BODY_OBJECT,
                       is_good ? call->schema : &bare_object_schema, on_item, call);
        if (is_good && call_is_watch(call))
            on_item(NULL, call);
    }
    AUTO(buffer_clear) Buffer data = TAKE(call->transfer.received);
    bool wants_more = kube_body_feed(&call->body, data.data ?: "", data.size);
    count_held_bytes(call);
    transport_charge(client->transport, clock_monotonic() - start);
    if (client->options.batches_events && call_is_watch(call))
        adjust_read_interval(client, start);
    return wants_more;
}

static char *describe_bad_answer(const KubeCall *call) {
    const json_t *object = call->body.document;
    const char *cut = call->schema ? NULL : json_text_at(object, KUBE_CUT_FIELD_KEY);
    if (cut) {
        AUTO(free) char *name = text_clean_line(json_text_at(object, "metadata.name") ?: "", 253);
        return xasprintf("the field \"%s\" of %s is past the limits of what Ferrule reads", cut, name);
    }
    const char *problem = kube_body_problem(&call->body);
    return problem ? xasprintf("the API server's answer is %s", problem) : NULL;
}

static void deliver_reply(KubeCall *call) {
    int status = call->transfer.status;
    if (status > 0)
        read_received(call);
    AUTO(free) char *problem = TAKE(call->problem);
    if (status > 0 && status / 100 != 2)
        string_take(&problem, kube_status_describe(status, call->body.document));
    else if (call->is_too_large || (status > 0 && (problem = describe_bad_answer(call))))
        status = call_is_watch(call) ? 502 : 0; /* a write may have happened */

    json_auto_t *body = TAKE(call->body.document);
    const KubeReply reply = {status, body, problem, call->silence};
    const KubeStream stream = call->stream;
    call_free(call);
    if (stream.done)
        stream.done(&reply, stream.userdata);
}

static void on_timer(void *userdata) {
    KubeCall *call = userdata;
    if (call->state == CALL_ENDED)
        deliver_reply(call);
    else if (call->state == CALL_PAUSED)
        move(call, CALL_WAITING);
    else if (call->transfer.status / 100 != 2)
        give_up(call, "a watch did not open in time", true);
    else if (!read_received(call))
        move(call, CALL_ENDED);
}

void call_submit(KubeClient *client, const KubeRequest *request, const KubeStream *stream, KubeCall **handle) {
    KubeCall *call = NEW(KubeCall);
    *call = (KubeCall){
        .client = client,
        .handle = handle,
        .stream = *stream,
        .verb = request->verb,
        .schema = request->struct_only ? request->kind->schema ?: &bare_object_schema : NULL,
        .retries_left_429 = request->accept_429 ? 0 : MAX_429_RETRIES,
    };
    if (handle) {
        if (*handle)
            call_free(*handle);
        *handle = call;
    }
    client->call_count++;
    timer_init(&call->timer, client->loop, on_timer, call);
    enter_state(call, CALL_WAITING);

    /* The server gives up a little before we do, so that a slow webhook ends in an answer that names it. */
    const RequestManner manner = {client->options.field_manager, client->options.strict, call_is_watch(call),
                                  call_is_watch(call) ? 0 : stream->time_limit - stream->time_limit / 15};
    Error error;
    if (http_request_init(&call->http, request, &manner, &error) < 0)
        call_fail(call, error.message);
}

/* Private to the client: one request, from its submission to the delivery of its reply. No callback of a user runs
 * inside libcurl, or inside another function of the client: each call has a timer, which delivers from the loop. */
#pragma once

#include <sys/queue.h>

#include "lib/kube/client_types.h"
#include "lib/kube/transfer.h"
#include "lib/kube/transport.h"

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
    KubeStream stream;

    KubeVerb verb;
    HttpRequest http;
    const Schema *schema; /* of what is read; NULL for all */
    unsigned retries_left_429;
    bool retried_401;

    Usec started;
    Transfer transfer;
    KubeBody body;
    size_t held_bytes;
    char *problem;
    bool is_too_large;
    Usec silence;
};

struct KubeClient {
    sd_event *loop;
    KubeConfig config;
    KubeClientOptions options;
    Endpoint endpoint;
    Credentials credentials;
    Transport *transport;
    TAILQ_HEAD(, KubeCall) calls[CALL_STATE_COUNT];
    size_t call_count;
    size_t held_bytes; /* of answers that are being read */
    Timer starter;
    Usec held_until;
    Timer prober;
    KubeCall *probe;
    Usec last_heard;
    Usec counting_since;
    size_t events_counted;
    KubeClientStats stats;
};

#define FOR_EACH_CALL(call, client, state) \
    for (KubeCall *call = TAILQ_FIRST(&(client)->calls[state]), *call##_next; \
         call && (call##_next = TAILQ_NEXT(call, siblings), true); call = call##_next)

static inline bool call_is_watch(const KubeCall *call) {
    return call->stream.type == KUBE_BODY_EVENTS;
}

void call_submit(KubeClient *client, const KubeRequest *request, const KubeStream *stream, KubeCall **handle);
void call_start(KubeCall *call);
void call_fail(KubeCall *call, const char *problem);
void call_free(KubeCall *call);
/* For transport_new(). */
void call_on_transfer_ended(CURL *handle, CURLcode result);
void calls_hold_back(KubeClient *client);
/* Fails all that is under way. */
void calls_drop_connections(KubeClient *client, const char *problem);

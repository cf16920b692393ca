/* Requests to one API server, on the event loop. Each has a deadline, and a 429 is sent again after Retry-After. A
 * timeout or a broken connection drops every connection, so that nothing stays on a dead one. */
#pragma once

#include "lib/base/loop.h"
#include "lib/kube/config.h"
#include "lib/kube/request.h"

#define KUBE_DEFAULT_TIMEOUT SECONDS(15)

typedef struct KubeClient KubeClient;
typedef struct KubeCall KubeCall;

typedef struct KubeClientOptions {
    const char *field_manager; /* also the user agent; static */
    /* For a request; 0 is the default. A watch is probed after twice this much silence, and is renewed after about
     * twenty times as long. */
    Usec timeout;
    size_t max_in_flight; /* 0 is 16; further requests wait their turn, and watches do not count */
    Usec spread;          /* for one of a fleet: see kube_client_hold_back() */
    bool strict;          /* a write with a field that the server does not know is refused, not pruned */
} KubeClientOptions;

/* Borrowed for the callback. */
typedef struct KubeReply {
    int status;          /* HTTP; 0 if there was no answer, in which case a write may have happened or not */
    json_t *body;        /* may be NULL on failure */
    const char *problem; /* NULL on success; else one line for a person */
} KubeReply;

typedef void (*KubeDone)(const KubeReply *reply, void *userdata);

/* Copies the configuration. Nothing is sent, and nothing can fail, before the first request. */
KubeClient *kube_client_new(sd_event *loop, const KubeConfig *config, const KubeClientOptions *options);
/* For a renewed credential. What is under way fails, and watches carry on over a new connection. */
void kube_client_reconfigure(KubeClient *client, const KubeConfig *config);
/* Free its caches and watches first. Calls that remain are cancelled. It may be called from a callback. */
void kube_client_free(KubeClient *client);
DEFINE_AUTO(KubeClient *, kube_client_free)

/* `*handle` is set while the call is under way, and is NULL again when `done` runs, which is never from within this
 * function. A call that `*handle` held before is cancelled. `handle` and `done` may be NULL. */
void kube_send(KubeClient *client, const KubeRequest *request, KubeCall **handle, KubeDone done, void *userdata);
void kube_cancel(KubeCall **handle);

typedef struct KubeClientStats {
    uint64_t requests[KUBE_VERB_COUNT][6]; /* by the status's first digit; 0 for no answer */
    OptionalInt clock_skew_seconds;        /* our clock less the server's, from its latest Date header */
} KubeClientStats;

const KubeClientStats *kube_client_stats(const KubeClient *client);
const KubeConfig *kube_client_config(const KubeClient *client);
sd_event *kube_client_loop(const KubeClient *client);
const KubeClientOptions *kube_client_options(const KubeClient *client); /* with the defaults filled in */

/* Starts no request for a random time below the options' `spread`, so that clients that have lost a server together
 * do not come back together. The client does this by itself when it cannot reach the server. */
void kube_client_hold_back(KubeClient *client);

/* For watch.c: a GET whose 200 body is handed over piece by piece, starting with an empty one when the headers have
 * come. Returning false ends it. */
typedef bool (*KubeStreamData)(const char *data, size_t size, void *userdata);
void kube_stream(KubeClient *client, const KubeRequest *request, Usec time_limit, KubeCall **handle,
                 KubeStreamData on_data, KubeDone done, void *userdata);

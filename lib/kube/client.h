/* Requests to one API server, on the event loop. Each has a deadline, and a 429 is sent again after Retry-After. One
 * that fails takes no other with it. Only a probe that gets no answer drops every connection, which is the one way to
 * keep libcurl off a dead one. */
#pragma once

#include "lib/base/loop.h"
#include "lib/kube/body.h"
#include "lib/kube/config.h"
#include "lib/kube/request.h"

#define KUBE_DEFAULT_TIMEOUT SECONDS(15)
#define KUBE_SLOW_REQUEST SECONDS(1) /* after this, others need not wait for it */

typedef struct KubeClient KubeClient;
typedef struct KubeCall KubeCall;

typedef struct KubeClientOptions {
    const char *field_manager; /* also the user agent; static */
    /* For a request; 0 is the default. A watch is probed after twice this much silence, and is renewed after about
     * twenty times as long. */
    Usec timeout;
    Usec spread;         /* for one of a fleet: see kube_client_hold_back() */
    bool strict;         /* a write with a field that the server does not know is refused, not pruned */
    bool limited_share;  /* reading this server's answers gets at most a quarter of the loop's time */
    bool batches_events; /* while its one watch is busy, that is read only twice a second */
} KubeClientOptions;

/* Borrowed for the callback. */
typedef struct KubeReply {
    int status;          /* HTTP; 0 if there was no answer, in which case a write may have happened or not */
    json_t *body;        /* may be NULL on failure */
    const char *problem; /* NULL on success; else one line for a person */
    Usec silence;        /* of the whole server, if that is why it has failed */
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

/* A GET whose items or events are handed over as they come. A watch's first item is NULL, for its headers. */
typedef struct KubeStream {
    KubeBodyType type;
    Usec time_limit;
    KubeBodyItem on_item;
    KubeDone done;
    void *userdata;
} KubeStream;

void kube_stream(KubeClient *client, const KubeRequest *request, const KubeStream *stream, KubeCall **handle);

/* What a client is given, and what it gives back. */
#pragma once

#include "lib/base/loop.h"
#include "lib/kube/body.h"
#include "lib/kube/request.h"

#define KUBE_DEFAULT_TIMEOUT SECONDS(15)
#define KUBE_SLOW_REQUEST SECONDS(1)     /* after this, others need not wait for it */
#define KUBE_CANNOT_REACH "cannot reach" /* starts the problem of a request that has failed in the network */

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

typedef struct KubeClientStats {
    uint64_t requests[KUBE_VERB_COUNT][6]; /* by the status's first digit; 0 for no answer */
    OptionalInt clock_skew_seconds;        /* our clock less the server's, from its latest Date header */
} KubeClientStats;

/* A GET whose items or events are handed over as they come. A watch's first item is NULL, for its headers. */
typedef struct KubeStream {
    KubeBodyType type;
    Usec time_limit;
    KubeBodyItem on_item;
    KubeDone done;
    void *userdata;
} KubeStream;

/* One CertificateSigningRequest, from its filing to its answer. It outlasts an API server that is down. */
#pragma once

#include "lib/api/reason.h"
#include "lib/kube/client.h"

typedef struct SigningRequestState {
    bool ended;
    char *certificate_pem; /* these two if it ended well */
    char *host_name;
    Reason reason; /* what it waits for, or why it ended badly */
    char *message;
    bool answered; /* if not, the request may still be there, and can be taken up again */
} SigningRequestState;

typedef struct SigningRequestOptions {
    const KubeConfig *credential;
    KubeClientOptions client;
    const json_t *csr;     /* if one of its name exists, that one is followed */
    bool may_watch;        /* a token may; a host may only read a request that it can name */
    TimerCallback changed; /* it must not free the request */
    void *userdata;
} SigningRequestOptions;

typedef struct SigningRequest SigningRequest;

/* Borrows nothing. */
SigningRequest *signing_request_new(sd_event *loop, const SigningRequestOptions *options);
void signing_request_free(SigningRequest *signing);
const SigningRequestState *signing_request_state(const SigningRequest *signing);
OptionalInt signing_request_clock_skew(const SigningRequest *signing);

/* One CertificateSigningRequest, from its filing to its answer. It outlasts an API server that is down. */
#pragma once

#include "lib/kube/client.h"

typedef struct PetitionState {
    bool ended;
    char *certificate_pem; /* these two if it ended well */
    char *host_name;
    char *reason; /* what it waits for, or why it ended badly */
    char *message;
    bool answered; /* if not, the request may still be there, and can be taken up again */
} PetitionState;

typedef struct PetitionOptions {
    const KubeConfig *credential;
    KubeClientOptions client;
    const json_t *csr;     /* if one of its name exists, that one is followed */
    bool may_watch;        /* a token may; a host may only read a request that it can name */
    TimerCallback changed; /* it must not free the petition */
    void *userdata;
} PetitionOptions;

typedef struct Petition Petition;

/* Borrows nothing. */
Petition *petition_new(sd_event *loop, const PetitionOptions *options);
void petition_free(Petition *petition);
const PetitionState *petition_state(const Petition *petition);
OptionalInt petition_clock_skew(const Petition *petition);

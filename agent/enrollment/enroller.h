/* Gets a certificate for the host's own key from one cluster, and keeps it fresh. docs/enroll.md describes the whole.
 */
#pragma once

#include "agent/config/config.h"
#include "agent/enrollment/identity.h"
#include "agent/enrollment/signing_request.h"
#include "lib/api/agent_status.h"
#include "lib/base/loop.h"

/* Whether the kubeconfig holds an enrollment token, or no credential at all; else it holds one of another kind. */
bool enroller_is_needed(const KubeConfig *kubeconfig);

/* All is borrowed. The kubeconfig must stay as it is. */
typedef struct EnrollerOptions {
    const KubeConfig *kubeconfig;
    const AgentConfig *config;
    IdentityStore *identity;
    const Inventory *inventory;
    TimerCallback changed; /* asks for a call of enroller_update(), from the loop */
    void *userdata;
} EnrollerOptions;

/* The name to ask for, and how the session fares that uses the certificate. */
typedef struct EnrollerInput {
    const char *name;
    const ConnectionStatus *connection;
    int refusal;
    bool is_leaving; /* a redirect is pending */
} EnrollerInput;

typedef struct Enroller Enroller;

Enroller *enroller_new(sd_event *loop, const EnrollerOptions *options);
void enroller_free(Enroller *enroller);
void enroller_update(Enroller *enroller, const EnrollerInput *input);
/* With every version of the host's own FerruleHost. */
void enroller_note_host(Enroller *enroller, const ObjectMeta *host);
/* For a host that turns to another cluster or namespace. NULL if no request of its waits here; else free it once it
 * has ended. */
SigningRequest *enroller_withdraw(const Enroller *enroller);
/* Ends the pause after a failure, or after a move. */
void enroller_retry(Enroller *enroller);

/* Both are NULL while there is none, and hold until the next update. */
const char *enroller_user(const Enroller *enroller);
const KubeConfig *enroller_credential(const Enroller *enroller);
/* Also while it has expired. */
bool enroller_has_certificate(const Enroller *enroller);

/* Overrules what `connection` says, if enrollment is what the host waits for. */
void enroller_describe(const Enroller *enroller, ConnectionStatus *connection, IdentityStatus *identity);

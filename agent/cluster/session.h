/* Speaking for one FerruleHost with one credential: following the object, reporting, and the heartbeat. */
#pragma once

#include "agent/config/config.h"
#include "lib/api/agent_status.h"
#include "lib/api/host.h"
#include "lib/kube/client.h"

/* All is borrowed. No callback may free the session. */
typedef struct SessionOptions {
    const AgentConfig *config;
    const char *boot_id;
    json_t *(*build_report)(void *userdata);
    TimerCallback host_changed;
    TimerCallback changed; /* what session_describe() says may have changed */
    void *userdata;
    bool is_trial; /* it writes no report, and its heartbeats are dry runs */
} SessionOptions;

typedef struct Session Session;

/* The host's namespace is the credential's. */
Session *session_new(sd_event *loop, const KubeConfig *credential, const char *name, const SessionOptions *options);
void session_free(Session *session);

/* Whether it is for that host and for the present settings. If so, a new credential needs no new session. */
bool session_fits(const Session *session, const KubeConfig *credential, const char *name);
void session_set_credential(Session *session, const KubeConfig *credential);
/* The report may have changed. */
void session_refresh(Session *session);

/* NULL while the object is missing or has not been seen. */
const Host *session_host(const Session *session);
KubeClient *session_client(const Session *session);
void session_describe(const Session *session, ConnectionStatus *status);
/* 401 or 403 while the API server turns the credential away, else 0. */
int session_refusal(const Session *session);

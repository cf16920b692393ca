/* The status socket's /v1/status: the report less its inventory, and the state of the connection. */
#pragma once

#include "lib/api/reason.h"
#include "lib/api/report.h"

typedef enum ConnectionState {
    CONNECTION_UNKNOWN,
    CONNECTION_NOT_CONFIGURED,
    CONNECTION_CONNECTING,
    CONNECTION_ENROLLING,
    CONNECTION_CONNECTED,
    CONNECTION_DISCONNECTED,
} ConnectionState;
extern const char *const connection_state_names[];

typedef struct ConnectionStatus {
    ConnectionState state;
    char *reason; /* these two say what it waits for, unless it is connected */
    char *message;
    char *server;
    char *kubeconfig;      /* the file that the agent follows, whether or not it exists */
    char *kubeconfig_hash; /* of the settings that it has read from there */
    Timestamp last_heartbeat;
    OptionalInt clock_skew_seconds;
} ConnectionStatus;
DECLARE_SCHEMA(connection_status, ConnectionStatus)

/* The host's own key. A host with an existing kubeconfig has none. */
typedef struct IdentityStatus {
    char *user;
    char *fingerprint;
    Timestamp certificate_expires;
    char *warning;
} IdentityStatus;

typedef struct AgentStatus {
    ReportStatus report;
    char *name; /* these three are the FerruleHost's */
    char *namespace;
    char *phase;
    ConnectionStatus connection;
    IdentityStatus identity;
    char *configuration_error; /* why the latest reload changed nothing */
} AgentStatus;

/* Replaces the state, its reason and its message. */
void connection_status_set(ConnectionStatus *status, ConnectionState state, Reason reason, const char *format, ...)
    PRINTF(4, 5);

json_t *agent_status_encode(const AgentStatus *status);
MUST_USE int agent_status_decode(const json_t *json, AgentStatus *ret, Error *error);
void agent_status_clear(AgentStatus *status);
DEFINE_AUTO_CLEAR(AgentStatus, agent_status_clear)

#include "lib/api/agent_status.h"

#include "lib/base/text.h"

#define MAX_MESSAGE_BYTES 2048

const char *const connection_state_names[] = {
    "", "NotConfigured", "Connecting", "Enrolling", "Connected", "Disconnected", NULL,
};

/* clang-format off */
DEFINE_SCHEMA(connection_status_schema, ConnectionStatus,
    FIELD_ENUM(ConnectionStatus, state, "state", connection_state_names),
    FIELD(ConnectionStatus, reason, "reason"),
    FIELD(ConnectionStatus, message, "message"),
    FIELD(ConnectionStatus, server, "server"),
    FIELD(ConnectionStatus, kubeconfig, "kubeconfig"),
    FIELD(ConnectionStatus, kubeconfig_hash, "kubeconfigHash"),
    FIELD(ConnectionStatus, last_heartbeat, "lastHeartbeat"),
    FIELD(ConnectionStatus, clock_skew_seconds, "clockSkewSeconds"));

/* What stands beside the report's own fields. */
static DEFINE_SCHEMA(additions_schema, AgentStatus,
    FIELD(AgentStatus, name, "host.name"),
    FIELD(AgentStatus, namespace, "host.namespace"),
    FIELD(AgentStatus, phase, "host.phase"),
    FIELD_STRUCT(AgentStatus, connection, "connection", connection_status_schema),
    FIELD(AgentStatus, identity.user, "identity.user"),
    FIELD(AgentStatus, identity.fingerprint, "identity.fingerprint"),
    FIELD(AgentStatus, identity.certificate_expires, "identity.certificateExpires"),
    FIELD(AgentStatus, identity.warning, "identity.warning"),
    FIELD(AgentStatus, configuration_error, "configurationError"));
/* clang-format on */

void connection_status_set(ConnectionStatus *status, ConnectionState state, Reason reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    AUTO(free) char *message = xvasprintf(format, arguments);
    va_end(arguments);
    status->state = state;
    string_set(&status->reason, reason_name(reason));
    string_take(&status->message, text_clean_line(message, MAX_MESSAGE_BYTES));
}

json_t *agent_status_encode(const AgentStatus *status) {
    json_t *json = schema_encode(&additions_schema, status);
    json_object_update_new(json, schema_encode(&report_status_schema, &status->report));
    return json;
}

int agent_status_decode(const json_t *json, AgentStatus *ret, Error *error) {
    return schema_decode(&additions_schema, json, ret, error)
               ?: schema_decode(&report_status_schema, json, &ret->report, error);
}

void agent_status_clear(AgentStatus *status) {
    report_status_clear(&status->report);
    schema_clear(&additions_schema, status);
}

#include "agent/status_socket.h"

#include <unistd.h>

#include "lib/http/listener.h"
#include "lib/http/metrics.h"

struct StatusSocket {
    StatusSource source;
    HttpServer *server;
    char *own_path; /* NULL if the socket is systemd's */
};

static AgentStatus describe(const StatusSocket *socket) {
    AgentStatus status = {0};
    socket->source.describe(&status, socket->source.userdata);
    return status;
}

static void serve_status(HttpResponse *response, void *userdata) {
    AUTO(agent_status_clear) AgentStatus status = describe(userdata);
    json_auto_t *document = agent_status_encode(&status);
    http_response_set_json(response, document);
}

static void serve_inventory(HttpResponse *response, void *userdata) {
    const StatusSocket *socket = userdata;
    json_auto_t *document = schema_encode(&inventory_schema, socket->source.inventory(socket->source.userdata));
    http_response_set_json(response, document);
}

static void serve_readiness(HttpResponse *response, void *userdata) {
    AUTO(agent_status_clear) AgentStatus status = describe(userdata);
    response->status = status.report.ready ? 200 : 503;
    buffer_append_text(&response->body, status.report.ready ? "ok\n" : "not ready\n");
    FOR_EACH(check, &status.report.checks)
        if (check->result == CHECK_FAIL && !check->ignored)
            buffer_printf(&response->body, "%s: %s\n", check->name, check->message ?: "");
}

static void add_gauge(Metrics *metrics, const char *name, const char *help, bool known, int64_t value) {
    metrics_family(metrics, name, "gauge", help);
    if (known)
        metrics_sample(metrics, value);
}

static void serve_metrics(HttpResponse *response, void *userdata) {
    const StatusSocket *socket = userdata;
    AUTO(agent_status_clear) AgentStatus status = describe(socket);
    const ConnectionStatus *connection = &status.connection;
    int64_t expiry = status.identity.certificate_expires.seconds;
    Metrics metrics = metrics_start(response);

    metrics_family(&metrics, "ferrule_agent_build_info", "gauge", "Always 1, with the version.");
    metrics_sample(&metrics, 1, "version", status.report.agent_version);
    metrics_family(&metrics, "ferrule_agent_info", "gauge", "Always 1, with the names of host and Node.");
    metrics_sample(&metrics, 1, "namespace", status.namespace, "host", status.name, "node", status.report.node.name);
    add_gauge(&metrics, "ferrule_agent_ready", "1 if no check fails.", true, status.report.ready);
    metrics_family(&metrics, "ferrule_agent_check", "gauge", "Each check, with its result.");
    FOR_EACH(check, &status.report.checks)
        metrics_sample(&metrics, 1, "check", check->name, "result", check_result_names[check->result], "ignored",
                       check->ignored ? "true" : "false");
    add_gauge(&metrics, "ferrule_agent_connected", "1 if report and heartbeat reach the API server.", true,
              connection->state == CONNECTION_CONNECTED);
    add_gauge(&metrics, "ferrule_agent_last_heartbeat_timestamp_seconds", "When a heartbeat was last accepted.",
              connection->last_heartbeat.seconds, connection->last_heartbeat.seconds);
    add_gauge(&metrics, "ferrule_agent_clock_skew_seconds", "This host's clock less the API server's.",
              connection->clock_skew_seconds.known, connection->clock_skew_seconds.value);
    add_gauge(&metrics, "ferrule_agent_certificate_expiry_timestamp_seconds", "When the host's certificate ends.",
              expiry, expiry);
    metrics_family(&metrics, "ferrule_agent_api_requests_total", "counter", "Requests to the API server.");
    metrics_sample_requests(&metrics, socket->source.client(socket->source.userdata));
}

static const HttpRoute routes[] = {
    {"/v1/status", serve_status},
    {"/v1/inventory", serve_inventory},
    {"/readyz", serve_readiness},
    {"/metrics", serve_metrics},
    {0},
};

int status_socket_new(sd_event *loop, const char *path, const StatusSource *source, StatusSocket **ret, Error *error) {
    AUTO(status_socket_free) StatusSocket *socket = NEW(StatusSocket);
    socket->source = *source;
    int listener = listener_inherit(error);
    if (listener == -ENOENT) {
        listener = listener_open_unix(path, "ferrule", error);
        socket->own_path = listener >= 0 ? xstrdup(path) : NULL;
    }
    int r = listener < 0 ? listener
                         : http_server_new(loop, listener, &(HttpOptions){routes, socket}, &socket->server, error);
    if (r < 0)
        return r;
    *ret = TAKE(socket);
    return 0;
}

void status_socket_free(StatusSocket *socket) {
    if (!socket)
        return;
    if (socket->own_path)
        unlink(socket->own_path);
    http_server_free(socket->server);
    free(socket->own_path);
    free(socket);
}

#include "controller/endpoints.h"

#include "controller/metrics/fleet.h"
#include "controller/metrics/work.h"
#include "lib/base/text.h"
#include "lib/http/listener.h"

struct Endpoints {
    Manager *manager;
    FleetMetrics *fleet;
    HttpServer *health_server;
    HttpServer *metrics_server;
};

/* That the loop answers is all that counts: a restart would not bring an API server back. */
static void serve_health(HttpResponse *response, UNUSED void *userdata) {
    buffer_append_text(&response->body, "ok\n");
}

/* A copy that stands by is ready too, or a rolling update would wait for ever for the old one's Lease. */
static void serve_readiness(HttpResponse *response, void *userdata) {
    const Endpoints *endpoints = userdata;
    const char *problem = manager_problem(endpoints->manager);
    if (problem)
        response->status = 503;
    buffer_printf(&response->body, "%s\n", problem ?: "ok");
}

static void serve_metrics(HttpResponse *response, void *userdata) {
    const Endpoints *endpoints = userdata;
    Metrics metrics = metrics_start(response);
    work_metrics_write(&metrics, endpoints->manager);
    fleet_metrics_write(response, endpoints->fleet);
}

static const HttpRoute health_routes[] = {{"/healthz", serve_health}, {"/readyz", serve_readiness}, {0}};
static const HttpRoute metrics_routes[] = {{"/metrics", serve_metrics}, {0}};
static const HttpRoute all_routes[] = {
    {"/healthz", serve_health}, {"/readyz", serve_readiness}, {"/metrics", serve_metrics}, {0}};

static int serve(Endpoints *endpoints, const char *flag, const char *address, const HttpRoute *routes, HttpServer **ret,
                 Error *error) {
    if (!address)
        return 0;
    int listener = listener_open_tcp(address, error);
    int r = listener < 0
                ? listener
                : http_server_new(endpoints->manager->loop, listener, &(HttpOptions){routes, endpoints}, ret, error);
    return r < 0 ? error_wrap(error, r, "%s", flag) : 0;
}

int endpoints_new(Manager *manager, const ControllerOptions *options, Endpoints **ret, Error *error) {
    AUTO(endpoints_free) Endpoints *endpoints = NEW(Endpoints);
    endpoints->manager = manager;
    if (options->metrics_address)
        endpoints->fleet = fleet_metrics_new(manager);

    bool shared = streq(options->health_address, options->metrics_address);
    int r = serve(endpoints, "--health-addr", options->health_address, shared ? all_routes : health_routes,
                  &endpoints->health_server, error);
    if (r >= 0 && !shared)
        r = serve(endpoints, "--metrics-addr", options->metrics_address, metrics_routes, &endpoints->metrics_server,
                  error);
    if (r < 0)
        return r;
    *ret = TAKE(endpoints);
    return 0;
}

void endpoints_free(Endpoints *endpoints) {
    http_server_free(endpoints->health_server);
    http_server_free(endpoints->metrics_server);
    free(endpoints->fleet);
    free(endpoints);
}

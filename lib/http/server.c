#include "lib/http/server.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <sys/socket.h>

#include "lib/base/file.h"
#include "lib/base/list.h"
#include "lib/base/text.h"

#define MAX_CONNECTIONS 64u
#define IDLE_TIMEOUT_SECONDS 10u
#define PAUSE_WITHOUT_DESCRIPTORS SECONDS(1)

struct HttpServer {
    struct MHD_Daemon *daemon;
    sd_event_source *activity;
    Timer timer;
    LIST_OF(int) clients; /* the oldest is first */
    const HttpRoute *routes;
    void *userdata;
};

void http_response_set_json(HttpResponse *response, const json_t *document) {
    AUTO(free) char *text = json_to_text(document);
    response->content_type = "application/json";
    buffer_printf(&response->body, "%s\n", text);
}

static void route(const HttpServer *server, const char *method, const char *path, HttpResponse *response) {
    if (!streq(method, MHD_HTTP_METHOD_GET) && !streq(method, MHD_HTTP_METHOD_HEAD)) {
        response->status = MHD_HTTP_METHOD_NOT_ALLOWED;
        buffer_append_text(&response->body, "only GET and HEAD are served\n");
        return;
    }
    for (const HttpRoute *known = server->routes; known->path; known++) {
        if (streq(known->path, path)) {
            known->handle(response, server->userdata);
            return;
        }
    }
    response->status = MHD_HTTP_NOT_FOUND;
    buffer_append_text(&response->body, "no such route; there are:\n");
    for (const HttpRoute *known = server->routes; known->path; known++)
        buffer_printf(&response->body, "%s\n", known->path);
}

/* Answering at the first call makes the library read no body, and close the connection afterwards. */
static enum MHD_Result on_request(void *userdata, struct MHD_Connection *connection, const char *path,
                                  const char *method, UNUSED const char *version, UNUSED const char *upload,
                                  UNUSED size_t *upload_size, UNUSED void **state) {
    HttpResponse response = {MHD_HTTP_OK, "text/plain; charset=utf-8"};
    route(userdata, method, path, &response);

    size_t size = response.body.size;
    struct MHD_Response *reply =
        must_allocate(MHD_create_response_from_buffer(size, buffer_take(&response.body), MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response.content_type);
    if (response.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, response.status, reply);
    MHD_destroy_response(reply);
    return result;
}

/* At its own limit the library stops accepting, so slow clients would keep out quick ones. The oldest makes room. */
static void on_connection(void *userdata, struct MHD_Connection *connection, UNUSED void **state,
                          enum MHD_ConnectionNotificationCode event) {
    HttpServer *server = userdata;
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        FOR_EACH(client, &server->clients) {
            if (*client == fd) {
                LIST_DELETE(&server->clients, (size_t)(client - server->clients.items));
                break;
            }
        }
        return;
    }
    if (server->clients.count == MAX_CONNECTIONS) {
        shutdown(server->clients.items[0], SHUT_RDWR);
        LIST_DELETE(&server->clients, 0);
    }
    *LIST_APPEND(&server->clients) = fd;
}

/* The library can have work left while its descriptor is quiet, which only its timeout tells. */
static void serve(void *userdata) {
    HttpServer *server = userdata;
    MHD_run(server->daemon);
    /* A client that cannot be accepted keeps the listener readable, and the loop would spin. */
    AUTO(close) int spare = fcntl(sd_event_source_get_io_fd(server->activity), F_DUPFD_CLOEXEC, 0);
    sd_event_source_set_enabled(server->activity, spare < 0 ? SD_EVENT_OFF : SD_EVENT_ON);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    if (spare < 0)
        timer_start(&server->timer, PAUSE_WITHOUT_DESCRIPTORS);
    else if (MHD_get_timeout(server->daemon, &milliseconds) == MHD_YES)
        timer_start(&server->timer, MILLISECONDS(milliseconds));
    else
        timer_stop(&server->timer);
}

static int on_activity(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events, void *userdata) {
    serve(userdata);
    return 0;
}

int http_server_new(sd_event *loop, int listener, const HttpRoute *routes, void *userdata, HttpServer **ret,
                    Error *error) {
    AUTO(http_server_free) HttpServer *server = NEW(HttpServer);
    *server = (HttpServer){.routes = routes, .userdata = userdata};
    timer_init(&server->timer, loop, serve, server);
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, listener,
                         MHD_OPTION_CONNECTION_LIMIT, 2 * MAX_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION, on_connection,
                         server, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS, MHD_OPTION_END);
    if (!server->daemon)
        return error_set(error, EIO, "cannot start the HTTP server");

    int fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    int r = sd_event_add_io(loop, &server->activity, fd, EPOLLIN, on_activity, server);
    if (r < 0)
        return error_set_errno(error, r, "cannot start the HTTP server");
    *ret = TAKE(server);
    return 0;
}

void http_server_free(HttpServer *server) {
    if (!server)
        return;
    sd_event_source_disable_unref(server->activity);
    timer_clear(&server->timer);
    if (server->daemon) {
        /* Stopping would shut the listener down, and systemd's copy of it too. */
        UNUSED AUTO(close) int listener = MHD_quiesce_daemon(server->daemon);
        MHD_stop_daemon(server->daemon);
    }
    free(server->clients.items);
    free(server);
}

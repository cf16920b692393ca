#include "lib/http/server.h"

#include <fcntl.h>
#include <microhttpd.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "lib/base/file.h"
#include "lib/base/list.h"
#include "lib/base/text.h"

#define MAX_CONNECTIONS 64u
#define IDLE_TIMEOUT_SECONDS 10u
#define MAX_HELD_BYTES (8 * HTTP_MAX_BODY_BYTES)
#define HTTP_CONTENT_TOO_LARGE 413 /* the library has renamed its own */
#define PIECE_BYTES ((size_t)128 * 1024)
#define PAUSE_WITHOUT_DESCRIPTORS SECONDS(1)

struct HttpServer {
    struct MHD_Daemon *daemon;
    sd_event_source *activity;
    Timer timer;
    LIST_OF(int) clients; /* the oldest is first */
    HttpOptions options;
    size_t held_bytes; /* of all bodies that are being read */
};

void http_response_set_json(HttpResponse *response, const json_t *document) {
    AUTO(free) char *text = json_to_text(document);
    response->content_type = "application/json";
    buffer_printf(&response->body, "%s\n", text);
}

static const HttpRoute *find_route(const HttpServer *server, const char *path) {
    for (const HttpRoute *known = server->options.routes; known->path; known++)
        if (streq(known->path, path))
            return known;
    return NULL;
}

static ssize_t read_piece(void *userdata, UNUSED uint64_t position, char *piece, size_t room) {
    HttpResponse *response = userdata;
    while (response->write_more && response->body.size < room)
        if (!response->write_more(&response->body, response->state))
            response->write_more = NULL;
    size_t size = MIN(response->body.size, room);
    if (size == 0)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(piece, response->body.data, size);
    buffer_drop_front(&response->body, size);
    return (ssize_t)size;
}

static void free_long_response(void *userdata) {
    HttpResponse *response = userdata;
    response->free_state(response->state);
    buffer_clear(&response->body);
    free(response);
}

/* Takes what the response owns. */
static struct MHD_Response *make_reply(HttpResponse *response) {
    size_t size = response->body.size;
    if (!response->write_more)
        return MHD_create_response_from_buffer(size, buffer_take(&response->body), MHD_RESPMEM_MUST_FREE);
    HttpResponse *kept = NEW(HttpResponse);
    *kept = *response;
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, PIECE_BYTES, read_piece, kept, free_long_response);
}

static enum MHD_Result send_response(struct MHD_Connection *connection, HttpResponse *response, const char *allowed) {
    struct MHD_Response *reply = must_allocate(make_reply(response));
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    if (response->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(reply, MHD_HTTP_HEADER_ALLOW, allowed);
    enum MHD_Result result = MHD_queue_response(connection, response->status, reply);
    MHD_destroy_response(reply);
    return result;
}

static void refuse(HttpResponse *response, unsigned status, const char *why) {
    response->status = status;
    buffer_printf(&response->body, "%s\n", why);
}

static bool announces_too_much(struct MHD_Connection *connection) {
    int64_t size;
    const char *header = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return text_parse_int(header, 10, &size) && size > HTTP_MAX_BODY_BYTES;
}

/* The parser's message would quote the body, which can hold secrets. */
static void answer_post(const HttpServer *server, const HttpRoute *route, const Buffer *body, HttpResponse *response) {
    json_auto_t *request = json_loadb(buffer_text(body), body->size, 0, NULL);
    json_auto_t *answer = json_is_object(request) ? route->answer(request, server->options.userdata) : NULL;
    if (answer)
        http_response_set_json(response, answer);
    else
        refuse(response, MHD_HTTP_BAD_REQUEST, "the body is not a JSON object");
}

/* A body cannot be answered in the middle, so one that passes a limit loses its connection. */
static enum MHD_Result take_upload(HttpServer *server, Buffer *body, const char *upload, size_t *size) {
    if (body->size + *size > HTTP_MAX_BODY_BYTES || server->held_bytes + *size > MAX_HELD_BYTES)
        return MHD_NO;
    buffer_append(body, upload, *size);
    server->held_bytes += TAKE(*size);
    return MHD_YES;
}

/* Answering at the first call makes the library read no body, and close the connection afterwards. */
static enum MHD_Result on_request(void *userdata, struct MHD_Connection *connection, const char *path,
                                  const char *method, UNUSED const char *version, const char *upload,
                                  size_t *upload_size, void **body) {
    HttpServer *server = userdata;
    if (*body && *upload_size > 0)
        return take_upload(server, *body, upload, upload_size);
    const HttpRoute *route = find_route(server, path);
    bool takes_post = (route ?: server->options.routes)->answer;
    bool reads = streq(method, MHD_HTTP_METHOD_GET) || streq(method, MHD_HTTP_METHOD_HEAD);
    HttpResponse response = {MHD_HTTP_OK, "text/plain; charset=utf-8"};
    if (takes_post ? !streq(method, MHD_HTTP_METHOD_POST) : !reads) {
        refuse(&response, MHD_HTTP_METHOD_NOT_ALLOWED,
               takes_post ? "only POST is served" : "only GET and HEAD are served");
    } else if (!route) {
        refuse(&response, MHD_HTTP_NOT_FOUND, "no such route; there are:");
        for (const HttpRoute *known = server->options.routes; known->path; known++)
            buffer_printf(&response.body, "%s\n", known->path);
    } else if (!takes_post) {
        route->handle(&response, server->options.userdata);
    } else if (*body) {
        answer_post(server, route, *body, &response);
    } else if (announces_too_much(connection)) {
        refuse(&response, HTTP_CONTENT_TOO_LARGE, "the body is larger than the limit of 3 MiB");
    } else {
        *body = NEW(Buffer);
        return MHD_YES;
    }
    return send_response(connection, &response, takes_post ? "POST" : "GET, HEAD");
}

static void on_request_end(void *userdata, UNUSED struct MHD_Connection *connection, void **state,
                           UNUSED enum MHD_RequestTerminationCode code) {
    HttpServer *server = userdata;
    AUTO(free) Buffer *body = TAKE(*state);
    if (body) {
        server->held_bytes -= body->size;
        buffer_clear(body);
    }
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

int http_server_new(sd_event *loop, int listener, const HttpOptions *options, HttpServer **ret, Error *error) {
    AUTO(http_server_free) HttpServer *server = NEW(HttpServer);
    *server = (HttpServer){.options = *options};
    const struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)options->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-ALL:+VERS-TLS1.2:+VERS-TLS1.3"},
        {MHD_OPTION_END},
    };
    timer_init(&server->timer, loop, serve, server);
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | (options->key ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET,
        listener, MHD_OPTION_CONNECTION_LIMIT, 2 * MAX_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_ARRAY, options->key ? tls : &tls[ARRAY_SIZE(tls) - 1], MHD_OPTION_END);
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

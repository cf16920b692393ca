/* A small HTTP server on the event loop, for the status socket, health and metrics, and the runtime extension. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/base/json.h"
#include "lib/base/loop.h"

/* A handler gets 200, plain text and an empty body, and changes what it likes. */
typedef struct HttpResponse {
    unsigned status;
    const char *content_type; /* static */
    Buffer body;
    /* For a long body: adds a piece of it and returns whether more will come, and the loop runs between the calls. */
    bool (*write_more)(Buffer *body, void *state);
    void (*free_state)(void *state);
    void *state;
} HttpResponse;

void http_response_set_json(HttpResponse *response, const json_t *document);

/* Has one of the two functions. A table of them ends with {0}. */
typedef struct HttpRoute {
    const char *path;
    void (*handle)(HttpResponse *response, void *userdata);   /* for GET and HEAD */
    json_t *(*answer)(const json_t *request, void *userdata); /* for POST */
} HttpRoute;

#define HTTP_MAX_BODY_BYTES (3 * 1024 * 1024)

/* All is borrowed, for the server's life. */
typedef struct HttpOptions {
    const HttpRoute *routes;
    void *userdata;
    const char *certificate; /* in PEM; with these two it speaks TLS */
    const char *key;
} HttpOptions;

typedef struct HttpServer HttpServer;

/* Takes the listening socket, also when it fails. */
MUST_USE int http_server_new(sd_event *loop, int listener, const HttpOptions *options, HttpServer **ret, Error *error);
void http_server_free(HttpServer *server);
DEFINE_AUTO(HttpServer *, http_server_free)

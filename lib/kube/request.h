/* A request to an API server, how it looks in HTTP, and what a failed one means. */
#pragma once

#include "lib/kube/meta.h"

typedef enum KubeVerb {
    KUBE_GET, /* without a name, one page of a list */
    KUBE_CREATE,
    KUBE_UPDATE,
    KUBE_MERGE_PATCH,
    KUBE_STRATEGIC_PATCH,
    KUBE_JSON_PATCH,
    KUBE_APPLY, /* server-side, and forced */
    KUBE_DELETE,
    KUBE_VERB_COUNT,
} KubeVerb;
extern const char *const kube_verb_names[];

/* Nothing in it needs to outlive the call that takes it. */
typedef struct KubeRequest {
    KubeVerb verb;
    const KubeKind *kind;
    const char *namespace; /* NULL: all, or a kind that has none */
    const char *name;      /* for KUBE_CREATE only beside a subresource */
    const char *subresource;
    const StringMap *query; /* further parameters; may be NULL */
    const json_t *body;
    bool accept_429;  /* an eviction's 429 is an answer */
    bool struct_only; /* the reply need hold no more than the kind's struct does */
} KubeRequest;

typedef struct HttpRequest {
    const char *method;
    char *path;
    const char *accept;
    const char *content_type; /* NULL without a body */
    char *body;
} HttpRequest;

typedef struct RequestManner {
    const char *field_manager;
    bool strict;
    bool is_watch;
    Usec server_timeout; /* after which the server is to give up, and say so; 0 for its own */
} RequestManner;

/* A request with no kind asks for /version. Fails for a name that would change the path's meaning. */
MUST_USE int http_request_init(HttpRequest *http, const KubeRequest *request, const RequestManner *manner,
                               Error *error);
void http_request_clear(HttpRequest *http);

/* One line from a Status object, which may be NULL; allocated. */
char *kube_status_describe(int status, const json_t *body);

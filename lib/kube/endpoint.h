/* How libcurl reaches one API server: its URL, the name and authority that TLS checks, and the proxy. */
#pragma once

#include <curl/curl.h>

#include "lib/base/error.h"
#include "lib/kube/config_types.h"

typedef struct Endpoint {
    char *base_url;    /* has the TLS server name in place of the host, if there is one */
    char *host_header; /* these two then lead back to the real host */
    struct curl_slist *connect_to;
    char *proxy; /* NULL: as the environment says; "": none */
    int authority_fd;
    char *authority_path;
    char *problem; /* set if no request can be made */
} Endpoint;

/* Each checks a kubeconfig's value, and replaces it with its usual form. */
MUST_USE int endpoint_normalize_server(char **url, Error *error);
MUST_USE int endpoint_normalize_proxy(char **url, Error *error);
MUST_USE int endpoint_normalize_name(char **name, Error *error);

void endpoint_init(Endpoint *endpoint, const KubeConfig *config);
/* The endpoint must outlive the transfer. */
void endpoint_apply(const Endpoint *endpoint, CURL *handle, const char *path);
void endpoint_clear(Endpoint *endpoint);

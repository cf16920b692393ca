/* One try at a request, as libcurl's handle, and what has come back so far. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/kube/credentials.h"
#include "lib/kube/endpoint.h"
#include "lib/kube/request.h"

/* Starts as {0}, and must not move while it is open. */
typedef struct Transfer {
    CURL *handle; /* while it is open; its CURLINFO_PRIVATE is `userdata` */
    struct curl_slist *headers;
    char curl_message[CURL_ERROR_SIZE];
    int status;         /* 0 until the headers have come */
    time_t server_time; /* of the Date header; 0 without one */
    Buffer received;
    /* After the headers and after each piece of the body, from inside libcurl. False ends it: CURLE_WRITE_ERROR. */
    bool (*heard)(void *userdata);
    void *userdata;
} Transfer;

typedef struct TransferSetup {
    const Endpoint *endpoint;
    const Credentials *credentials;
    const HttpRequest *http; /* must outlive the handle */
    const char *program;
    Usec time_limit;
    Usec connect_time_limit; /* libcurl shares it out among the server's addresses */
    bool (*heard)(void *userdata);
    void *userdata;
} TransferSetup;

/* Forgets any earlier try. */
void transfer_open(Transfer *transfer, const TransferSetup *setup);

/* Whether it has got as far as having a connection. */
bool transfer_has_connected(const Transfer *transfer);
/* Whether the server's certificate was refused as expired, or as not yet valid. */
bool transfer_met_outdated_certificate(const Transfer *transfer);

/* What was received stays, for its owner to clear. */
void transfer_close(Transfer *transfer);

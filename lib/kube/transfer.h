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
    void (*heard)(void *userdata); /* after the headers and after each piece of the body, from inside libcurl */
    void *userdata;
} Transfer;

typedef struct TransferSetup {
    const Endpoint *endpoint;
    const Credentials *credentials;
    const HttpRequest *http; /* must outlive the handle */
    const char *program;
    Usec time_limit;
    void (*heard)(void *userdata);
    void *userdata;
} TransferSetup;

/* Forgets any earlier try. An answer past the limit ends with CURLE_WRITE_ERROR. */
void transfer_open(Transfer *transfer, const TransferSetup *setup);
#define TRANSFER_MAX_BODY_MIB 96 /* a page of the largest objects that etcd takes */

/* Whether the server's certificate was refused as expired, or as not yet valid. */
bool transfer_met_outdated_certificate(const Transfer *transfer);

/* What was received stays, for its owner to clear. */
void transfer_close(Transfer *transfer);

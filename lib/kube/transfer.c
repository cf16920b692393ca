#include "lib/kube/transfer.h"

#include <openssl/x509_vfy.h>
#include <strings.h>

#include "lib/base/text.h"

static size_t on_header(char *line, UNUSED size_t one, size_t size, void *userdata) {
    Transfer *transfer = userdata;
    AUTO(free) char *text = text_trim(xstrndup(line, size));
    time_t date = strncasecmp(text, "date:", 5) == 0 ? curl_getdate(text + 5, NULL) : -1;
    if (date > 0)
        transfer->server_time = date;

    if (text_is_empty(text)) {
        long status = 0;
        curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
        transfer->status = (int)status;
        return transfer->heard(transfer->userdata) ? size : 0;
    }
    return size;
}

static size_t on_body(char *data, UNUSED size_t one, size_t size, void *userdata) {
    Transfer *transfer = userdata;
    buffer_append(&transfer->received, data, size);
    return transfer->heard(transfer->userdata) ? size : 0;
}

static void add_header(Transfer *transfer, const char *start, const char *rest) {
    if (!rest)
        return;
    AUTO(free) char *line = xasprintf("%s%s", start, rest);
    transfer->headers = must_allocate(curl_slist_append(transfer->headers, line));
}

static void set_pem(CURL *handle, CURLoption option, char *pem) {
    if (pem)
        curl_easy_setopt(handle, option, (&(struct curl_blob){pem, strlen(pem), CURL_BLOB_COPY}));
}

void transfer_open(Transfer *transfer, const TransferSetup *setup) {
    const HttpRequest *http = setup->http;
    CURL *handle = must_allocate(curl_easy_init());
    buffer_clear(&transfer->received);
    *transfer = (Transfer){.handle = handle, .heard = setup->heard, .userdata = setup->userdata};

    AUTO(free) char *agent = xasprintf("%s/" PACKAGE_VERSION, setup->program);
    add_header(transfer, "User-Agent: ", agent);
    add_header(transfer, "Accept: ", http->accept);
    add_header(transfer, "Content-Type: ", http->content_type);
    add_header(transfer, "Authorization: Bearer ", setup->credentials->token);
    add_header(transfer, "", setup->endpoint->host_header);

    endpoint_apply(setup->endpoint, handle, http->path);
    set_pem(handle, CURLOPT_SSLCERT_BLOB, setup->credentials->certificate_pem);
    set_pem(handle, CURLOPT_SSLKEY_BLOB, setup->credentials->key_pem);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, http->method);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    if (http->body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, http->body);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)(setup->time_limit / MILLISECONDS(1)));
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)(setup->connect_time_limit / MILLISECONDS(1)));
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->curl_message);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, setup->userdata);
}

bool transfer_has_connected(const Transfer *transfer) {
    long bytes_sent = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_REQUEST_SIZE, &bytes_sent);
    return bytes_sent > 0 || transfer->status > 0;
}

bool transfer_met_outdated_certificate(const Transfer *transfer) {
    long result = X509_V_OK;
    curl_easy_getinfo(transfer->handle, CURLINFO_SSL_VERIFYRESULT, &result);
    return result == X509_V_ERR_CERT_NOT_YET_VALID || result == X509_V_ERR_CERT_HAS_EXPIRED;
}

void transfer_close(Transfer *transfer) {
    curl_easy_cleanup(TAKE(transfer->handle));
    curl_slist_free_all(TAKE(transfer->headers));
}

#include "lib/kube/endpoint.h"

#include "lib/base/file.h"
#include "lib/base/text.h"

DEFINE_AUTO(CURLU *, curl_url_cleanup)

static CURLU *parse_url(const char *text) {
    AUTO(curl_url_cleanup) CURLU *url = must_allocate(curl_url());
    bool valid = curl_url_set(url, CURLUPART_URL, text, CURLU_DEFAULT_SCHEME | CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
    return valid ? TAKE(url) : NULL;
}

/* NULL if the URL has no such part. */
static char *url_part(CURLU *url, CURLUPart part) {
    char *theirs = NULL;
    curl_url_get(url, part, &theirs, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    char *ours = xstrdup(theirs);
    curl_free(theirs);
    return ours;
}

static char *url_without_last_slash(CURLU *url) {
    char *text = must_allocate(url_part(url, CURLUPART_URL));
    if (text_has_suffix(text, "/"))
        text[strlen(text) - 1] = '\0';
    return text;
}

int endpoint_normalize_server(char **url, Error *error) {
    AUTO(curl_url_cleanup) CURLU *parsed = parse_url(*url);
    if (!parsed || strpbrk(*url, "?#@"))
        return error_set(error, EINVAL, "not a URL of the form https://HOST:PORT");
    AUTO(free) char *scheme = url_part(parsed, CURLUPART_SCHEME);
    if (!streq(scheme, "https"))
        return error_set(error, EINVAL, "only https is allowed, not %s", scheme);
    string_take(url, url_without_last_slash(parsed));
    return 0;
}

int endpoint_normalize_proxy(char **url, Error *error) {
    AUTO(curl_url_cleanup) CURLU *parsed = parse_url(*url);
    /* To libcurl, a path there would be a UNIX socket on this machine. */
    AUTO(free) char *path = parsed ? url_part(parsed, CURLUPART_PATH) : NULL;
    const char *socks = text_after_prefix(*url, "socks5://");
    if (!streq(path, "/") || !(socks || text_after_prefix(*url, "http://") || text_after_prefix(*url, "https://")))
        return error_set(error, EINVAL, "not a URL of the form SCHEME://HOST:PORT, with http, https or socks5");
    if (socks) /* as with kubectl, the proxy looks the name up */
        string_take(url, xasprintf("socks5h://%s", socks));
    return 0;
}

int endpoint_normalize_name(char **name, Error *error) {
    bool ipv6 = strchr(*name, ':') && (*name)[strspn(*name, "0123456789abcdefABCDEF:.")] == '\0';
    if (ipv6)
        string_take(name, xasprintf("[%s]", *name));
    return ipv6 || text_is_dns_subdomain(text_lower(*name)) ? 0 : error_set(error, EINVAL, "not a host name");
}

static bool is_loopback(const char *host) {
    return streq(host, "localhost") || streq(host, "[::1]") || text_after_prefix(host, "127.");
}

void endpoint_init(Endpoint *endpoint, const KubeConfig *config) {
    *endpoint = (Endpoint){.authority_fd = -1};
    AUTO(curl_url_cleanup) CURLU *url = parse_url(config->server);
    if (!url) {
        endpoint->problem = xasprintf("%s is not a URL", config->server);
        return;
    }
    AUTO(free) char *host = url_part(url, CURLUPART_HOST);
    AUTO(free) char *port = url_part(url, CURLUPART_PORT);
    /* kubectl, too, never takes the environment's proxy for loopback. */
    endpoint->proxy = xstrdup(config->proxy_url ?: is_loopback(host) ? "" : NULL);

    if (config->tls_server_name) {
        AUTO(free) char *rule = xasprintf("::%s:%s", host, port);
        endpoint->connect_to = must_allocate(curl_slist_append(NULL, rule));
        endpoint->host_header = xasprintf("Host: %s:%s", host, port);
        if (curl_url_set(url, CURLUPART_HOST, config->tls_server_name, 0) != CURLUE_OK)
            endpoint->problem = xasprintf("%s is not a host name", config->tls_server_name);
    }
    endpoint->base_url = url_without_last_slash(url);

    /* libcurl takes authorities from memory only since 7.77. */
    if (config->ca_pem) {
        endpoint->authority_fd = file_in_memory("ca.crt", config->ca_pem, strlen(config->ca_pem));
        endpoint->authority_path = xasprintf("/proc/self/fd/%d", endpoint->authority_fd);
        if (endpoint->authority_fd < 0)
            string_take(&endpoint->problem,
                        xasprintf("cannot hold the certificate authority: %s", strerror(-endpoint->authority_fd)));
    }
}

void endpoint_apply(const Endpoint *endpoint, CURL *handle, const char *path) {
    AUTO(free) char *url = xasprintf("%s%s", endpoint->base_url, path);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_CONNECT_TO, endpoint->connect_to);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (endpoint->authority_path) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, endpoint->authority_path);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (endpoint->proxy) {
        curl_easy_setopt(handle, CURLOPT_PROXY, endpoint->proxy);
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    }
}

void endpoint_clear(Endpoint *endpoint) {
    if (endpoint->authority_fd >= 0)
        close(endpoint->authority_fd);
    curl_slist_free_all(endpoint->connect_to);
    free(endpoint->base_url);
    free(endpoint->host_header);
    free(endpoint->proxy);
    free(endpoint->authority_path);
    free(endpoint->problem);
    *endpoint = (Endpoint){.authority_fd = -1};
}

#include "lib/kube/request.h"

#include <curl/curl.h>
#include <inttypes.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define JSON_TYPE "application/json"
#define METADATA_TYPE(kind) JSON_TYPE ";as=" kind ";g=meta.k8s.io;v=v1"
#define STRICT_DECODING_ERROR "strict decoding error: "

const char *const kube_verb_names[] = {
    "get", "create", "update", "merge-patch", "strategic-patch", "json-patch", "apply", "delete", NULL,
};

static const struct {
    const char *method;
    const char *content_type;
} verbs[KUBE_VERB_COUNT] = {
    [KUBE_GET] = {"GET"},
    [KUBE_CREATE] = {"POST", JSON_TYPE},
    [KUBE_UPDATE] = {"PUT", JSON_TYPE},
    [KUBE_MERGE_PATCH] = {"PATCH", "application/merge-patch+json"},
    [KUBE_STRATEGIC_PATCH] = {"PATCH", "application/strategic-merge-patch+json"},
    [KUBE_JSON_PATCH] = {"PATCH", "application/json-patch+json"},
    [KUBE_APPLY] = {"PATCH", "application/apply-patch+yaml"},
    [KUBE_DELETE] = {"DELETE", JSON_TYPE},
};

static void append_escaped(Buffer *path, const char *before, const char *text) {
    char *escaped = must_allocate(curl_easy_escape(NULL, text, 0));
    buffer_printf(path, "%s%s", before, escaped);
    curl_free(escaped);
}

static void append_parameter(Buffer *path, const char *key, const char *value) {
    append_escaped(path, strchr(path->data, '?') ? "&" : "?", key);
    append_escaped(path, "=", value);
}

/* The server unescapes a path before it splits it, so escaping alone is not enough. */
static int check_segment(const char *text, Error *error) {
    if (text && (!text[0] || streq(text, ".") || streq(text, "..") || strpbrk(text, "/%")))
        return error_set(error, EINVAL, "\"%s\" cannot be the name of an object", text);
    return 0;
}

static char *make_path(const KubeRequest *request, const RequestManner *manner) {
    const KubeKind *kind = request->kind;
    if (!kind)
        return xstrdup("/version");

    Buffer path = {0};
    buffer_printf(&path, "/%s/%s", strchr(kind->api_version, '/') ? "apis" : "api", kind->api_version);
    if (kind->namespaced && request->namespace)
        append_escaped(&path, "/namespaces/", request->namespace);
    append_escaped(&path, "/", kind->plural);
    if (request->name && (request->verb != KUBE_CREATE || request->subresource))
        append_escaped(&path, "/", request->name);
    if (request->subresource)
        append_escaped(&path, "/", request->subresource);

    if (request->query)
        FOR_EACH(pair, request->query)
            append_parameter(&path, pair->key, pair->value);
    bool writes = request->verb != KUBE_GET && request->verb != KUBE_DELETE;
    if (writes && manner->field_manager && !(request->query && string_map_get(request->query, "fieldManager")))
        append_parameter(&path, "fieldManager", manner->field_manager);
    if (writes && manner->strict)
        append_parameter(&path, "fieldValidation", "Strict");
    if (request->verb == KUBE_APPLY)
        append_parameter(&path, "force", "true");
    if (manner->server_timeout) {
        AUTO(free) char *timeout = xasprintf("%" PRIu64 "ms", manner->server_timeout / MILLISECONDS(1));
        append_parameter(&path, "timeout", timeout);
    }
    return buffer_take(&path);
}

static const char *accepted_type(const KubeRequest *request, bool stream) {
    if (!request->kind || !request->kind->metadata_only || request->verb != KUBE_GET || request->name)
        return JSON_TYPE;
    return stream ? METADATA_TYPE("PartialObjectMetadata") : METADATA_TYPE("PartialObjectMetadataList");
}

int http_request_init(HttpRequest *http, const KubeRequest *request, const RequestManner *manner, Error *error) {
    /* Without a name, a delete would take the whole collection. */
    bool needs_name = request->verb != KUBE_GET && request->verb != KUBE_CREATE;
    int r = check_segment(request->name ?: needs_name ? "" : NULL, error) ?: check_segment(request->namespace, error);
    if (r < 0)
        return r;
    *http = (HttpRequest){
        .method = verbs[request->verb].method,
        .path = make_path(request, manner),
        .accept = accepted_type(request, manner->is_watch),
        .content_type = request->body ? verbs[request->verb].content_type : NULL,
        .body = request->body ? json_to_text(request->body) : NULL,
    };
    return 0;
}

void http_request_clear(HttpRequest *http) {
    free(TAKE(http->path));
    free(TAKE(http->body));
}

char *kube_status_describe(int status, const json_t *body) {
    if (status == 401)
        return xstrdup("the API server does not accept the credential (401): it may have expired or been revoked");
    const char *message = json_text_at(body, "message");
    /* A missing object comes with a message that names it. */
    if (status == 404 && text_is_empty(message))
        return xstrdup(
            "the API server has no such kind (404): check that this is the right cluster, with the CRDs installed");
    /* No code marks this refusal, and for a patch its cause comes last, after the whole object. */
    const char *unknown = message ? strstr(message, STRICT_DECODING_ERROR) : NULL;
    if (unknown) {
        AUTO(free) char *fields = text_clean_line(unknown + strlen(STRICT_DECODING_ERROR), 512);
        return xasprintf("the installed CRD is too old (%s): apply the CRDs that came with this version of Ferrule",
                         fields);
    }
    return text_is_empty(message) ? xasprintf("the API server answered with HTTP status %d", status)
                                  : text_clean_line(message, 900);
}

#include "lib/kube/watch.h"

#include <inttypes.h>
#include <malloc.h>

#include "lib/base/random.h"
#include "lib/base/text.h"
#include "lib/kube/watch_stream.h"

/* A page is parsed whole, at ten times its size, so this sets the peak of memory. */
#define PAGE_SIZE "50"
#define LARGE_PAGE_SIZE "10"
#define FIRST_BACKOFF MILLISECONDS(250)
#define LONGEST_BACKOFF SECONDS(15)
/* A watch that ends sooner than this has not worked, whatever its status. */
#define SHORTEST_GOOD_WATCH SECONDS(1)

struct KubeWatch {
    KubeClient *client;
    const KubeKind *kind;
    char *namespace;
    StringMap selectors;
    const char *const *unread_lists;
    KubeWatchHandler handler;
    void *userdata;

    char *version; /* NULL: a list is due */
    KubeCall *call;
    Timer retry;
    unsigned failures;

    Usec opened_at; /* 0 until the stream's headers have come */
    Usec due_to_end;
    WatchStream stream;
};

static StringMap scope_selectors(const KubeScope *scope) {
    StringMap query = {0};
    AUTO(string_list_clear) StringList fields = string_list_split(scope->field_selector, "");
    if (scope->name)
        string_list_take(&fields, xasprintf("metadata.name=%s", scope->name));
    AUTO(free) char *field_selector = fields.count > 0 ? string_list_join(&fields, ",") : NULL;
    string_map_set(&query, "fieldSelector", field_selector);
    string_map_set(&query, "labelSelector", scope->label_selector);
    return query;
}

static void add_paging(StringMap *query, const KubeKind *kind, const char *continue_token) {
    string_map_set(query, "limit", kind->large ? LARGE_PAGE_SIZE : PAGE_SIZE);
    string_map_set(query, "continue", continue_token);
}

StringMap kube_scope_page_query(const KubeScope *scope, const char *continue_token) {
    StringMap query = scope_selectors(scope);
    add_paging(&query, scope->kind, continue_token);
    return query;
}

uint64_t kube_version_number(const char *resource_version) {
    int64_t number;
    return text_parse_int(resource_version, 10, &number) && number > 0 ? (uint64_t)number : 0;
}

static StringMap copy_selectors(const KubeWatch *watch) {
    StringMap query = {0};
    FOR_EACH(pair, &watch->selectors)
        string_map_set(&query, pair->key, pair->value);
    return query;
}

static void emit(KubeWatch *watch, KubeWatchEventType type, json_t *object) {
    watch->handler(&(KubeWatchEvent){type, object}, watch->userdata);
}

static void fail(KubeWatch *watch, int status, const char *problem) {
    /* Only where the server could not be asked is the version sure to be good still. 504 is its answer to a version
     * from the future, as after a restore; an empty stream can hide a 410. */
    if (status != 0 && status != 429 && status != 503)
        string_set(&watch->version, NULL);
    timer_start(&watch->retry, random_backoff(++watch->failures, FIRST_BACKOFF, LONGEST_BACKOFF));
    watch->handler(&(KubeWatchEvent){KUBE_WATCH_FAILED, .failure = &(KubeReply){status, NULL, problem}},
                   watch->userdata);
}

static void on_stream_event(const char *type, json_t *object, const char *version, void *userdata) {
    KubeWatch *watch = userdata;
    watch->failures = 0;
    string_set(&watch->version, version);
    if (!streq(type, "BOOKMARK"))
        emit(watch, streq(type, "DELETED") ? KUBE_WATCH_DELETED : KUBE_WATCH_CHANGED, object);
}

static bool on_stream_data(const char *data, size_t size, void *userdata) {
    KubeWatch *watch = userdata;
    if (!watch->opened_at) {
        watch->opened_at = clock_monotonic();
        emit(watch, KUBE_WATCH_OPENED, NULL);
    }
    watch_stream_feed(&watch->stream, data, size, on_stream_event, watch);
    return !watch->stream.problem;
}

static void open_stream(KubeWatch *watch);

static void on_stream_end(const KubeReply *reply, void *userdata) {
    KubeWatch *watch = userdata;
    bool lasted = watch->opened_at && clock_monotonic() - watch->opened_at >= SHORTEST_GOOD_WATCH;
    if (lasted)
        watch->failures = 0;
    /* A server that shuts down ends everybody's watches. */
    if (watch->opened_at && clock_monotonic() < watch->due_to_end)
        kube_client_hold_back(watch->client);

    if (watch->stream.problem)
        fail(watch, watch->stream.problem_status, watch->stream.problem);
    else if (reply->problem)
        fail(watch, reply->status, reply->problem);
    else if (!lasted)
        fail(watch, reply->status, "the API server ended a watch at once");
    else
        open_stream(watch);
}

static void open_stream(KubeWatch *watch) {
    watch->opened_at = 0;
    watch_stream_clear(&watch->stream);
    watch->stream.unread_lists = watch->unread_lists;

    Usec timeout = kube_client_options(watch->client)->timeout;
    uint64_t seconds = random_jitter(20 * timeout) / SECONDS(1) + 1;
    watch->due_to_end = clock_monotonic() + SECONDS(seconds - 1); /* the server's clock may be quicker */
    AUTO(free) char *seconds_text = xasprintf("%" PRIu64, seconds);
    AUTO(string_map_clear) StringMap query = copy_selectors(watch);
    string_map_set(&query, "watch", "true");
    string_map_set(&query, "allowWatchBookmarks", "true");
    string_map_set(&query, "resourceVersion", watch->version);
    string_map_set(&query, "timeoutSeconds", seconds_text);
    kube_stream(watch->client, &(KubeRequest){KUBE_GET, watch->kind, watch->namespace, .query = &query},
                SECONDS(seconds) + timeout, &watch->call, on_stream_data, on_stream_end, watch);
}

static void request_page(KubeWatch *watch, const char *continue_token);

static void on_page(const KubeReply *reply, void *userdata) {
    KubeWatch *watch = userdata;
    const char *version = json_text_at(reply->body, "metadata.resourceVersion");
    if (reply->problem || !version) {
        fail(watch, reply->status, reply->problem ?: "the API server's answer is not a list");
        return;
    }
    size_t index;
    json_t *object;
    json_array_foreach(json_at(reply->body, "items"), index, object)
        emit(watch, KUBE_WATCH_LISTED, object);

    const char *continue_token = json_text_at(reply->body, "metadata.continue");
    if (!text_is_empty(continue_token)) {
        request_page(watch, continue_token);
        return;
    }
    string_set(&watch->version, version);
    emit(watch, KUBE_WATCH_LIST_ENDED, NULL);
    malloc_trim(0); /* give back what the pages took */
    open_stream(watch);
}

static void request_page(KubeWatch *watch, const char *continue_token) {
    AUTO(string_map_clear) StringMap query = copy_selectors(watch);
    add_paging(&query, watch->kind, continue_token);
    const KubeRequest request = {KUBE_GET, watch->kind, watch->namespace, .query = &query,
                                 .unread_lists = watch->unread_lists};
    kube_send(watch->client, &request, &watch->call, on_page, watch);
}

static void on_retry(void *userdata) {
    KubeWatch *watch = userdata;
    if (watch->version) {
        open_stream(watch);
        return;
    }
    emit(watch, KUBE_WATCH_LIST_STARTED, NULL);
    request_page(watch, NULL);
}

KubeWatch *kube_watch_new(KubeClient *client, const KubeScope *scope, KubeWatchHandler handler, void *userdata) {
    KubeWatch *watch = NEW(KubeWatch);
    *watch = (KubeWatch){
        .client = client,
        .kind = scope->kind,
        .namespace = xstrdup(scope->namespace),
        .selectors = scope_selectors(scope),
        .unread_lists = scope->struct_only ? scope->kind->unread_lists : NULL,
        .handler = handler,
        .userdata = userdata,
    };
    timer_init(&watch->retry, kube_client_loop(client), on_retry, watch);
    kube_watch_restart(watch);
    return watch;
}

void kube_watch_restart(KubeWatch *watch) {
    kube_cancel(&watch->call);
    string_set(&watch->version, NULL);
    watch->failures = 0;
    timer_start(&watch->retry, 0);
}

uint64_t kube_watch_position(const KubeWatch *watch) {
    return kube_version_number(watch->version);
}

void kube_watch_free(KubeWatch *watch) {
    if (!watch)
        return;
    kube_cancel(&watch->call);
    timer_clear(&watch->retry);
    string_map_clear(&watch->selectors);
    watch_stream_clear(&watch->stream);
    free(watch->namespace);
    free(watch->version);
    free(watch);
}

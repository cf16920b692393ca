#include "lib/kube/watch.h"

#include <inttypes.h>
#include <malloc.h>

#include "lib/base/random.h"
#include "lib/base/text.h"

#define PAGE_SIZE "100"
#define FIRST_BACKOFF MILLISECONDS(250)
#define LONGEST_BACKOFF SECONDS(15)
/* A watch that ends sooner than this has not worked, whatever its status. */
#define SHORTEST_GOOD_WATCH SECONDS(1)
/* The server waits 3 s for its cache to reach a version. */
#define LONGEST_PLAIN_REFUSAL SECONDS(2)
/* In request timeouts. */
#define TIME_FOR_A_PAGE 4
#define TIME_FOR_A_LIST 20
#define TIME_FOR_A_WATCH 20

struct KubeWatch {
    KubeClient *client;
    KubeScope scope; /* owns its strings */
    KubeWatchHandler handler;
    void *userdata;

    char *version; /* NULL: a list is due */
    char *floor;   /* the oldest version that a list from the server's cache may have; NULL: it comes from etcd */
    KubeCall *call;
    Timer retry;
    Timer overdue;
    unsigned failures;

    Usec listing_since;
    Usec opened_at; /* 0 until the stream's headers have come */
    Usec due_to_end;
    char *problem; /* with an item, for which the answer is not read on */
    int problem_status;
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

static void start_stream(KubeClient *client, const KubeScope *scope, const StringMap *query, const KubeStream *stream,
                         KubeCall **handle) {
    const KubeRequest request = {KUBE_GET, scope->kind, scope->namespace, .query = query,
                                 .struct_only = scope->struct_only};
    kube_stream(client, &request, stream, handle);
}

void kube_request_page(KubeClient *client, const KubeScope *scope, const char *continue_token, KubeStream stream,
                       KubeCall **handle) {
    AUTO(string_map_clear) StringMap query = scope_selectors(scope);
    string_map_set(&query, "limit", PAGE_SIZE);
    string_map_set(&query, "continue", continue_token);
    stream.type = KUBE_BODY_LIST;
    stream.time_limit = TIME_FOR_A_PAGE * kube_client_options(client)->timeout;
    start_stream(client, scope, &query, &stream, handle);
}

uint64_t kube_version_number(const char *resource_version) {
    int64_t number;
    return text_parse_int(resource_version, 10, &number) && number > 0 ? (uint64_t)number : 0;
}

static Usec timeouts(const KubeWatch *watch, unsigned count) {
    return count * kube_client_options(watch->client)->timeout;
}

static void emit(KubeWatch *watch, KubeWatchEventType type, json_t *object) {
    watch->handler(&(KubeWatchEvent){type, object}, watch->userdata);
}

static void stop(KubeWatch *watch) {
    kube_cancel(&watch->call);
    timer_stop(&watch->overdue);
    if (watch->version && watch->scope.may_lag)
        string_set(&watch->floor, watch->version);
    string_set(&watch->version, NULL);
}

/* Whatever has happened meanwhile, a restore of etcd included, a list shows it. */
static void fail(KubeWatch *watch, const KubeReply *failure) {
    stop(watch);
    timer_start(&watch->retry, random_backoff(++watch->failures, FIRST_BACKOFF, LONGEST_BACKOFF));
    watch->handler(&(KubeWatchEvent){KUBE_WATCH_FAILED, .failure = failure}, watch->userdata);
}

static void fail_because(KubeWatch *watch, int status, const char *problem) {
    AUTO(free) char *message = xasprintf("%s: %s", watch->scope.kind->plural, problem);
    fail(watch, &(KubeReply){status, .problem = message});
}

static bool has_failed_at_item(KubeWatch *watch) {
    AUTO(free) char *problem = TAKE(watch->problem);
    if (problem)
        fail_because(watch, watch->problem_status, problem);
    return problem;
}

static bool on_event(json_t *event, void *userdata) {
    KubeWatch *watch = userdata;
    const char *type = json_text_at(event, "type");
    json_t *object = json_at(event, "object");
    const char *version = json_text_at(object, "metadata.resourceVersion");
    if (!event) {
        watch->opened_at = clock_monotonic();
        emit(watch, KUBE_WATCH_OPENED, NULL);
    } else if (streq(type, "ERROR")) {
        json_int_t code = json_integer_value(json_at(object, "code"));
        watch->problem_status = code >= 400 && code < 600 ? (int)code : 500;
        string_take(&watch->problem, kube_status_describe(watch->problem_status, object));
    } else if (!type || !version) {
        kube_watch_refuse(watch, "a watch event lacks its type or its resourceVersion");
    } else {
        timer_stop(&watch->overdue);
        string_set(&watch->version, version);
        if (!streq(type, "BOOKMARK"))
            emit(watch, streq(type, "DELETED") ? KUBE_WATCH_DELETED : KUBE_WATCH_CHANGED, object);
    }
    return !watch->problem;
}

static void check_history(KubeWatch *watch);

static void on_stream_end(const KubeReply *reply, void *userdata) {
    KubeWatch *watch = userdata;
    bool lasted = watch->opened_at && clock_monotonic() - watch->opened_at >= SHORTEST_GOOD_WATCH;
    if (lasted)
        watch->failures = 0;
    /* A server that shuts down ends everybody's watches. */
    if (watch->opened_at && clock_monotonic() < watch->due_to_end)
        kube_client_hold_back(watch->client);

    if (has_failed_at_item(watch))
        return;
    if (lasted && reply->status < 300 && !reply->silence)
        check_history(watch);
    else if (reply->problem)
        fail(watch, reply);
    else
        fail_because(watch, reply->status, "the API server ended a watch at once");
}

static void open_stream(KubeWatch *watch) {
    watch->opened_at = 0;
    uint64_t seconds = random_jitter(timeouts(watch, TIME_FOR_A_WATCH)) / SECONDS(1) + 1;
    watch->due_to_end = clock_monotonic() + SECONDS(seconds - 1); /* the server's clock may be quicker */
    AUTO(free) char *seconds_text = xasprintf("%" PRIu64, seconds);
    AUTO(string_map_clear) StringMap query = scope_selectors(&watch->scope);
    string_map_set(&query, "watch", "true");
    string_map_set(&query, "allowWatchBookmarks", "true");
    string_map_set(&query, "resourceVersion", watch->version);
    string_map_set(&query, "timeoutSeconds", seconds_text);
    const KubeStream stream = {KUBE_BODY_EVENTS, SECONDS(seconds) + timeouts(watch, 1), on_event, on_stream_end, watch};
    start_stream(watch->client, &watch->scope, &query, &stream, &watch->call);
}

static void on_present_version(const KubeReply *reply, void *userdata) {
    KubeWatch *watch = userdata;
    if (reply->problem) {
        fail(watch, reply);
    } else if (kube_version_number(json_text_at(reply->body, "metadata.resourceVersion")) <
               kube_watch_position(watch)) {
        fail_because(watch, 410, "the API server has gone back to an earlier version, as after a restore of etcd");
        string_set(&watch->floor, NULL);
    } else {
        open_stream(watch);
    }
}

/* A watch from a version that the server has not reached gets 200, and then silence. */
static void check_history(KubeWatch *watch) {
    KubeKind names = *watch->scope.kind;
    names.metadata_only = true;
    names.schema = &bare_object_schema;
    AUTO(string_map_clear) StringMap query = scope_selectors(&(KubeScope){.name = watch->scope.name});
    string_map_set(&query, "limit", "1");
    const KubeRequest request = {KUBE_GET, &names, watch->scope.namespace, .query = &query, .struct_only = true};
    kube_send(watch->client, &request, &watch->call, on_present_version, watch);
}

static bool on_listed(json_t *object, void *userdata) {
    KubeWatch *watch = userdata;
    emit(watch, KUBE_WATCH_LISTED, object);
    return !watch->problem;
}

static void on_page(const KubeReply *reply, void *userdata) {
    KubeWatch *watch = userdata;
    const char *version = json_text_at(reply->body, "metadata.resourceVersion");
    const char *continue_token = json_text_at(reply->body, "metadata.continue");
    Usec spent = clock_monotonic() - watch->listing_since;
    if (has_failed_at_item(watch))
        return;
    if (reply->status == 404) {
        fail_because(watch, reply->status, reply->problem);
    } else if (reply->problem) {
        /* The server's cache is behind us, or the list is too long for one answer. */
        if (reply->status == 504 || (spent > LONGEST_PLAIN_REFUSAL && !reply->silence && reply->status == 0))
            string_set(&watch->floor, NULL);
        fail(watch, reply);
    } else if (!version) {
        fail_because(watch, reply->status, "the API server's answer is not a list");
    } else if (text_is_empty(continue_token)) {
        string_set(&watch->version, version);
        emit(watch, KUBE_WATCH_LIST_ENDED, NULL);
        malloc_trim(0); /* give back what the reading took */
        open_stream(watch);
    } else if (spent > timeouts(watch, TIME_FOR_A_LIST)) {
        fail_because(watch, reply->status, "the list has no end within the limit of 20 request timeouts");
    } else {
        kube_request_page(watch->client, &watch->scope, continue_token,
                          (KubeStream){.on_item = on_listed, on_page, watch}, &watch->call);
    }
}

static void start_list(void *userdata) {
    KubeWatch *watch = userdata;
    const KubeStream stream = {KUBE_BODY_LIST, timeouts(watch, TIME_FOR_A_PAGE), on_listed, on_page, watch};
    watch->listing_since = clock_monotonic();
    string_set(&watch->problem, NULL);
    emit(watch, KUBE_WATCH_LIST_STARTED, NULL);
    if (!watch->floor) {
        kube_request_page(watch->client, &watch->scope, NULL, stream, &watch->call);
        return;
    }
    /* With a limit it would come from etcd after all. */
    AUTO(string_map_clear) StringMap query = scope_selectors(&watch->scope);
    string_map_set(&query, "resourceVersion", watch->floor);
    start_stream(watch->client, &watch->scope, &query, &stream, &watch->call);
}

static void on_overdue(void *userdata) {
    fail_because(userdata, 504, "the watch has not shown a change that has happened");
}

KubeWatch *kube_watch_new(KubeClient *client, const KubeScope *scope, KubeWatchHandler handler, void *userdata) {
    KubeWatch *watch = NEW(KubeWatch);
    *watch = (KubeWatch){client, *scope, handler, userdata};
    watch->scope.namespace = xstrdup(scope->namespace);
    watch->scope.name = xstrdup(scope->name);
    watch->scope.label_selector = xstrdup(scope->label_selector);
    watch->scope.field_selector = xstrdup(scope->field_selector);
    timer_init(&watch->retry, kube_client_loop(client), start_list, watch);
    timer_init(&watch->overdue, kube_client_loop(client), on_overdue, watch);
    kube_watch_restart(watch);
    return watch;
}

void kube_watch_restart(KubeWatch *watch) {
    stop(watch);
    string_set(&watch->floor, watch->scope.may_lag ? "0" : NULL);
    watch->failures = 0;
    timer_start(&watch->retry, 0);
}

void kube_watch_refuse(KubeWatch *watch, const char *problem) {
    string_set(&watch->problem, problem);
    watch->problem_status = 500;
}

void kube_watch_expect_change(KubeWatch *watch) {
    timer_start_within(&watch->overdue, timeouts(watch, 1));
}

uint64_t kube_watch_position(const KubeWatch *watch) {
    return kube_version_number(watch->version);
}

void kube_watch_free(KubeWatch *watch) {
    if (!watch)
        return;
    stop(watch);
    timer_clear(&watch->retry);
    timer_clear(&watch->overdue);
    free((char *)watch->scope.namespace);
    free((char *)watch->scope.name);
    free((char *)watch->scope.label_selector);
    free((char *)watch->scope.field_selector);
    free(watch->floor);
    free(watch->problem);
    free(watch);
}

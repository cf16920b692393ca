#include "lib/kube/cache.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/packed.h"

/* It repeats a whole object, and nothing of ours reads it. */
#define LAST_APPLIED_ANNOTATION "kubectl.kubernetes.io/last-applied-configuration"

#define BYTES_FOR_AN_ENTRY 512 /* its key, and its places in maps and indexes */

typedef struct Subscriber {
    KubeCacheChanged changed;
    void *userdata;
} Subscriber;

struct KubeCache {
    const KubeKind *kind;
    char *namespace;
    char *name;
    char *label_selector;
    char *field_selector;
    KubeWatch *watch;
    KubeCacheState state;
    Map objects;     /* key -> the kind's struct */
    Map unconfirmed; /* during a list, the keys that it has not shown yet */
    Indexes indexes;
    KubeBudget *budget;
    LIST_OF(Subscriber) subscribers;
};

static void notify(const KubeCache *cache, const void *before, const void *after) {
    /* By position, because a subscriber may add another. */
    for (size_t i = 0; i < cache->subscribers.count; i++)
        cache->subscribers.items[i].changed(before, after, cache->subscribers.items[i].userdata);
}

static size_t cost_of(const KubeCache *cache, const void *object) {
    const Schema *schema = cache->kind->schema;
    return object && cache->budget ? BYTES_FOR_AN_ENTRY + schema->size + schema_owned_bytes(schema, object) : 0;
}

static void discard(KubeCache *cache, void *object) {
    if (cache->budget)
        cache->budget->used_bytes -= cost_of(cache, object);
    packed_free(cache->kind->schema, object);
}

/* No subscriber is told. */
static void discard_all(KubeCache *cache) {
    indexes_clear(&cache->indexes);
    MAP_FOR_EACH(entry, &cache->objects)
        discard(cache, entry->value);
    map_clear(&cache->objects);
    map_clear(&cache->unconfirmed);
}

/* Takes `after`, which is NULL for a deletion. */
static void replace(KubeCache *cache, const char *key, void *after) {
    void *before = after ? map_put(&cache->objects, key, after) : map_remove(&cache->objects, key);
    if (cache->budget)
        cache->budget->used_bytes += cost_of(cache, after);
    indexes_replace(&cache->indexes, before, after);
    if (before || after)
        notify(cache, before, after);
    discard(cache, before);
}

/* NULL if it is not wanted. One that cannot be read whole is kept all the same, or it would seem to be deleted. */
static void *decode(const KubeCache *cache, const char *key, const json_t *json, const ObjectMeta *held) {
    Error error;
    const KubeKind *kind = cache->kind;
    ObjectMeta *object = xcalloc(1, kind->schema->size);
    if (schema_decode(kind->schema, json, object, &error) < 0)
        log_warning("%s %s: %s", kind->name, key, error.message);
    const char *cut = json_text_at(json, KUBE_CUT_FIELD_KEY);
    object->is_cut = cut;
    if (cut && !(held && held->is_cut))
        log_warning("%s %s: \"%s\" is past the limits, so only its start is read, and the object is not written to",
                    kind->name, key, cut);
    string_map_set(&object->annotations, LAST_APPLIED_ANNOTATION, NULL);
    if (kind->compact)
        kind->compact(object);
    void *packed = !kind->is_wanted || kind->is_wanted(object) ? packed_copy(kind->schema, object) : NULL;
    schema_free(kind->schema, object);
    return packed;
}

static void take_in(KubeCache *cache, const json_t *json, bool deleted) {
    const char *name = json_text_at(json, "metadata.name");
    if (!name)
        return;
    AUTO(free) char *key = kube_key(json_text_at(json, "metadata.namespace"), name);
    const char *version = json_text_at(json, "metadata.resourceVersion");
    const ObjectMeta *held = map_get(&cache->objects, key);

    /* What we hold can be newer, if it came as a reply. But a list overrules all that came before it, because a
     * restored cluster's versions go back. */
    bool overruled = map_remove(&cache->unconfirmed, key);
    if (held && !overruled && kube_version_number(held->resource_version) > kube_version_number(version))
        return;
    if (held && !deleted && streq(held->resource_version, version))
        return;
    replace(cache, key, deleted ? NULL : decode(cache, key, json, held));
}

static void apply_budget(KubeCache *cache) {
    if (!cache->budget || cache->budget->used_bytes <= (size_t)KUBE_BUDGET_MIB * 1024 * 1024)
        return;
    discard_all(cache);
    cache->state.synced = false;
    kube_watch_refuse(cache->watch, "what is kept of this cluster is larger than the limit of 128 MiB");
    cache->state.live_since = 0;
}

static void set_state(KubeCache *cache, bool live, int status, const char *problem) {
    KubeCacheState *state = &cache->state;
    if (live == (state->live_since != 0) && streq(state->problem, problem))
        return;
    state->live_since = live ? clock_monotonic() : 0;
    state->problem_status = status;
    string_set(&state->problem, problem);
    notify(cache, NULL, NULL);
}

static void start_list(KubeCache *cache) {
    MAP_FOR_EACH(entry, &cache->objects)
        map_put(&cache->unconfirmed, entry->key, cache);
}

static void end_list(KubeCache *cache) {
    AUTO(map_clear) Map gone = TAKE(cache->unconfirmed);
    /* All at once, since taking many out of one bucket of an index would be quadratic. */
    MAP_FOR_EACH(entry, &gone)
        entry->value = map_remove(&cache->objects, entry->key);
    if (gone.count > 0)
        indexes_clear(&cache->indexes);
    MAP_FOR_EACH(entry, &gone) {
        notify(cache, entry->value, NULL);
        discard(cache, entry->value);
    }
    cache->state.synced = true;
    notify(cache, NULL, NULL);
}

static void on_watch_event(const KubeWatchEvent *event, void *userdata) {
    KubeCache *cache = userdata;
    switch (event->type) {
    case KUBE_WATCH_LIST_STARTED:
        start_list(cache);
        break;
    case KUBE_WATCH_LIST_ENDED:
        end_list(cache);
        break;
    case KUBE_WATCH_LISTED:
    case KUBE_WATCH_CHANGED:
    case KUBE_WATCH_DELETED:
        take_in(cache, event->object, event->type == KUBE_WATCH_DELETED);
        apply_budget(cache);
        break;
    case KUBE_WATCH_OPENED:
        set_state(cache, true, 0, NULL);
        break;
    case KUBE_WATCH_FAILED:
        if (cache->state.live_since)
            cache->state.blind_since = clock_monotonic() - event->failure->silence;
        set_state(cache, false, event->failure->status, event->failure->problem);
        break;
    }
}

KubeCache *kube_cache_new(KubeClient *client, const KubeScope *scope) {
    KubeCache *cache = NEW(KubeCache);
    *cache = (KubeCache){
        .kind = scope->kind,
        .namespace = scope->kind->namespaced ? xstrdup(scope->namespace) : NULL,
        .name = xstrdup(scope->name),
        .label_selector = xstrdup(scope->label_selector),
        .field_selector = xstrdup(scope->field_selector),
    };
    KubeScope watched = *scope;
    watched.struct_only = true;
    cache->watch = kube_watch_new(client, &watched, on_watch_event, cache);
    return cache;
}

void kube_cache_free(KubeCache *cache) {
    if (!cache)
        return;
    kube_watch_free(cache->watch);
    discard_all(cache);
    free(cache->subscribers.items);
    free(cache->state.problem);
    free(cache->namespace);
    free(cache->name);
    free(cache->label_selector);
    free(cache->field_selector);
    free(cache);
}

void kube_cache_set_budget(KubeCache *cache, KubeBudget *budget) {
    cache->budget = budget;
}

void kube_cache_subscribe(KubeCache *cache, KubeCacheChanged changed, void *userdata) {
    *LIST_APPEND(&cache->subscribers) = (Subscriber){changed, userdata};
}

const KubeCacheState *kube_cache_state(const KubeCache *cache) {
    return &cache->state;
}

const KubeKind *kube_cache_kind(const KubeCache *cache) {
    return cache->kind;
}

void kube_cache_restart(KubeCache *cache) {
    kube_watch_restart(cache->watch);
    set_state(cache, false, cache->state.problem_status, cache->state.problem);
}

bool kube_cache_has_caught_up(const KubeCache *cache, const ObjectMeta *object) {
    return kube_watch_position(cache->watch) >= kube_version_number(object->resource_version);
}

const void *kube_cache_get(const KubeCache *cache, const char *namespace, const char *name) {
    AUTO(free) char *key = name ? kube_key(cache->kind->namespaced ? namespace : NULL, name) : NULL;
    return key ? map_get(&cache->objects, key) : NULL;
}

const Map *kube_cache_objects(const KubeCache *cache) {
    return &cache->objects;
}

const KubeObjects *kube_cache_find(KubeCache *cache, KubeIndex index, const char *value) {
    return indexes_find(&cache->indexes, &cache->objects, index, value);
}

const KubeObjects *kube_cache_find_labelled(KubeCache *cache, const char *namespace, const StringPair *label) {
    AUTO(free) char *value = label_index_value(namespace, label);
    return kube_cache_find(cache, NULL, value);
}

char *kube_index_by_namespace(const void *object) {
    return xstrdup(((const ObjectMeta *)object)->namespace);
}

/* Only a selector of the form KEY=VALUE is worked out here. Under any other, a new object waits for the watch. */
static bool meets_selector(const char *selector, const json_t *fields) {
    if (!selector)
        return true;
    AUTO(string_list_clear) StringList pair = string_list_split(selector, "=");
    return pair.count == 2 && streq(json_string_value(json_object_get(fields, pair.items[0])), pair.items[1]);
}

static bool is_in_scope(const KubeCache *cache, const json_t *object) {
    const char *namespace = json_text_at(object, "metadata.namespace"), *name = json_text_at(object, "metadata.name");
    if (kube_cache_get(cache, namespace, name))
        return true;
    return (!cache->namespace || streq(cache->namespace, namespace)) && (!cache->name || streq(cache->name, name)) &&
           meets_selector(cache->field_selector, object) &&
           meets_selector(cache->label_selector, json_at(object, "metadata.labels"));
}

void kube_cache_offer(KubeCache *cache, const json_t *object) {
    /* If the watch is past it, the cache has it or something newer, which may be its deletion. A list under way could
     * be past it too. */
    uint64_t position = kube_watch_position(cache->watch);
    uint64_t version = kube_version_number(json_text_at(object, "metadata.resourceVersion"));
    if (position == 0 || version <= position || !is_in_scope(cache, object))
        return;
    take_in(cache, object, false);
    kube_watch_expect_change(cache->watch);
}

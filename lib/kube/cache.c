#include "lib/kube/cache.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/kube/shared_strings.h"

/* It repeats a whole object, and nothing of ours reads it. */
#define LAST_APPLIED_ANNOTATION "kubectl.kubernetes.io/last-applied-configuration"

typedef struct Index {
    KubeIndex function; /* NULL: by each label */
    Map buckets;        /* value -> KubeObjects */
} Index;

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
    LIST_OF(Index) indexes;
    LIST_OF(Subscriber) subscribers;
};

static char *label_index_value(const char *namespace, const StringPair *label) {
    return xasprintf("%s/%s=%s", namespace ?: "", label->key, label->value);
}

static StringList index_values(const Index *index, const ObjectMeta *object) {
    StringList values = {0};
    char *value = index->function ? index->function(object) : NULL;
    if (value)
        string_list_take(&values, value);
    if (!index->function)
        FOR_EACH(label, &object->labels)
            string_list_take(&values, label_index_value(object->namespace, label));
    return values;
}

static void index_add(Index *index, const void *object) {
    AUTO(string_list_clear) StringList values = index_values(index, object);
    FOR_EACH(value, &values) {
        KubeObjects *bucket = map_get(&index->buckets, *value);
        if (!bucket)
            map_put(&index->buckets, *value, bucket = NEW(KubeObjects));
        *LIST_APPEND(bucket) = object;
    }
}

static void bucket_remove(KubeObjects *bucket, const void *object) {
    FOR_EACH(member, bucket) {
        if (*member == object) {
            *member = bucket->items[--bucket->count];
            return;
        }
    }
}

static void index_remove(Index *index, const void *object) {
    AUTO(string_list_clear) StringList values = index_values(index, object);
    FOR_EACH(value, &values) {
        KubeObjects *bucket = map_get(&index->buckets, *value);
        if (!bucket)
            continue;
        bucket_remove(bucket, object);
        if (bucket->count == 0) {
            free(bucket->items);
            free(map_remove(&index->buckets, *value));
        }
    }
}

static void notify(const KubeCache *cache, const void *before, const void *after) {
    /* By position, because a subscriber may add another. */
    for (size_t i = 0; i < cache->subscribers.count; i++)
        cache->subscribers.items[i].changed(before, after, cache->subscribers.items[i].userdata);
}

/* Takes `after`, which is NULL for a deletion. */
static void replace(KubeCache *cache, const char *key, void *after) {
    void *before = after ? map_put(&cache->objects, key, after) : map_remove(&cache->objects, key);
    FOR_EACH(index, &cache->indexes) {
        if (before)
            index_remove(index, before);
        if (after)
            index_add(index, after);
    }
    if (before || after)
        notify(cache, before, after);
    shared_strings_free_object(cache->kind->schema, before);
}

static void *decode(const KubeCache *cache, const char *key, const json_t *json) {
    Error error;
    ObjectMeta *object = xcalloc(1, cache->kind->schema->size);
    /* It is kept without the bad field: leaving it out would look like a deletion. */
    if (schema_decode(cache->kind->schema, json, object, &error) < 0)
        log_warning("%s %s: %s", cache->kind->name, key, error.message);
    string_map_set(&object->annotations, LAST_APPLIED_ANNOTATION, NULL);
    if (cache->kind->compact)
        cache->kind->compact(object);
    shared_strings_adopt(cache->kind->schema, object);
    return object;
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
    replace(cache, key, deleted ? NULL : decode(cache, key, json));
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
    MAP_FOR_EACH(entry, &gone)
        replace(cache, entry->key, NULL);
    cache->state.synced = true;
    cache->state.live_since = 0;
    set_state(cache, true, 0, NULL);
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
        break;
    case KUBE_WATCH_OPENED:
        set_state(cache, true, 0, NULL);
        break;
    case KUBE_WATCH_FAILED:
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
    FOR_EACH(index, &cache->indexes) {
        MAP_FOR_EACH(entry, &index->buckets) {
            free(((KubeObjects *)entry->value)->items);
            free(entry->value);
        }
        map_clear(&index->buckets);
    }
    MAP_FOR_EACH(entry, &cache->objects)
        shared_strings_free_object(cache->kind->schema, entry->value);
    map_clear(&cache->objects);
    map_clear(&cache->unconfirmed);
    free(cache->indexes.items);
    free(cache->subscribers.items);
    free(cache->state.problem);
    free(cache->namespace);
    free(cache->name);
    free(cache->label_selector);
    free(cache->field_selector);
    free(cache);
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

static Index *find_index(KubeCache *cache, KubeIndex function) {
    FOR_EACH(index, &cache->indexes)
        if (index->function == function)
            return index;
    Index *index = LIST_APPEND(&cache->indexes);
    index->function = function;
    MAP_FOR_EACH(entry, &cache->objects)
        index_add(index, entry->value);
    return index;
}

const KubeObjects *kube_cache_find(KubeCache *cache, KubeIndex index, const char *value) {
    static const KubeObjects none;
    const KubeObjects *bucket = value ? map_get(&find_index(cache, index)->buckets, value) : NULL;
    return bucket ?: &none;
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
    if (position > 0 && version > position && is_in_scope(cache, object))
        take_in(cache, object, false);
}

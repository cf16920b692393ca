/* A live copy of a set of objects, as the structs of their kind, with indexes. What it returns is borrowed, and holds
 * until control returns to the event loop. */
#pragma once

#include "lib/kube/cache_index.h"
#include "lib/kube/watch.h"

typedef struct KubeCache KubeCache;

/* `before` is NULL for a new object and `after` for a deleted one. Both are NULL when kube_cache_state() has changed.
 * A subscriber should only note what to look at later; it must not free or restart the cache. */
typedef void (*KubeCacheChanged)(const void *before, const void *after, void *userdata);

typedef struct KubeCacheState {
    bool synced;        /* a whole list has come, so what the cache lacks did not exist then */
    Usec live_since;    /* monotonic; when the present unbroken watch began, or 0 if there is none */
    Usec blind_since;   /* when the watch that failed last may have stopped working */
    char *problem;      /* why it is not live; NULL before the first failure */
    int problem_status; /* HTTP: 404 means that the server has no such kind */
} KubeCacheState;

/* What the caches of one cluster keep together. The cache that takes it past the limit forgets all that it has, is no
 * longer synced, and starts again after a backoff. */
#define KUBE_BUDGET_MIB 128
typedef struct KubeBudget {
    size_t used_bytes;
} KubeBudget;

KubeCache *kube_cache_new(KubeClient *client, const KubeScope *scope);
/* Right after the cache is made. The budget must outlive it. */
void kube_cache_set_budget(KubeCache *cache, KubeBudget *budget);
void kube_cache_free(KubeCache *cache);
void kube_cache_subscribe(KubeCache *cache, KubeCacheChanged changed, void *userdata);
const KubeCacheState *kube_cache_state(const KubeCache *cache);
const KubeKind *kube_cache_kind(const KubeCache *cache);
/* Lists again now, whatever the backoff. */
void kube_cache_restart(KubeCache *cache);

/* Whether the watch has shown every change up to that object's version, which a reply can be ahead of. */
bool kube_cache_has_caught_up(const KubeCache *cache, const ObjectMeta *object);

const void *kube_cache_get(const KubeCache *cache, const char *namespace, const char *name);

const Map *kube_cache_objects(const KubeCache *cache);
/* KUBE_CACHE_FOR_EACH(Host, host, cache) declares `const Host *host`. `break` does not leave it. */
#define KUBE_CACHE_FOR_EACH(type, object, cache) \
    MAP_FOR_EACH(object##_entry, kube_cache_objects(cache)) \
        for (const type *object = object##_entry->value; object; object = NULL)

const KubeObjects *kube_cache_find(KubeCache *cache, KubeIndex index, const char *value);
const KubeObjects *kube_cache_find_labelled(KubeCache *cache, const char *namespace, const StringPair *label);
char *kube_index_by_namespace(const void *object);

/* Take in the reply to a write or a live read, so that the next decision does not wait for the watch. An object that
 * is older than the cache's, or outside its scope, is skipped. A watch that does not follow is known to be broken. */
void kube_cache_offer(KubeCache *cache, const json_t *object);

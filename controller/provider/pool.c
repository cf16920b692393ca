#include "controller/provider/pool.h"

#include <sys/queue.h>

#include "lib/base/map.h"
#include "lib/base/text.h"

#define REFRESH_DELAY SECONDS(1)
#define REFRESH_DELAY_PER_MACHINE MILLISECONDS(100) /* each may write its status */

typedef struct Ranked {
    Rank rank;
    char *name;
} Ranked;

typedef struct WaitList WaitList;

typedef struct HostRequest {
    char *machine;
    char *reserved_host;
    WaitList *list;
    TAILQ_ENTRY(HostRequest) siblings;
} HostRequest;

struct WaitList {
    char *namespace;
    LIST_OF(Ranked) ranking; /* the best is last; each is checked again when its turn comes */
    Map unranked;            /* the names of free hosts that have changed since */
    char *shortfall;
    bool outdated;
    TAILQ_HEAD(, HostRequest) waiting;
};

struct Pool {
    PoolSource source;
    Map lists;        /* NAMESPACE/DEMAND -> WaitList */
    Map requests;     /* NAMESPACE/MACHINE -> HostRequest */
    Map reservations; /* NAMESPACE/HOST -> HostRequest */
};

static void mark_if_reserved(const Pool *pool, Candidate *candidate) {
    const ObjectMeta *host = candidate->host ? &candidate->host->meta : NULL;
    AUTO(free) char *key = host ? kube_key(host->namespace, host->name) : NULL;
    candidate->reserved = key && map_get(&pool->reservations, key);
}

static Candidate find_candidate(const Pool *pool, const char *namespace, const char *name) {
    Candidate candidate = pool->source.find(namespace, name, pool->source.userdata);
    mark_if_reserved(pool, &candidate);
    return candidate;
}

/* The caller frees the items. */
static CandidateList list_candidates(const Pool *pool, const char *namespace, const StringMap *labels) {
    CandidateList candidates = {0};
    pool->source.list(namespace, labels, &candidates, pool->source.userdata);
    FOR_EACH(candidate, &candidates)
        mark_if_reserved(pool, candidate);
    return candidates;
}

static int compare_worst_first(const void *a, const void *b) {
    const Ranked *first = a, *second = b;
    return rank_compare(&second->rank, &first->rank) ?: strcmp(second->name, first->name);
}

static Ranked ranked_new(const Candidate *candidate) {
    return (Ranked){rank_of(candidate), xstrdup(candidate->host->meta.name)};
}

static WaitList *wait_list_for_demand(Pool *pool, const char *namespace, const Demand *demand) {
    AUTO(free) char *wanted = demand_key(demand);
    AUTO(free) char *key = kube_key(namespace, wanted);
    WaitList *list = map_get(&pool->lists, key);
    if (list)
        return list;

    list = NEW(WaitList);
    list->namespace = xstrdup(namespace);
    TAILQ_INIT(&list->waiting);
    map_put(&pool->lists, key, list);
    CandidateList candidates = list_candidates(pool, namespace, &demand->spec->host_selector.labels);
    FOR_EACH(candidate, &candidates)
        if (resolve_fits(demand, candidate))
            *LIST_APPEND(&list->ranking) = ranked_new(candidate);
    free(candidates.items);
    LIST_SORT(&list->ranking, compare_worst_first);
    return list;
}

static void wait_list_free(WaitList *list) {
    FOR_EACH(ranked, &list->ranking)
        free(ranked->name);
    free(list->ranking.items);
    map_clear(&list->unranked);
    free(list->shortfall);
    free(list->namespace);
    free(list);
}

/* By bisection: hosts change while machines choose, and sorting again each time would be quadratic. */
static void wait_list_insert(WaitList *list, Ranked ranked) {
    size_t low = 0;
    for (size_t high = list->ranking.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_worst_first(&list->ranking.items[middle], &ranked) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    Ranked *last = LIST_APPEND(&list->ranking), *place = &list->ranking.items[low];
    memmove(place + 1, place, (size_t)(last - place) * sizeof *place);
    *place = ranked;
}

static void wait_list_rank_changed_hosts(const Pool *pool, WaitList *list, const Demand *demand) {
    AUTO(map_clear) Map changed = TAKE(list->unranked);
    MAP_FOR_EACH(entry, &changed) {
        Candidate candidate = find_candidate(pool, list->namespace, entry->key);
        if (resolve_fits(demand, &candidate))
            wait_list_insert(list, ranked_new(&candidate));
    }
}

static Candidate wait_list_take_best(const Pool *pool, WaitList *list, const Demand *demand) {
    wait_list_rank_changed_hosts(pool, list, demand);
    while (list->ranking.count > 0) {
        Ranked best = list->ranking.items[--list->ranking.count];
        Candidate candidate = find_candidate(pool, list->namespace, best.name);
        free(best.name);
        if (!resolve_fits(demand, &candidate))
            continue;
        /* A host whose rank has changed is in the ranking a second time. */
        Rank rank = rank_of(&candidate);
        if (rank_compare(&rank, &best.rank) == 0)
            return candidate;
    }
    return (Candidate){0};
}

static void wait_list_wake_first(const Pool *pool, const WaitList *list) {
    if (!TAILQ_EMPTY(&list->waiting))
        pool->source.wake(list->namespace, TAILQ_FIRST(&list->waiting)->machine, pool->source.userdata);
}

/* Moves the request to the end of another list, or of none. The next in its old list then has a look. */
static void request_move(const Pool *pool, HostRequest *request, WaitList *list) {
    WaitList *left = request->list;
    if (left == list)
        return;
    if (left) {
        TAILQ_REMOVE(&left->waiting, request, siblings);
        wait_list_wake_first(pool, left);
    }
    if (list)
        TAILQ_INSERT_TAIL(&list->waiting, request, siblings);
    request->list = list;
}

static void request_drop_reservation(Pool *pool, HostRequest *request, const char *namespace) {
    AUTO(free) char *host = TAKE(request->reserved_host);
    if (!host)
        return;
    AUTO(free) char *key = kube_key(namespace, host);
    map_remove(&pool->reservations, key);
    pool_note_host(pool, namespace, host);
}

static void request_free(HostRequest *request) {
    free(request->reserved_host);
    free(request->machine);
    free(request);
}

static HostRequest *request_for_machine(Pool *pool, const char *namespace, const char *machine) {
    AUTO(free) char *key = kube_key(namespace, machine);
    HostRequest *request = map_get(&pool->requests, key);
    if (!request) {
        request = NEW(HostRequest);
        request->machine = xstrdup(machine);
        map_put(&pool->requests, key, request);
    }
    return request;
}

Choice pool_choose(Pool *pool, const char *namespace, const char *machine, const Demand *demand) {
    HostRequest *request = request_for_machine(pool, namespace, machine);
    if (request->reserved_host) {
        Candidate reserved = pool->source.find(namespace, request->reserved_host, pool->source.userdata);
        if (resolve_fits(demand, &reserved))
            return (Choice){reserved};
        request_drop_reservation(pool, request, namespace);
    }

    WaitList *list = wait_list_for_demand(pool, namespace, demand);
    Candidate best = wait_list_take_best(pool, list, demand);
    request_move(pool, request, best.host ? NULL : list);
    if (best.host) {
        AUTO(free) char *key = kube_key(namespace, best.host->meta.name);
        map_put(&pool->reservations, key, request);
        request->reserved_host = xstrdup(best.host->meta.name);
        return (Choice){best};
    }
    if (!list->shortfall) {
        CandidateList candidates = list_candidates(pool, namespace, NULL);
        list->shortfall = resolve_explain(demand, &candidates);
        list->outdated = false;
        free(candidates.items);
    }
    return (Choice){.shortfall = list->shortfall};
}

void pool_leave(Pool *pool, const char *namespace, const char *machine) {
    AUTO(free) char *key = kube_key(namespace, machine);
    HostRequest *request = map_remove(&pool->requests, key);
    if (!request)
        return;
    request_move(pool, request, NULL);
    request_drop_reservation(pool, request, namespace);
    request_free(request);
}

void pool_note_host(Pool *pool, const char *namespace, const char *name) {
    if (pool->lists.count == 0)
        return;
    const Host *host = pool->source.find(namespace, name, pool->source.userdata).host;
    MAP_FOR_EACH(entry, &pool->lists) {
        WaitList *list = entry->value;
        if (!streq(list->namespace, namespace))
            continue;
        list->outdated = true;
        if (host && !host->spec.assignment) {
            map_put(&list->unranked, name, list);
            wait_list_wake_first(pool, list);
        }
    }
}

void pool_refresh(Pool *pool) {
    AUTO(map_clear) Map lists = TAKE(pool->lists);
    MAP_FOR_EACH(entry, &lists) {
        WaitList *list = entry->value;
        if (TAILQ_EMPTY(&list->waiting)) {
            wait_list_free(list);
            continue;
        }
        map_put(&pool->lists, entry->key, list);
        if (!TAKE(list->outdated))
            continue;
        string_set(&list->shortfall, NULL);
        for (const HostRequest *request = TAILQ_FIRST(&list->waiting); request; request = TAILQ_NEXT(request, siblings))
            pool->source.wake(list->namespace, request->machine, pool->source.userdata);
    }
}

Usec pool_refresh_delay(const Pool *pool) {
    return pool->lists.count > 0 ? REFRESH_DELAY + pool->requests.count * REFRESH_DELAY_PER_MACHINE : 0;
}

Pool *pool_new(const PoolSource *source) {
    Pool *pool = NEW(Pool);
    pool->source = *source;
    return pool;
}

void pool_free(Pool *pool) {
    MAP_FOR_EACH(entry, &pool->lists)
        wait_list_free(entry->value);
    MAP_FOR_EACH(entry, &pool->requests)
        request_free(entry->value);
    map_clear(&pool->lists);
    map_clear(&pool->requests);
    map_clear(&pool->reservations);
    free(pool);
}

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
    char *picked_host;
    bool control_plane;
    Timestamp created;
    uint64_t arrival;
    WaitList *list;
    TAILQ_ENTRY(HostRequest) siblings;
} HostRequest;

struct WaitList {
    char *namespace;
    Demand demand;           /* a copy */
    LIST_OF(Ranked) ranking; /* the best is last; each is checked again when its turn comes */
    Map unranked;            /* the names of free hosts that have changed since */
    char *shortfall;
    bool outdated;
    TAILQ_HEAD(HostRequests, HostRequest) waiting; /* in the order in which they are served */
};

struct Pool {
    PoolSource source;
    uint64_t arrivals;
    Map lists;    /* NAMESPACE/DEMAND -> WaitList */
    Map requests; /* NAMESPACE/MACHINE -> HostRequest */
    Map picks;    /* NAMESPACE/HOST -> HostRequest */
};

static void mark_if_picked(const Pool *pool, Candidate *candidate) {
    const ObjectMeta *host = candidate->host ? &candidate->host->meta : NULL;
    AUTO(free) char *key = host ? kube_key(host->namespace, host->name) : NULL;
    candidate->picked = key && map_get(&pool->picks, key);
}

static Candidate find_candidate(const Pool *pool, const char *namespace, const char *name) {
    Candidate candidate = pool->source.find(namespace, name, pool->source.userdata);
    mark_if_picked(pool, &candidate);
    return candidate;
}

/* The caller frees the items. */
static CandidateList list_candidates(const Pool *pool, const char *namespace, const StringMap *labels) {
    CandidateList candidates = {0};
    pool->source.list(namespace, labels, &candidates, pool->source.userdata);
    FOR_EACH(candidate, &candidates)
        mark_if_picked(pool, candidate);
    return candidates;
}

static int compare_worst_first(const void *a, const void *b) {
    const Ranked *first = a, *second = b;
    return rank_compare(&second->rank, &first->rank) ?: strcmp(second->name, first->name);
}

static bool is_worth_picking(const Demand *demand, const Candidate *candidate) {
    return resolve_fits(demand, candidate) || resolve_is_awaited(demand, candidate);
}

static Ranked ranked_new(const Demand *demand, const Candidate *candidate) {
    return (Ranked){rank_of(demand, candidate), xstrdup(candidate->host->meta.name)};
}

static WaitList *wait_list_for_demand(Pool *pool, const char *namespace, const Demand *demand) {
    AUTO(free) char *wanted = demand_key(demand);
    AUTO(free) char *key = kube_key(namespace, wanted);
    WaitList *list = map_get(&pool->lists, key);
    if (list)
        return list;

    list = NEW(WaitList);
    list->namespace = xstrdup(namespace);
    list->demand = demand_copy(demand);
    TAILQ_INIT(&list->waiting);
    map_put(&pool->lists, key, list);
    CandidateList candidates = list_candidates(pool, namespace, &demand->spec->host_selector.labels);
    FOR_EACH(candidate, &candidates)
        if (is_worth_picking(demand, candidate))
            *LIST_APPEND(&list->ranking) = ranked_new(demand, candidate);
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
    demand_clear_copy(&list->demand);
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

static void wait_list_rank_changed_hosts(const Pool *pool, WaitList *list) {
    AUTO(map_clear) Map changed = TAKE(list->unranked);
    MAP_FOR_EACH(entry, &changed) {
        Candidate candidate = find_candidate(pool, list->namespace, entry->key);
        if (is_worth_picking(&list->demand, &candidate))
            wait_list_insert(list, ranked_new(&list->demand, &candidate));
    }
}

static Candidate wait_list_take_best(const Pool *pool, WaitList *list) {
    while (list->ranking.count > 0) {
        Ranked best = list->ranking.items[--list->ranking.count];
        Candidate candidate = find_candidate(pool, list->namespace, best.name);
        free(best.name);
        if (!is_worth_picking(&list->demand, &candidate))
            continue;
        /* A host whose rank has changed is in the ranking a second time. */
        Rank rank = rank_of(&list->demand, &candidate);
        if (rank_compare(&rank, &best.rank) == 0)
            return candidate;
    }
    return (Candidate){0};
}

static bool comes_before(const HostRequest *a, const HostRequest *b) {
    if (a->control_plane != b->control_plane)
        return a->control_plane;
    return a->created.seconds != b->created.seconds ? a->created.seconds < b->created.seconds : a->arrival < b->arrival;
}

static void wait_list_admit(WaitList *list, HostRequest *request) {
    HostRequest *ahead = TAILQ_LAST(&list->waiting, HostRequests);
    while (ahead && comes_before(request, ahead))
        ahead = TAILQ_PREV(ahead, HostRequests, siblings);
    if (ahead)
        TAILQ_INSERT_AFTER(&list->waiting, ahead, request, siblings);
    else
        TAILQ_INSERT_HEAD(&list->waiting, request, siblings);
}

static void wait_list_wake_first(const Pool *pool, const WaitList *list) {
    if (!TAILQ_EMPTY(&list->waiting))
        pool->source.wake(list->namespace, TAILQ_FIRST(&list->waiting)->machine, pool->source.userdata);
}

/* Moves the request to another list, or to none. The next in its old list then has a look. */
static void request_move(const Pool *pool, HostRequest *request, WaitList *list) {
    WaitList *left = request->list;
    if (left == list)
        return;
    if (left) {
        TAILQ_REMOVE(&left->waiting, request, siblings);
        wait_list_wake_first(pool, left);
    }
    if (list)
        wait_list_admit(list, request);
    request->list = list;
}

static void request_drop_pick(Pool *pool, HostRequest *request, const char *namespace) {
    AUTO(free) char *host = TAKE(request->picked_host);
    if (!host)
        return;
    AUTO(free) char *key = kube_key(namespace, host);
    map_remove(&pool->picks, key);
    pool_note_host(pool, namespace, host);
}

static void request_free(HostRequest *request) {
    free(request->picked_host);
    free(request->machine);
    free(request);
}

static HostRequest *request_for_machine(Pool *pool, const char *namespace, const char *machine) {
    AUTO(free) char *key = kube_key(namespace, machine);
    HostRequest *request = map_get(&pool->requests, key);
    if (!request) {
        request = NEW(HostRequest);
        request->machine = xstrdup(machine);
        request->arrival = pool->arrivals++;
        map_put(&pool->requests, key, request);
    }
    return request;
}

static void wait_list_serve_first(Pool *pool, WaitList *list, const Host *host) {
    HostRequest *first = TAILQ_FIRST(&list->waiting);
    TAILQ_REMOVE(&list->waiting, first, siblings);
    first->list = NULL;
    first->picked_host = xstrdup(host->meta.name);
    AUTO(free) char *key = kube_key(list->namespace, host->meta.name);
    map_put(&pool->picks, key, first);
}

static int compare_last_served_first(const void *a, const void *b) {
    const WaitList *first = *(WaitList *const *)a, *second = *(WaitList *const *)b;
    const HostRequest *one = TAILQ_FIRST(&first->waiting), *other = TAILQ_FIRST(&second->waiting);
    return comes_before(one, other) - comes_before(other, one);
}

/* Serves all that wait in the namespace, in their order, so that it does not matter which of them asks first. Returns
 * what the one that asks gets, and wakes the others that get a host. */
static Candidate hand_out(Pool *pool, const char *namespace, const HostRequest *asking, Timestamp now) {
    LIST_OF(WaitList *) hopeful = {0};
    MAP_FOR_EACH(entry, &pool->lists) {
        WaitList *list = entry->value;
        if (TAILQ_EMPTY(&list->waiting) || !streq(list->namespace, namespace))
            continue;
        list->demand.now = now;
        wait_list_rank_changed_hosts(pool, list);
        if (list->ranking.count > 0)
            *LIST_APPEND(&hopeful) = list;
    }
    LIST_SORT(&hopeful, compare_last_served_first);
    Candidate own = {0};
    while (hopeful.count > 0) {
        WaitList *list = hopeful.items[hopeful.count - 1];
        const HostRequest *first = TAILQ_FIRST(&list->waiting);
        Candidate best = wait_list_take_best(pool, list);
        if (best.host) {
            wait_list_serve_first(pool, list, best.host);
            if (first == asking)
                own = best;
            else
                pool->source.wake(namespace, first->machine, pool->source.userdata);
        }
        if (!best.host || TAILQ_EMPTY(&list->waiting))
            hopeful.count--;
        else
            LIST_SORT(&hopeful, compare_last_served_first);
    }
    free(hopeful.items);
    return own;
}

Choice pool_choose(Pool *pool, const ObjectMeta *machine, const Demand *demand) {
    const char *namespace = machine->namespace;
    HostRequest *request = request_for_machine(pool, namespace, machine->name);
    request->control_plane = demand->control_plane;
    request->created = machine->created;
    if (request->picked_host) {
        Candidate picked = pool->source.find(namespace, request->picked_host, pool->source.userdata);
        if (is_worth_picking(demand, &picked))
            return (Choice){picked};
        request_drop_pick(pool, request, namespace);
    }

    WaitList *list = wait_list_for_demand(pool, namespace, demand);
    request_move(pool, request, list);
    Candidate best = hand_out(pool, namespace, request, demand->now);
    if (best.host)
        return (Choice){best};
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
    request_drop_pick(pool, request, namespace);
    request_free(request);
}

void pool_note_host(Pool *pool, const char *namespace, const char *name) {
    AUTO(free) char *key = pool->picks.count > 0 ? kube_key(namespace, name) : NULL;
    const HostRequest *picker = key ? map_get(&pool->picks, key) : NULL;
    if (picker)
        pool->source.wake(namespace, picker->machine, pool->source.userdata);
    if (pool->lists.count == 0)
        return;
    const Host *host = pool->source.find(namespace, name, pool->source.userdata).host;
    MAP_FOR_EACH(entry, &pool->lists) {
        WaitList *list = entry->value;
        if (!streq(list->namespace, namespace))
            continue;
        list->outdated = true;
        if (host && (!host->spec.assignment || host->spec.reservation)) {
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
    map_clear(&pool->picks);
    free(pool);
}

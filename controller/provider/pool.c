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

typedef struct Line Line;

typedef struct Seeker {
    char *machine;
    char *reserved_host;
    Line *line;
    TAILQ_ENTRY(Seeker) link;
} Seeker;

struct Line {
    char *namespace;
    LIST_OF(Ranked) ranking; /* the best is last; each is checked again when its turn comes */
    Map unranked;            /* the names of free hosts that have changed since */
    char *shortfall;
    bool outdated;
    TAILQ_HEAD(, Seeker) waiting;
};

struct Pool {
    PoolSource source;
    Map lines;        /* NAMESPACE/DEMAND -> Line */
    Map seekers;      /* NAMESPACE/MACHINE -> Seeker */
    Map reservations; /* NAMESPACE/HOST -> Seeker */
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

static Line *line_for_demand(Pool *pool, const char *namespace, const Demand *demand) {
    AUTO(free) char *wish = demand_key(demand);
    AUTO(free) char *key = kube_key(namespace, wish);
    Line *line = map_get(&pool->lines, key);
    if (line)
        return line;

    line = NEW(Line);
    line->namespace = xstrdup(namespace);
    TAILQ_INIT(&line->waiting);
    map_put(&pool->lines, key, line);
    CandidateList candidates = list_candidates(pool, namespace, &demand->spec->host_selector.labels);
    FOR_EACH(candidate, &candidates)
        if (resolve_fits(demand, candidate))
            *LIST_APPEND(&line->ranking) = ranked_new(candidate);
    free(candidates.items);
    LIST_SORT(&line->ranking, compare_worst_first);
    return line;
}

static void line_free(Line *line) {
    FOR_EACH(ranked, &line->ranking)
        free(ranked->name);
    free(line->ranking.items);
    map_clear(&line->unranked);
    free(line->shortfall);
    free(line->namespace);
    free(line);
}

/* By bisection: hosts change while machines choose, and sorting again each time would be quadratic. */
static void line_insert(Line *line, Ranked ranked) {
    size_t low = 0;
    for (size_t high = line->ranking.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_worst_first(&line->ranking.items[middle], &ranked) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    Ranked *last = LIST_APPEND(&line->ranking), *place = &line->ranking.items[low];
    memmove(place + 1, place, (size_t)(last - place) * sizeof *place);
    *place = ranked;
}

static void line_rank_changed_hosts(const Pool *pool, Line *line, const Demand *demand) {
    AUTO(map_clear) Map changed = TAKE(line->unranked);
    MAP_FOR_EACH(entry, &changed) {
        Candidate candidate = find_candidate(pool, line->namespace, entry->key);
        if (resolve_fits(demand, &candidate))
            line_insert(line, ranked_new(&candidate));
    }
}

static Candidate line_take_best(const Pool *pool, Line *line, const Demand *demand) {
    line_rank_changed_hosts(pool, line, demand);
    while (line->ranking.count > 0) {
        Ranked best = line->ranking.items[--line->ranking.count];
        Candidate candidate = find_candidate(pool, line->namespace, best.name);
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

static void line_wake_first(const Pool *pool, const Line *line) {
    if (!TAILQ_EMPTY(&line->waiting))
        pool->source.wake(line->namespace, TAILQ_FIRST(&line->waiting)->machine, pool->source.userdata);
}

/* Moves the seeker to the end of another line, or of none. The next in its old line then has a look. */
static void seeker_move(const Pool *pool, Seeker *seeker, Line *line) {
    Line *left = seeker->line;
    if (left == line)
        return;
    if (left) {
        TAILQ_REMOVE(&left->waiting, seeker, link);
        line_wake_first(pool, left);
    }
    if (line)
        TAILQ_INSERT_TAIL(&line->waiting, seeker, link);
    seeker->line = line;
}

static void seeker_drop_reservation(Pool *pool, Seeker *seeker, const char *namespace) {
    AUTO(free) char *host = TAKE(seeker->reserved_host);
    if (!host)
        return;
    AUTO(free) char *key = kube_key(namespace, host);
    map_remove(&pool->reservations, key);
    pool_note_host(pool, namespace, host);
}

static void seeker_free(Seeker *seeker) {
    free(seeker->reserved_host);
    free(seeker->machine);
    free(seeker);
}

static Seeker *seeker_for_machine(Pool *pool, const char *namespace, const char *machine) {
    AUTO(free) char *key = kube_key(namespace, machine);
    Seeker *seeker = map_get(&pool->seekers, key);
    if (!seeker) {
        seeker = NEW(Seeker);
        seeker->machine = xstrdup(machine);
        map_put(&pool->seekers, key, seeker);
    }
    return seeker;
}

Choice pool_choose(Pool *pool, const char *namespace, const char *machine, const Demand *demand) {
    Seeker *seeker = seeker_for_machine(pool, namespace, machine);
    if (seeker->reserved_host) {
        Candidate reserved = pool->source.find(namespace, seeker->reserved_host, pool->source.userdata);
        if (resolve_fits(demand, &reserved))
            return (Choice){reserved};
        seeker_drop_reservation(pool, seeker, namespace);
    }

    Line *line = line_for_demand(pool, namespace, demand);
    Candidate best = line_take_best(pool, line, demand);
    seeker_move(pool, seeker, best.host ? NULL : line);
    if (best.host) {
        AUTO(free) char *key = kube_key(namespace, best.host->meta.name);
        map_put(&pool->reservations, key, seeker);
        seeker->reserved_host = xstrdup(best.host->meta.name);
        return (Choice){best};
    }
    if (!line->shortfall) {
        CandidateList candidates = list_candidates(pool, namespace, NULL);
        line->shortfall = resolve_explain(demand, &candidates);
        line->outdated = false;
        free(candidates.items);
    }
    return (Choice){.shortfall = line->shortfall};
}

void pool_leave(Pool *pool, const char *namespace, const char *machine) {
    AUTO(free) char *key = kube_key(namespace, machine);
    Seeker *seeker = map_remove(&pool->seekers, key);
    if (!seeker)
        return;
    seeker_move(pool, seeker, NULL);
    seeker_drop_reservation(pool, seeker, namespace);
    seeker_free(seeker);
}

void pool_note_host(Pool *pool, const char *namespace, const char *name) {
    if (pool->lines.count == 0)
        return;
    const Host *host = pool->source.find(namespace, name, pool->source.userdata).host;
    MAP_FOR_EACH(entry, &pool->lines) {
        Line *line = entry->value;
        if (!streq(line->namespace, namespace))
            continue;
        line->outdated = true;
        if (host && !host->spec.assignment) {
            map_put(&line->unranked, name, line);
            line_wake_first(pool, line);
        }
    }
}

void pool_refresh(Pool *pool) {
    AUTO(map_clear) Map lines = TAKE(pool->lines);
    MAP_FOR_EACH(entry, &lines) {
        Line *line = entry->value;
        if (TAILQ_EMPTY(&line->waiting)) {
            line_free(line);
            continue;
        }
        map_put(&pool->lines, entry->key, line);
        if (!TAKE(line->outdated))
            continue;
        string_set(&line->shortfall, NULL);
        for (const Seeker *seeker = TAILQ_FIRST(&line->waiting); seeker; seeker = TAILQ_NEXT(seeker, link))
            pool->source.wake(line->namespace, seeker->machine, pool->source.userdata);
    }
}

Usec pool_refresh_delay(const Pool *pool) {
    return pool->lines.count > 0 ? REFRESH_DELAY + pool->seekers.count * REFRESH_DELAY_PER_MACHINE : 0;
}

Pool *pool_new(const PoolSource *source) {
    Pool *pool = NEW(Pool);
    pool->source = *source;
    return pool;
}

void pool_free(Pool *pool) {
    MAP_FOR_EACH(entry, &pool->lines)
        line_free(entry->value);
    MAP_FOR_EACH(entry, &pool->seekers)
        seeker_free(entry->value);
    map_clear(&pool->lines);
    map_clear(&pool->seekers);
    map_clear(&pool->reservations);
    free(pool);
}

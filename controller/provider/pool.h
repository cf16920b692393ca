/* Hands hosts out to many machines at once, without going through every host for each. Machines that ask for the same
 * share one wait list, which has one ranking of the hosts that fit; a host that comes free wakes only the first of
 * them. Where lists want the same host, control planes come first, and then the oldest machine. A new list looks at the
 * hosts with its rarest label, or at the whole namespace if it asks for none.
 *
 * All of this is a memo that can be lost at any time. What keeps two machines off one host is the resourceVersion on
 * the claim: a pick only spares them the conflict. */
#pragma once

#include "controller/provider/resolve.h"

typedef struct PoolSource {
    Candidate (*find)(const char *namespace, const char *name, void *userdata); /* `host` is NULL if there is none */
    /* May leave out hosts that lack one of `labels`, which may be NULL. */
    void (*list)(const char *namespace, const StringMap *labels, CandidateList *out, void *userdata);
    void (*wake)(const char *namespace, const char *machine, void *userdata);
    void *userdata;
} PoolSource;

typedef struct Pool Pool;

Pool *pool_new(const PoolSource *source);
void pool_free(Pool *pool);
DEFINE_AUTO(Pool *, pool_free)

/* Borrowed until the next call. */
typedef struct Choice {
    Candidate candidate;
    const char *shortfall; /* if there is no host, why */
} Choice;

/* Picks the best host for the machine, or puts the machine on a wait list. Either lasts until it leaves. The host may
 * be one that is only awaited: see resolve_is_awaited(). */
Choice pool_choose(Pool *pool, const ObjectMeta *machine, const Demand *demand);
void pool_leave(Pool *pool, const char *namespace, const char *machine);

/* For every change to a host or its report. */
void pool_note_host(Pool *pool, const char *namespace, const char *name);

/* Wakes the machines whose shortfall may be out of date, and forgets empty wait lists. It is due `pool_refresh_delay()`
 * after any other call; that is 0 if there is no need, and grows with the number of machines that would be woken. */
void pool_refresh(Pool *pool);
Usec pool_refresh_delay(const Pool *pool);

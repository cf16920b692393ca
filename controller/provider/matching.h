/* Gives each of a few requests an offer of its own, wherever that can be done: a request that would take any disk gives
 * way to a later one that needs the SSD. Otherwise earlier requests get earlier offers. */
#pragma once

#include "lib/base/alloc.h"

typedef struct Matching {
    size_t request_count;
    size_t offer_count;
    bool (*suits)(size_t request, size_t offer, const void *context);
    const void *context;
} Matching;

/* Returns how many requests, from the first on, can be met together. `*ret_offers`, allocated, has the offer of each.
 */
size_t matching_solve(const Matching *matching, size_t **ret_offers);

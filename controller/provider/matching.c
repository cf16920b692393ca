#include "controller/provider/matching.h"

#include <string.h>

typedef struct Search {
    const Matching *matching;
    size_t *offer_of; /* by request */
    size_t *holder;   /* by offer: its request plus one, or 0 */
    bool *asked;      /* by offer: its holder has been asked to move */
} Search;

static bool give(Search *search, size_t request, size_t offer) {
    search->offer_of[request] = offer;
    search->holder[offer] = request + 1;
    return true;
}

/* Kuhn's augmenting paths. It recurses once for each request at most. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool place(Search *search, size_t request) {
    const Matching *matching = search->matching;
    for (size_t offer = 0; offer < matching->offer_count; offer++)
        if (!search->holder[offer] && matching->suits(request, offer, matching->context))
            return give(search, request, offer);
    for (size_t offer = 0; offer < matching->offer_count; offer++) {
        if (search->asked[offer] || !matching->suits(request, offer, matching->context))
            continue;
        search->asked[offer] = true;
        if (place(search, search->holder[offer] - 1))
            return give(search, request, offer);
    }
    return false;
}

size_t matching_solve(const Matching *matching, size_t **ret_offers) {
    AUTO(free) size_t *holder = xcalloc(matching->offer_count + 1, sizeof *holder);
    AUTO(free) bool *asked = xcalloc(matching->offer_count + 1, sizeof *asked);
    *ret_offers = xcalloc(matching->request_count + 1, sizeof **ret_offers);
    Search search = {matching, *ret_offers, holder, asked};
    size_t met = 0;
    for (; met < matching->request_count && place(&search, met); met++)
        memset(asked, 0, matching->offer_count * sizeof *asked);
    return met;
}

#include "core/mark/support/stripes.h"

_Static_assert(MAX_THREADS <= STRIPE_SETS, "every owner needs a set");

Shares even_shares(size_t owners) {
    Shares shares = {.owners = owners};
    for (size_t set = 0; set < STRIPE_SETS; set++) {
        shares.owner_of_set[set] = (uint8_t)(set % owners);
        shares.sets_held[set % owners]++;
    }
    return shares;
}

/* It gives its lowest set, because a small heap has no stripes in the high ones. */
void give_stripes(Shares *shares, size_t from, size_t to) {
    if ((shares->sets_held[from] - 1U) * shares->owners < STRIPE_SETS / 2) return;
    size_t set = 0;
    while (shares->owner_of_set[set] != from) set++;
    shares->owner_of_set[set] = (uint8_t)to;
    shares->sets_held[from]--;
    shares->sets_held[to]++;
}

#include "core/mark/support/stripes.h"

_Static_assert(MAX_THREADS <= LOTS, "every owner needs a lot");

Shares even_shares(size_t owners) {
    Shares shares = {.owners = owners};
    for (size_t lot = 0; lot < LOTS; lot++) {
        shares.owner_of_lot[lot] = (uint8_t)(lot % owners);
        shares.lots_held[lot % owners]++;
    }
    return shares;
}

/* The lowest lot goes, because a small heap has no stripes in the high ones. */
void pass_a_lot(Shares *shares, size_t from, size_t to) {
    if ((shares->lots_held[from] - 1U) * shares->owners < LOTS / 2) return;
    size_t lot = 0;
    while (shares->owner_of_lot[lot] != from) lot++;
    shares->owner_of_lot[lot] = (uint8_t)to;
    shares->lots_held[from]--;
    shares->lots_held[to]++;
}

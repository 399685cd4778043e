/* What a collector declares about itself, so that nothing else needs to know it by name. They are
 * for those who describe it: where its objects lie is up to its spaces. */
#ifndef GCSIM_COLLECTOR_TRAITS_H
#define GCSIM_COLLECTOR_TRAITS_H

#include <stdbool.h>

typedef struct Traits {
    bool moves;       /* an object's address can change */
    bool compacts;    /* a full collection leaves no holes, so a larger heap holds no less */
    bool generations; /* it has minor collections, and survivors become old */
    bool slices;      /* the program runs in the middle of a cycle */
    bool counts;      /* it counts references, and frees outside pauses too */
    unsigned
        barriers; /* a bit for each BarrierChoice that it tells apart; 0 if it offers no choice */

    /* The options that only some collectors heed, and this one does. NULL ends the list. */
    const char *options[12];
} Traits;

const Traits *collector_traits(int collector);

#endif

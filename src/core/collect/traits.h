/* What a collector declares about itself, so that nothing else needs to know it by name. */
#ifndef GCSIM_COLLECTOR_TRAITS_H
#define GCSIM_COLLECTOR_TRAITS_H

#include <stdbool.h>

typedef struct Traits {
    bool moves;        /* an object's address can change */
    bool two_spaces;   /* survivors are copied to a second space */
    bool generations;  /* it has minor collections, and survivors become old */
    bool slices;       /* the program runs in the middle of a cycle */
    bool counts;       /* it counts references, and frees outside pauses too */
    unsigned barriers; /* a bit for each Barrier that it tells apart; 0 if it offers no choice */

    /* The options that only some collectors heed, and this one does. NULL ends the list. */
    const char *options[4];
} Traits;

const Traits *collector_traits(int collector);

#endif

/* Invariants, which the builds with AddressSanitizer check and no other build pays for. */
#ifndef GCSIM_INVARIANT_H
#define GCSIM_INVARIANT_H

#include <assert.h>

#include "core/base/sanitizer.h"

#define CHECKING POISONING

/* The condition is compiled in every build, so that it cannot go stale. */
#define INVARIANT(condition)             \
    do {                                 \
        if (CHECKING) assert(condition); \
    } while (0)

#endif

/* The table of strategies. To add one, write its file and name it at the end. */
#include "core/mark/support/marker.h"

/* clang-format off */
#define STRATEGIES(each) \
    each(recursive)      \
    each(stack)          \
    each(queue)          \
    each(reversal)       \
    each(bounded)        \
    each(prefetch)       \
    each(adaptive)       \
    each(parallel)       \
    each(elevator)       \
    each(green_tea)
/* clang-format on */

#define DECLARE(name) extern const Strategy VARIANT(name##_strategy);
#define ENTRY(name) &VARIANT(name##_strategy),

STRATEGIES(DECLARE)

const Strategy *VARIANT(strategy_at)(int index) {
    static const Strategy *const table[] = {STRATEGIES(ENTRY)};
    return (size_t)index < COUNT_OF(table) ? table[index] : NULL;
}

#ifndef GCSIM_WATCHED
int strategy_named(const char *name) {
    int index = 0;
    while (strcmp(strategy_at(index)->choice.name, name) != 0) index++;
    return index;
}
#endif

/* The table of collectors. To add one, write its file and name it here. */
#include "core/collect/collectors.h"

/* clang-format off */
#define COLLECTORS(each) \
    each(mark_sweep)     \
    each(mark_compact)   \
    each(copying)        \
    each(generational)   \
    each(incremental)    \
    each(refcount)       \
    each(immix)          \
    each(sticky_immix)   \
    each(scavenger)
/* clang-format on */

#define DECLARE(name) extern const Collector name##_collector;
#define ENTRY(name) &name##_collector,

COLLECTORS(DECLARE)

const Collector *collector_at(int index) {
    static const Collector *const table[] = {COLLECTORS(ENTRY)};
    return (size_t)index < COUNT_OF(table) ? table[index] : NULL;
}

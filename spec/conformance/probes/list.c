/* Lists the collectors of this folder after the built-in ones, with one line for each. */
#include "core/collect/collectors.h"

/* clang-format off */
#define PROBES(each) \
    each(partial)    \
    each(sliced_generations)
/* clang-format on */

#define DECLARE(name) extern const Collector name##_collector;
#define ENTRY(name) &name##_collector,

PROBES(DECLARE)

const Collector *__real_collector_at(int index);
const Collector *__wrap_collector_at(int index);

const Collector *__wrap_collector_at(int index) {
    static const Collector *const probes[] = {PROBES(ENTRY)};
    int count = 0;
    while (__real_collector_at(count)) count++;
    if (index < count) return __real_collector_at(index);
    return (size_t)(index - count) < COUNT_OF(probes) ? probes[index - count] : NULL;
}

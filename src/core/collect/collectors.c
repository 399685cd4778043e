/* The table of collectors, and which strategies each can use. */
#include "core/collect/collector.h"
#include "core/mark/strategies.h"

const Collector *collector_at(int index) {
    static const Collector *const table[] = {
        &mark_sweep_collector,   &mark_compact_collector, &copying_collector,
        &generational_collector, &incremental_collector,  &refcount_collector,
    };
    return (size_t)index < COUNT_OF(table) ? table[index] : NULL;
}

const Choice *collector_choice(int index) {
    return collector_at(index) ? &collector_at(index)->choice : NULL;
}

const Choice *strategy_choice(int index) {
    return strategy_at(index) ? &strategy_at(index)->choice : NULL;
}

int collector_default_strategy(int collector) {
    const char *only = collector_at(collector)->only_strategy;
    int index = 0;
    while (strcmp(strategy_at(index)->choice.name, only ? only : "adaptive") != 0) index++;
    return index;
}

bool collector_can_use(int collector, int strategy) {
    return !collector_at(collector)->only_strategy ||
           strategy == collector_default_strategy(collector);
}

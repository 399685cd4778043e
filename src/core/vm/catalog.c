/* What the host is told of the collectors, strategies and barriers, and which go together. */
#include "core/collect/collector.h"
#include "core/mark/strategies.h"

const Choice *collector_choice(int index) {
    return collector_at(index) ? &collector_at(index)->choice : NULL;
}

const Traits *collector_traits(int collector) {
    return &collector_at(collector)->traits;
}

const Choice *strategy_choice(int index) {
    return strategy_at(index) ? &strategy_at(index)->choice : NULL;
}

const StrategyTraits *strategy_traits(int strategy) {
    return &strategy_at(strategy)->traits;
}

const Choice *barrier_choice(int index) {
    static const Choice barriers[] = {
        [BARRIER_DIJKSTRA] = {"dijkstra", "Shades the object that is stored"},
        [BARRIER_STEELE] = {"steele", "Scans the object that was written to again"},
        [BARRIER_YUASA] = {"yuasa", "Shades the object that is overwritten"},
        [BARRIER_NONE] = {"none", "Shows the lost-object bug, and reports it"},
    };
    return (size_t)index < COUNT_OF(barriers) ? &barriers[index] : NULL;
}

int collector_default_strategy(int collector) {
    if (collector == CHOICE_HOST) return STRATEGY_HOST;
    const char *only = collector_at(collector)->only_strategy;
    return strategy_named(only ? only : "adaptive");
}

bool collector_can_use(int collector, int strategy) {
    return !collector_at(collector)->only_strategy ||
           strategy == collector_default_strategy(collector);
}

int strategy_named(const char *name) {
    int index = 0;
    while (strcmp(strategy_at(index)->choice.name, name) != 0) index++;
    return index;
}

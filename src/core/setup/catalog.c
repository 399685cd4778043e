/* What the host is told of the collectors, strategies and barriers, and which go together. */
#include "core/collect/collectors.h"
#include "core/mark/strategies.h"
#include "core/mirror/mirror.h"

static const Collector *any_collector_at(int index) {
    return index == CHOICE_HOST ? &host_collector : collector_at(index);
}

const Choice *collector_choice(int index) {
    return any_collector_at(index) ? &any_collector_at(index)->choice : NULL;
}

const Traits *collector_traits(int collector) {
    return &any_collector_at(collector)->traits;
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

const Choice *old_space_choice(int index) {
    static const Choice spaces[] = {
        [OLD_IMMIX] = {"immix", "Lines and blocks"},
        [OLD_COPYING] = {"copying", "Two halves"},
        [OLD_MARK_SWEEP] = {"mark-sweep", "The free list that `allocator` names"},
    };
    return (size_t)index < COUNT_OF(spaces) ? &spaces[index] : NULL;
}

int collector_default_strategy(int collector) {
    if (collector == CHOICE_HOST) return STRATEGY_HOST;
    const char *only = collector_at(collector)->only_strategy;
    return strategy_named(only ? only : "adaptive");
}

bool collector_can_use(int collector, int strategy) {
    return !any_collector_at(collector)->only_strategy ||
           strategy == collector_default_strategy(collector);
}

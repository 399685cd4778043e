/* The one table of options. The binding, the command's flags and their help are made from it, so
 * a new option is a field of Config and a row here. */
#include "core/vm/config.h"

#include <string.h>

#include "core/base/machine.h"
#include "core/space/spaces.h"

#define MAX_SETTING 1000000000000 /* for counts that have no use for NO_LIMIT */

#define MAX_NURSERY_BYTES (INT64_C(1) << 60)
#define MAX_IMMIX_BLOCK (1 << 24)

#define OPTION(field, help) .choice = {#field, help}, .offset = offsetof(Config, field)
#define COUNT(highest, first) \
    .type = OPTION_COUNT, .low = 1, .high = (highest), .initial.count = (first)
#define BYTES(lowest, highest, first) \
    .type = OPTION_BYTES, .low = (lowest), .high = (highest), .initial.count = (first)
#define LIMIT(lowest, first) .type = OPTION_LIMIT, .low = (lowest), .initial.count = (first)
#define ONE_OF(list) .type = OPTION_CHOICE, .choices = (list) /* by default the first */

static void use_default_strategy(Config *config) {
    config->strategy = collector_default_strategy(config->collector);
}

static void wait_until_full(Config *config) {
    if (config->heap_size > 0) config->threshold = NO_LIMIT;
}

static const Option options[] = {
    {OPTION(collector, "What frees the garbage"), ONE_OF(collector_choice),
     .host_job = HOST_COLLECTOR, .adjust = use_default_strategy},
    {OPTION(strategy, "How to mark"), ONE_OF(strategy_choice), .host_job = HOST_STRATEGY},
    {OPTION(heap_size, "The address space that objects must fit in"), BYTES(1, MAX_HEAP_BYTES, 0),
     .adjust = wait_until_full},
    {OPTION(allocator, "How objects that do not move are placed in the heap_size"),
     ONE_OF(allocator_choice)},
    {OPTION(alignment, "What each object's size is rounded up to in the heap_size"), COUNT(16, 8),
     .is_power_of_two = true},
    {OPTION(policy, "What sets the next threshold"), ONE_OF(policy_choice),
     .host_job = HOST_POLICY},
    {OPTION(threshold, "The size of the heap that starts the first collection"), LIMIT(0, 1000)},
    {OPTION(growth, "How far the policy grow lets the heap outgrow what is live"),
     .type = OPTION_FACTOR, .low = 1, .initial.factor = 2},
    {OPTION(max_heap, "The most that the heap holds"), LIMIT(1, NO_LIMIT)},
    {OPTION(unit, "What the threshold and the most that the heap holds count"),
     ONE_OF(unit_choice)},
    {OPTION(max_depth, "How deep the strategy recursive may go"), COUNT(INT64_MAX, 100000)},
    {OPTION(worklist, "The entries that the strategy bounded holds"), COUNT(MAX_SETTING, 1024)},
    {OPTION(threads, "The workers of the strategy parallel"), COUNT(MAX_THREADS, 1)},
    {OPTION(nursery, "The objects in the nursery of the collector generational"),
     COUNT(MAX_SETTING, 0)},
    {OPTION(nursery_size, "The bytes of the nursery, or of each half of the scavenger's"),
     BYTES(16, MAX_NURSERY_BYTES, 0)},
    {OPTION(tenure, "The survivals after which the scavenger promotes an object"),
     COUNT(UINT8_MAX, 2)},
    {OPTION(old_space, "Where the scavenger promotes to"), ONE_OF(old_space_choice)},
    {OPTION(block_size, "The size of an Immix block"), BYTES(64, MAX_IMMIX_BLOCK, 32768),
     .is_power_of_two = true},
    {OPTION(line_size, "The size of a line in an Immix block"), BYTES(16, MAX_IMMIX_BLOCK, 256),
     .is_power_of_two = true},
    {OPTION(defrag, "Let Immix move objects out of sparse blocks"), .type = OPTION_SWITCH,
     .initial.is_on = true},
    {OPTION(step, "The units of work in a slice of the collector incremental"),
     COUNT(MAX_SETTING, 1000)},
    {OPTION(barrier, "The write barrier"), ONE_OF(barrier_choice)},
    {OPTION(stress, "Collect before every allocation"), .type = OPTION_SWITCH},
    {OPTION(verify, "Check each collection against an independent walk of the heap"),
     .type = OPTION_SWITCH},
};

const Option *option_at(int index) {
    return (size_t)index < COUNT_OF(options) ? &options[index] : NULL;
}

const Choice *vm_option_choice(int index) {
    return option_at(index) ? &option_at(index)->choice : NULL;
}

static size_t size_of_field(const Option *option) {
    switch (option->type) {
    case OPTION_CHOICE: return sizeof(int);
    case OPTION_FACTOR: return sizeof(double);
    case OPTION_SWITCH: return sizeof(bool);
    default: return sizeof(uint64_t);
    }
}

_Static_assert(sizeof(Policy) == sizeof(int), "a choice is stored as an int");

void config_set(Config *config, const Option *option, OptionValue value) {
    memcpy((char *)config + option->offset, &value, size_of_field(option));
    if (option->adjust) option->adjust(config);
}

OptionValue config_get(const Config *config, const Option *option) {
    OptionValue value = {0};
    memcpy(&value, (const char *)config + option->offset, size_of_field(option));
    return value;
}

Config default_config(void) {
    Config config = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        config_set(&config, &options[i], options[i].initial);
    /* These two are not known until the program runs. */
    use_default_strategy(&config);
    config.threads = least(core_count(), MAX_THREADS);
    return config;
}

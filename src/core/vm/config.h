/* A VM's settings, and what each may be. The table of them is in setup/options.c. */
#ifndef GCSIM_CONFIG_H
#define GCSIM_CONFIG_H

#include "core/base/bits.h"
#include "core/base/choice.h"

Choices strategy_choice, collector_choice, policy_choice, barrier_choice, unit_choice,
    old_space_choice;

/* In place of an index into one of those lists: a function of the host's does that job. */
enum { CHOICE_HOST = -1, STRATEGY_HOST = CHOICE_HOST };

typedef enum Policy {
    POLICY_HOST = CHOICE_HOST, /* Host.after_pause calls vm_set_next_threshold */
    POLICY_GROW,
    POLICY_FIXED,
    POLICY_INTERVAL,
    POLICY_MANUAL,
    POLICY_SQRT,
} Policy;
typedef enum BarrierChoice {
    BARRIER_DIJKSTRA,
    BARRIER_STEELE,
    BARRIER_YUASA,
    BARRIER_NONE
} BarrierChoice;
typedef enum OldSpace { OLD_IMMIX, OLD_COPYING, OLD_MARK_SWEEP } OldSpace;
typedef enum Unit { UNIT_OBJECTS, UNIT_BYTES } Unit;

#define MAX_HEAP_BYTES (INT64_C(1) << 62) /* so that no sum of sizes overflows */

typedef struct Config {
    int collector, strategy; /* indices into their lists */
    Policy policy;
    BarrierChoice barrier;
    Unit unit;
    uint64_t heap_size; /* 0 if objects take up no simulated space */
    int allocator;
    uint64_t alignment;
    uint64_t max_heap, threshold;
    uint64_t max_depth, worklist, threads, step;
    uint64_t nursery, nursery_size; /* in objects and in bytes; 0 if not set */
    uint64_t tenure, block_size, line_size;
    OldSpace old_space;
    double growth;
    bool defrag, stress, verify;
} Config;

Config default_config(void);
int collector_default_strategy(int collector);
bool collector_can_use(int collector, int strategy);

typedef enum OptionType {
    OPTION_CHOICE, /* an int: an index into `choices` */
    OPTION_COUNT,  /* a uint64_t from `low` to `high`, or 0 if it is not set */
    OPTION_BYTES,  /* the same, of bytes */
    OPTION_LIMIT,  /* a uint64_t from `low`, or NO_LIMIT, in the VM's `unit` */
    OPTION_FACTOR, /* a double above `low` */
    OPTION_SWITCH, /* a bool */
} OptionType;

typedef union OptionValue {
    int choice;
    uint64_t count;
    double factor;
    bool is_on;
} OptionValue;

/* The jobs that the host can take over. */
typedef enum HostJob { HOST_NO_JOB, HOST_POLICY, HOST_STRATEGY, HOST_COLLECTOR } HostJob;

/* One field of Config. */
typedef struct Option {
    Choice choice; /* its name and its help */
    size_t offset;
    OptionType type;
    HostJob host_job; /* what CHOICE_HOST means here */
    Choices *choices;
    int64_t low, high;
    bool is_power_of_two;
    OptionValue initial;
    void (*adjust)(Config *config); /* changes the defaults of the options after it */
} Option;

const Option *option_at(int index); /* NULL past the end */
Choices vm_option_choice;

/* Set options in the table's order, since one may change the default of a later one. */
void config_set(Config *config, const Option *option, OptionValue value);
OptionValue config_get(const Config *config, const Option *option);

#endif

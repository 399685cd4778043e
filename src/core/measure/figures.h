/* What is measured of one pause, and of a whole run. */
#ifndef GCSIM_FIGURES_H
#define GCSIM_FIGURES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/measure/effort.h"

#define MAX_HISTORY 10000
#define MAX_BUCKETS 512

typedef enum Cause { CAUSE_EXPLICIT, CAUSE_THRESHOLD, CAUSE_HEAP_FULL, CAUSE_STRESS } Cause;
typedef enum PauseKind { PAUSE_FULL, PAUSE_MINOR, PAUSE_STEP } PauseKind;

/* The simulated address space, at one moment. All zeros in a VM without spaces. */
typedef struct SpaceFigures {
    bool is_simulated;
    bool has_holes;                      /* a block must fit between others */
    uint64_t occupied_bytes, free_bytes; /* the rest is a copy reserve */
    uint64_t largest_block;              /* that would fit */
} SpaceFigures;

typedef struct PauseRecord {
    Cause cause;
    PauseKind kind;
    int strategy;
    bool ends_cycle; /* the whole heap has been judged, so the policy is asked */
    uint64_t index, before, live, live_bytes, moved, work;
    uint64_t marked_bytes, moved_bytes, promoted_bytes;
    uint64_t revisited;     /* objects that a second pass visited, as sliding does */
    uint64_t remembered;    /* slots that were taken as roots */
    uint64_t reads, writes; /* of words, by a collector of the host's */
    uint64_t start_ns, mark_ns, sweep_ns;
    Effort effort;
    SpaceFigures space; /* afterwards */
} PauseRecord;

typedef struct Stats {
    uint64_t collections, minor_collections, pauses;
    uint64_t allocated, freed, objects, bytes, peak_objects, peak_bytes, height, peak_height;
    uint64_t peak_live_bytes; /* the most that a full collection has left */
    uint64_t allocated_bytes, marked_bytes, moved_bytes, promoted_bytes;
    uint64_t moved, revisited, remembered, barrier_hits, remembered_peak;
    uint64_t count_changes;
    uint64_t fallbacks;     /* cycles of slices that a full heap cut short */
    uint64_t reads, writes; /* outside pauses too */
    uint64_t mark_ns, sweep_ns, pause_max_ns, pause_p50_ns, pause_p95_ns, pause_p99_ns;
    uint64_t start_ns, elapsed_ns; /* when the totals began, from the VM's creation, and since */
    Effort effort;
} Stats;

/* Consecutive pauses, summed. */
typedef struct Bucket {
    uint64_t start_ns, stop_ns, pauses, mark_ns, sweep_ns, longest_ns, longest_start_ns;
    uint64_t objects_min, objects_max, bytes_min, bytes_max, next_threshold;
} Bucket;

/* A stretch of time of which `paused` was spent in pauses. */
typedef struct Stretch {
    double start, stop, paused;
} Stretch;

/* The stretches are in order, apart and within [0, total]. */
double minimum_utilisation(const Stretch *stretches, size_t count, double total, double window);

/* The work of the pauses, in objects traced. The weights are from a fit to real collectors. */
static inline uint64_t tracing_cost(const Stats *totals) {
    uint64_t visits = totals->effort.marked + totals->revisited + 6 * totals->remembered;
    return visits +
           (uint64_t)((double)totals->effort.edges / 6 + (double)totals->moved_bytes / 256 + 0.5);
}

#endif

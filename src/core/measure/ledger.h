/* The ledger: totals, the latest records, a timeline of the whole run, and a histogram of pauses.
 * Each part starts empty and has a bound, so its memory does not follow the length of the run. */
#ifndef GCSIM_LEDGER_H
#define GCSIM_LEDGER_H

#include "core/base/status.h"
#include "core/heap/heap.h"
#include "core/measure/figures.h"

typedef struct Ledger {
    Stats totals;
    uint64_t created_ns, started_ns;
    uint64_t allocated_at_start, bytes_at_start, freed_at_start;
    uint64_t bytes_marked_when_full; /* by collections for a full heap, since the VM began */
    uint64_t pause_min_ns;
    Buffer history; /* a ring of PauseRecords */
    Buffer histogram;
    Buffer timeline;
    size_t buckets;
    unsigned merges; /* a full bucket holds 2^merges pauses */
} Ledger;

void ledger_open(Ledger *ledger);
void ledger_close(Ledger *ledger);

/* After this, one ledger_add cannot fail. */
Status ledger_reserve(Ledger *ledger);

/* Numbers the record and keeps it. */
void ledger_add(Ledger *ledger, PauseRecord *record, Tally before, uint64_t next_threshold);
void ledger_amend_threshold(Ledger *ledger, uint64_t next_threshold);

const PauseRecord *ledger_record(const Ledger *ledger, size_t index); /* NULL past the end */
Stats ledger_totals(const Ledger *ledger); /* with the percentiles of the pauses */
Status ledger_mmu(const Ledger *ledger, double window_ns, double *utilisation, bool *exact);

/* Thrashing is judged in bytes. Each object counts for one more, since it may have none. */
static inline uint64_t weight_of(Tally size) {
    return size.bytes + size.objects;
}

/* Makes it as if that much time had not passed. */
static inline void ledger_leave_out(Ledger *ledger, uint64_t ns) {
    ledger->created_ns += ns;
    ledger->started_ns += ns;
}

/* The heap is at a peak just before something is freed, so allocation need not look. */
static inline void ledger_note_peak(Ledger *ledger, Tally size) {
    ledger->totals.peak_objects = most(ledger->totals.peak_objects, size.objects);
    ledger->totals.peak_bytes = most(ledger->totals.peak_bytes, size.bytes);
}

static inline void add_effort(Effort *total, Effort more) {
    total->marked += more.marked;
    total->edges += more.edges;
    total->worklist_peak = most(total->worklist_peak, more.worklist_peak);
    total->scratch_bytes = most(total->scratch_bytes, more.scratch_bytes);
}

static inline uint64_t pause_ns(const PauseRecord *record) {
    return record->mark_ns + record->sweep_ns;
}

#endif

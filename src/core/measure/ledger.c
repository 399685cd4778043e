#include "core/measure/ledger.h"

#include "core/base/machine.h"

/* ---- The histogram ----
 *
 * Each power of two is cut into 64 bins, so a bin's middle is within 0.8% of all that it holds.
 * It is large beside a small VM, so the first pauses are counted from the history on demand. */

enum { BIN_BITS = 6, LONGEST_BITS = 44, BINS = (LONGEST_BITS - BIN_BITS + 1) << BIN_BITS };
enum { PAUSES_WITHOUT_HISTOGRAM = 64 };

static size_t bin_of(uint64_t ns) {
    ns = least(ns, bit_at(LONGEST_BITS) - 1);
    unsigned shift = highest_bit(ns | bit_at(BIN_BITS)) - BIN_BITS;
    return ((size_t)shift << BIN_BITS) + (ns >> shift);
}

static uint64_t middle_of(size_t bin) {
    unsigned shift = (unsigned)most(bin >> BIN_BITS, 1) - 1;
    return ((bin - ((size_t)shift << BIN_BITS)) << shift) + bit_at(shift) / 2;
}

static void count_history(const Ledger *ledger, uint64_t *bins) {
    const PauseRecord *records = ledger->history.data;
    for (size_t i = 0; i < ledger->totals.pauses; i++) bins[bin_of(pause_ns(&records[i]))]++;
}

static uint64_t percentile(const Ledger *ledger, const uint64_t *bins, unsigned percent) {
    const Stats *totals = &ledger->totals;
    uint64_t rank = (totals->pauses * percent + 99) / 100;
    if (rank == totals->pauses) return totals->pause_max_ns;
    size_t bin = bin_of(ledger->pause_min_ns);
    for (uint64_t seen = bins[bin]; seen < rank; seen += bins[bin]) bin++;
    return least(most(middle_of(bin), ledger->pause_min_ns), totals->pause_max_ns);
}

static void fill_percentiles(const Ledger *ledger, const uint64_t *bins, Stats *stats) {
    stats->pause_p50_ns = percentile(ledger, bins, 50);
    stats->pause_p95_ns = percentile(ledger, bins, 95);
    stats->pause_p99_ns = percentile(ledger, bins, 99);
}

/* ---- The timeline ---- */

static void merge(Bucket *into, const Bucket *later) {
    into->stop_ns = later->stop_ns;
    into->pauses += later->pauses;
    into->mark_ns += later->mark_ns;
    into->sweep_ns += later->sweep_ns;
    if (later->longest_ns > into->longest_ns) {
        into->longest_ns = later->longest_ns;
        into->longest_start_ns = later->longest_start_ns;
    }
    into->objects_min = least(into->objects_min, later->objects_min);
    into->objects_max = most(into->objects_max, later->objects_max);
    into->bytes_min = least(into->bytes_min, later->bytes_min);
    into->bytes_max = most(into->bytes_max, later->bytes_max);
    into->next_threshold = later->next_threshold;
}

static void extend_timeline(Ledger *ledger, const Bucket *pause) {
    Bucket *buckets = ledger->timeline.data;
    if (ledger->buckets > 0 && buckets[ledger->buckets - 1].pauses < bit_at(ledger->merges)) {
        merge(&buckets[ledger->buckets - 1], pause);
        return;
    }
    if (ledger->buckets == MAX_BUCKETS) {
        ledger->buckets /= 2;
        ledger->merges++;
        for (size_t i = 0; i < ledger->buckets; i++) {
            buckets[i] = buckets[2 * i];
            merge(&buckets[i], &buckets[2 * i + 1]);
        }
    }
    buckets[ledger->buckets++] = *pause;
}

void ledger_amend_threshold(Ledger *ledger, uint64_t next_threshold) {
    ((Bucket *)ledger->timeline.data)[ledger->buckets - 1].next_threshold = next_threshold;
}

/* ---- The ledger ---- */

void ledger_open(Ledger *ledger) {
    ledger->created_ns = ledger->started_ns = now_ns();
}

void ledger_close(Ledger *ledger) {
    buffer_free(&ledger->history);
    buffer_free(&ledger->histogram);
    buffer_free(&ledger->timeline);
}

Status ledger_reserve(Ledger *ledger) {
    uint64_t pauses = ledger->totals.pauses;
    if (!buffer_reserve(&ledger->history, least(pauses + 1, MAX_HISTORY) * sizeof(PauseRecord)) ||
        !buffer_reserve(&ledger->timeline, least(pauses + 1, MAX_BUCKETS) * sizeof(Bucket)))
        return STATUS_NO_MEMORY;
    if (pauses == PAUSES_WITHOUT_HISTOGRAM && !ledger->histogram.data) {
        if (!buffer_resize(&ledger->histogram, BINS * sizeof(uint64_t))) return STATUS_NO_MEMORY;
        count_history(ledger, ledger->histogram.data);
    }
    return STATUS_OK;
}

void ledger_add(Ledger *ledger, PauseRecord *record, Tally before, uint64_t next_threshold) {
    Stats *totals = &ledger->totals;
    uint64_t ns = pause_ns(record);
    record->index = ++totals->pauses;
    ((PauseRecord *)ledger->history.data)[(record->index - 1) % MAX_HISTORY] = *record;

    totals->collections += record->ends_cycle || record->kind == PAUSE_MINOR;
    totals->minor_collections += record->kind == PAUSE_MINOR;
    if (record->kind == PAUSE_FULL)
        totals->peak_live_bytes = most(totals->peak_live_bytes, record->live_bytes);
    if (record->cause == CAUSE_HEAP_FULL)
        ledger->bytes_marked_when_full +=
            weight_of((Tally){record->effort.marked, record->marked_bytes});
    totals->moved += record->moved;
    totals->revisited += record->revisited;
    totals->remembered += record->remembered;
    totals->marked_bytes += record->marked_bytes;
    totals->moved_bytes += record->moved_bytes;
    totals->promoted_bytes += record->promoted_bytes;
    totals->mark_ns += record->mark_ns;
    totals->sweep_ns += record->sweep_ns;
    add_effort(&totals->effort, record->effort);

    totals->pause_max_ns = most(totals->pause_max_ns, ns);
    ledger->pause_min_ns = totals->pauses == 1 ? ns : least(ledger->pause_min_ns, ns);
    if (ledger->histogram.data) ((uint64_t *)ledger->histogram.data)[bin_of(ns)]++;

    extend_timeline(ledger, &(Bucket){.start_ns = record->start_ns,
                                      .stop_ns = record->start_ns + ns,
                                      .pauses = 1,
                                      .mark_ns = record->mark_ns,
                                      .sweep_ns = record->sweep_ns,
                                      .longest_ns = ns,
                                      .longest_start_ns = record->start_ns,
                                      .objects_min = record->live,
                                      .objects_max = before.objects,
                                      .bytes_min = record->live_bytes,
                                      .bytes_max = before.bytes,
                                      .next_threshold = next_threshold});
}

const PauseRecord *ledger_record(const Ledger *ledger, size_t index) {
    uint64_t pauses = ledger->totals.pauses, kept = least(pauses, MAX_HISTORY);
    if (index >= kept) return NULL;
    return (PauseRecord *)ledger->history.data + (pauses - kept + index) % MAX_HISTORY;
}

Stats ledger_totals(const Ledger *ledger) {
    Stats stats = ledger->totals;
    stats.start_ns = ledger->started_ns - ledger->created_ns;
    stats.elapsed_ns = now_ns() - ledger->started_ns;
    if (ledger->histogram.data) {
        fill_percentiles(ledger, ledger->histogram.data, &stats);
    } else if (stats.pauses > 0) {
        uint64_t bins[BINS] = {0};
        count_history(ledger, bins);
        fill_percentiles(ledger, bins, &stats);
    }
    return stats;
}

/* Minimum mutator utilisation: the smallest share of any window that was not spent in pauses.
 *
 * A stretch that sums several pauses does not say where in it they fell, so it is charged as if
 * they fell inside the window. That gives a lower bound, which is exact for single pauses. */
#include <math.h>

#include "core/base/machine.h"
#include "core/measure/ledger.h"

typedef struct Run {
    const Stretch *stretches;
    size_t count;
    double total;
    bool backwards;
} Run;

static Stretch stretch_at(const Run *run, size_t index) {
    if (!run->backwards) return run->stretches[index];
    Stretch stretch = run->stretches[run->count - 1 - index];
    return (Stretch){run->total - stretch.stop, run->total - stretch.start, stretch.paused};
}

/* The most pause in a window that opens just as a stretch's pauses could begin, at the latest. */
static double worst_window(const Run *run, double window) {
    double worst = 0, whole = 0; /* the pauses of stretches [first, end), all inside the window */
    for (size_t first = 0, end = 0; first < run->count; first++) {
        Stretch opening = stretch_at(run, first);
        double close = opening.stop - opening.paused + window;
        if (end == first) whole = stretch_at(run, end++).paused;
        while (end < run->count && stretch_at(run, end).stop <= close)
            whole += stretch_at(run, end++).paused;
        double part = 0;
        if (end < run->count)
            part = fmin(stretch_at(run, end).paused, fmax(close - stretch_at(run, end).start, 0));
        worst = fmax(worst, whole + part);
        whole -= opening.paused;
    }
    return fmin(worst, window);
}

/* Some worst window opens with a pause or closes with one. One that juts out of the run holds no
 * more than it does when pushed back in, so it needs no special care. */
double minimum_utilisation(const Stretch *stretches, size_t count, double total, double window) {
    window = fmin(window, total);
    if (window <= 0) return 1;
    Run forwards = {stretches, count, total, false}, backwards = {stretches, count, total, true};
    return (window - fmax(worst_window(&forwards, window), worst_window(&backwards, window))) /
           window;
}

static Stretch since(uint64_t origin, uint64_t start, uint64_t stop, uint64_t paused) {
    return (Stretch){(double)(start - origin), (double)(stop - origin), (double)paused};
}

Status ledger_mmu(const Ledger *ledger, double window_ns, double *utilisation, bool *exact) {
    *exact = ledger->totals.pauses <= MAX_HISTORY;
    size_t count = *exact ? ledger->totals.pauses : ledger->buckets;
    Buffer buffer = {0};
    if (!buffer_resize(&buffer, count * sizeof(Stretch))) return STATUS_NO_MEMORY;
    Stretch *stretches = buffer.data;
    uint64_t origin = ledger->started_ns - ledger->created_ns;
    for (size_t i = 0; i < count; i++) {
        if (*exact) {
            const PauseRecord *record = ledger_record(ledger, i);
            uint64_t ns = pause_ns(record);
            stretches[i] = since(origin, record->start_ns, record->start_ns + ns, ns);
        } else {
            const Bucket *bucket = (Bucket *)ledger->timeline.data + i;
            uint64_t ns = bucket->mark_ns + bucket->sweep_ns;
            stretches[i] = since(origin, bucket->start_ns, bucket->stop_ns, ns);
        }
    }
    double total = (double)(now_ns() - ledger->started_ns);
    *utilisation = minimum_utilisation(stretches, count, total, window_ns);
    buffer_free(&buffer);
    return STATUS_OK;
}

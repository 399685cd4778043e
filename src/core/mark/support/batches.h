/* The far loop of `adaptive`: one batch is prefetched while the one before it is scanned. */
#ifndef GCSIM_BATCHES_H
#define GCSIM_BATCHES_H

#include "core/mark/support/filters.h"
#include "core/mark/support/gather.h"
#include "core/mark/support/near.h"

enum { BATCH = 128, CHILDREN = 6 * BATCH };

typedef struct Batch {
    Ref *objects;
    size_t count;
} Batch;

typedef struct Buffers {
    Ref batches[2][BATCH];
    Ref children[CHILDREN + WIDE + SPARE_SLOTS];
} Buffers;

/* Children are gathered without their parents. They are marked in the order gathered, so the slot
 * that led to one is the first that holds it. */
static inline Via find_via(const Marker *m, Batch parents, Ref child) {
    for (size_t i = 0; m->job->log->watched && i < parents.count; i++) {
        if (parents.objects[i] == NIL) continue;
        Slots slots = heap_strong_slots(m->heap, parents.objects[i]);
        for (uint32_t slot = 0; slot < slots.count; slot++)
            if (slots.at[slot] == child) return via_slot(parents.objects[i], slot);
    }
    return because(REASON_NONE);
}

/* `discover` and `push` for many children of `parents`. Those that are marked are dropped first,
 * without a branch, and NIL with them: see mark_nil. So the test that remains fails only for
 * a repeat. */
BIT_LOOP static Status discover_all(Marker *m, const Ref *refs, size_t count, Batch parents) {
    if (count == 0) return STATUS_OK;
    if (!buffer_reserve(m->job->scratch, (m->height + count) * sizeof(Ref)))
        return STATUS_NO_MEMORY;
    m->stack = m->job->scratch->data;
    uint64_t *marks = m->marks;
    Ref *top = m->stack + m->height;
    size_t unmarked = copy_unmarked(marks, refs, count, top), repeats = 0;
    for (const Ref *fresh = top, *end = top + unmarked; fresh < end; fresh++) {
        Ref ref = *fresh;
        uint64_t *word = &marks[ref / GROUP_BYTES], before = *word;
        *word = before | bit_at(cell_of(ref));
        if (UNLIKELY(*word == before)) {
            repeats++;
            continue;
        }
        if (WATCHED) report_mark(m, ref, find_via(m, parents, ref));
        *top = ref;
        top += has_strong_slots(ref);
        report(m, has_strong_slots(ref) ? EVENT_PUSH : EVENT_SCANNED, ref);
    }
    m->marked += unmarked - repeats;
    m->edges += count;
    m->height = (size_t)(top - m->stack);
    m->peak = most(m->peak, m->height);
    return STATUS_OK;
}

/* Pops up to `limit` objects. A burst of prefetches would stall, so scan_batch prefetches one for
 * each object of `scanning` as it goes. Only those left over are prefetched here. */
HOT_INLINE Batch take_batch(Marker *m, Ref *buffer, size_t limit, Batch scanning) {
    Batch batch = {buffer, least(m->height, limit)};
    for (size_t i = 0; WATCHED && i < batch.count; i++) {
        report(m, EVENT_POP, m->stack[m->height - 1 - i]);
        report(m, EVENT_PREFETCH, m->stack[m->height - 1 - i]);
    }
    m->height -= batch.count;
    if (batch.count > 0) memcpy(buffer, m->stack + m->height, batch.count * sizeof(Ref));
    for (size_t i = scanning.count; i < batch.count; i++) prefetch(m, buffer[i]);
    for (size_t i = batch.count; i < scanning.count; i++) buffer[i] = NIL;
    return batch;
}

/* Gathers the children of many objects, so that they are tested in one long loop. */
BIT_LOOP static Status scan_batch(Marker *m, Batch batch, const Ref *next, Ref *children) {
    const char *cells = m->heap->cells.data;
    size_t gathered = 0;
    for (size_t i = 0; i < batch.count; i++) {
        Ref object = batch.objects[i];
        if (LIKELY(kind_of(object) == KIND_RECORD)) {
            prefetch_record(cells, next[i]);
            Slots slots = record_slots(cells, object);
            if (LIKELY(gather(slots, children + gathered)))
                gathered += slots.count;
            else
                TRY(discover_all(m, slots.at, slots.count, (Batch){&batch.objects[i], 1}));
        } else {
            __builtin_prefetch(cells + next[i]);
            if (UNLIKELY(leads_to_near_pair(cells, object))) {
                TRY(follow_near(m, object));
                if (WATCHED) batch.objects[i] = NIL;
                continue;
            }
            memcpy(children + gathered, cells + object, 2 * sizeof(Ref));
            gathered += 2;
        }
        if (UNLIKELY(gathered >= CHILDREN)) {
            TRY(discover_all(m, children, gathered, batch));
            gathered = 0;
        }
    }
    TRY(discover_all(m, children, gathered, batch));
    for (size_t i = 0; WATCHED && i < batch.count; i++)
        if (batch.objects[i] != NIL) report_scanned(m, batch.objects[i]);
    return STATUS_OK;
}

#endif

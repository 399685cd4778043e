/* The two loops of `adaptive`, which adaptive.c explains. `parallel` runs them too. */
#ifndef GCSIM_BATCHES_H
#define GCSIM_BATCHES_H

#include "core/mark/support/filters.h"
#include "core/mark/support/marker.h"

enum {
    NEAR_BYTES = 128,
    BATCH = 128,
    FEWEST_FOR_A_BATCH = 4, /* with fewer objects waiting, there are no waits to overlap */
    CACHED_CELLS = 4096,    /* nor are there in a heap that fits the first-level cache */
    WIDE = 32,              /* a record with more slots is a long enough loop by itself */
    CHILDREN = 2 * BATCH,
};

typedef struct Batch {
    Ref *objects;
    size_t count;
} Batch;

/* The far loop's buffers. One batch is fetched while the other is scanned. */
typedef struct Buffers {
    Ref batches[2][BATCH];
    Ref children[CHILDREN + WIDE + SPARE_SLOTS];
} Buffers;

HOT_INLINE bool is_near(Ref ref, Ref object) {
    return ref - object + NEAR_BYTES <= 2 * NEAR_BYTES;
}

/* ---- Near ---- */

/* The word of mark bits last used. Neighbours share it, and reading back a word that has just
 * been stored takes longer than all the rest of a step. */
typedef struct Word {
    size_t index;
    uint64_t bits;
} Word;

HOT_INLINE bool discover_near(Marker *m, Word *word, Ref ref, Via via) {
    if (ref == NIL) return false;
    if (UNLIKELY(cell_of(ref) / 64 != word->index))
        *word = (Word){cell_of(ref) / 64, m->marks[cell_of(ref) / 64]};
    if (UNLIKELY(word->bits >> cell_of(ref) % 64 & 1)) return false;
    m->marks[word->index] = word->bits |= bit_at(cell_of(ref));
    m->marked++;
    report_mark(m, ref, via);
    if (!has_strong_slots(ref)) report_scanned(m, ref);
    return has_strong_slots(ref);
}

/* Scans a pair, and goes on for as long as the next pair of the walk lies near the last. */
HOT_INLINE Status follow(Marker *m, Ref pair) {
    const char *cells = m->heap->cells.data;
    Word word = {SIZE_MAX, 0};
    for (;;) {
        const Ref *slots = (const Ref *)(cells + pair); /* a pair's Ref is its bare offset */
        Ref next = slots[0], other = slots[1];
        m->edges += 2;
        if (!discover_near(m, &word, next, via_slot(pair, 0))) {
            bool is_new = discover_near(m, &word, other, via_slot(pair, 1));
            next = is_new ? other : m->height > 0 ? pop(m) : NIL;
        } else if (discover_near(m, &word, other, via_slot(pair, 1))) {
            if (UNLIKELY(!is_near(next, pair))) {
                next = other;
                other = slots[0];
            }
            TRY(push(m, other));
        }
        report_scanned(m, pair);
        if (next == NIL) return STATUS_OK;
        if (UNLIKELY(kind_of(next) != KIND_PAIR || !is_near(next, pair))) return push(m, next);
        pair = next;
    }
}

/* `follow` as a function of its own, on a copy of the marker, so that the near and far loops do not
 * compete for registers. It is aligned, because its place in a cache line moves its time by a
 * tenth. */
__attribute__((noinline, aligned(64))) static Status follow_out_of_line(Marker *copy, Ref pair) {
    Marker m = *copy;
    Status status = follow(&m, pair);
    *copy = m;
    return status;
}

HOT_INLINE Status follow_near(Marker *m, Ref pair) {
    Marker copy = *m;
    Status status = follow_out_of_line(&copy, pair);
    *m = copy;
    return status;
}

HOT_INLINE bool has_near_child(const Marker *m, Ref object) {
    const Ref *slots = heap_words(m->heap, object);
    return kind_of(object) == KIND_PAIR && (is_near(slots[0], object) || is_near(slots[1], object));
}

/* ---- Far ---- */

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
 * without a branch, and NIL with them: see with_nil_marked. So the test that remains fails only for
 * a repeat. */
HOT_INLINE Status discover_all(Marker *m, const Ref *refs, size_t count, Batch parents) {
    if (count == 0) return STATUS_OK;
    if (!block_reserve(m->job->scratch, (m->height + count) * sizeof(Ref))) return STATUS_NO_MEMORY;
    m->stack = m->job->scratch->data;
    Ref *fresh = m->stack + m->height;
    for (const Ref *end = fresh + copy_unmarked(m->marks, refs, count, fresh); fresh < end;) {
        Ref ref = *fresh++;
        if (UNLIKELY(test_bit(m->marks, cell_of(ref)))) continue;
        set_mark(m, ref, WATCHED ? find_via(m, parents, ref) : because(REASON_NONE));
        m->stack[m->height] = ref;
        m->height += has_strong_slots(ref);
        report(m, has_strong_slots(ref) ? EVENT_PUSH : EVENT_SCANNED, ref);
    }
    m->peak = most(m->peak, m->height);
    return STATUS_OK;
}

/* Pops up to `limit` objects. A burst of prefetches would stall, so the caller prefetches one for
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
    return batch;
}

/* Copies the children of an object that is not WIDE, and returns how many. A record's slots go in
 * whole blocks, with whatever lies after them, so that most records take the same path. */
HOT_INLINE size_t gather(Ref object, Slots slots, Ref *to) {
    if (kind_of(object) == KIND_PAIR) {
        memcpy(to, slots.at, 2 * sizeof(Ref));
        return 2;
    }
    size_t done = 0;
    do {
        size_t count = POISONING ? least(slots.count - done, SPARE_SLOTS) : SPARE_SLOTS;
        memcpy(to + done, slots.at + done, count * sizeof(Ref));
    } while ((done += SPARE_SLOTS) < slots.count);
    return slots.count;
}

/* Gathers the children of many objects, so that they are tested in one long loop. */
HOT_INLINE Status scan_batch(Marker *m, Batch batch, Batch next, Ref *children) {
    size_t gathered = 0;
    for (size_t i = 0; i < batch.count; i++) {
        if (i < next.count) prefetch(m, next.objects[i]);
        Ref object = batch.objects[i];
        if (UNLIKELY(has_near_child(m, object))) {
            TRY(follow_near(m, object));
            if (WATCHED) batch.objects[i] = NIL;
            continue;
        }
        Slots slots = read_slots(m, object);
        if (slots.count > WIDE)
            TRY(discover_all(m, slots.at, slots.count, (Batch){&batch.objects[i], 1}));
        else
            gathered += gather(object, slots, children + gathered);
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

/* ---- Both ---- */

/* Marks until nothing is left, and returns with an empty stack. It returns sooner, with all the
 * unfinished objects on the stack, once it has marked `until` objects and `width` of them wait.
 * Raises `*most_held` to the most objects that waited at once. */
HOT_INLINE Status mark_adaptively(Marker *m, uint64_t until, size_t width, size_t *most_held) {
    Buffers buffers;
    Batch waiting = {0};
    size_t fewest = m->heap->top * GROUP_CELLS <= CACHED_CELLS ? SIZE_MAX : FEWEST_FOR_A_BATCH;
    for (unsigned turn = 0;; turn ^= 1) {
        for (Ref root; m->height < BATCH && (root = next_root(m->job)) != NIL;)
            if (discover(m, root, as_root(m))) TRY(push(m, root));
        while (waiting.count == 0 && m->height > 0 && m->height < fewest) {
            Ref object = pop(m);
            TRY(has_near_child(m, object) ? follow_near(m, object) : push_children(m, object));
        }
        *most_held = most(*most_held, most(m->peak, m->height + waiting.count));
        bool stopping = m->marked >= until && m->height >= width;
        if (waiting.count == 0 && (stopping || (m->height == 0 && m->job->out_of_roots)))
            return STATUS_OK;

        size_t limit = stopping || m->height < fewest ? 0 : BATCH;
        Batch next = take_batch(m, buffers.batches[turn], limit, waiting);
        TRY(scan_batch(m, waiting, next, buffers.children));
        waiting = next;
    }
}

/* Runs a strategy with the mark bit of cell 0 set, which no object has. */
static inline Status with_nil_marked(Job *job, Status (*mark)(Job *job)) {
    set_bit(heap_marks(job->heap), 0);
    Status status = mark(job);
    clear_bit(heap_marks(job->heap), 0);
    return status;
}

#endif

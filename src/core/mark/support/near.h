/* The near loop of `adaptive`: depth first, straight from parent to child. */
#ifndef GCSIM_NEAR_H
#define GCSIM_NEAR_H

#include "core/base/processor.h"
#include "core/mark/support/marker.h"

enum { NEAR_BYTES = 128, GROUP_BYTES = GROUP_CELLS * CELL_BYTES };

HOT_INLINE bool is_near(Ref ref, Ref object) {
    return ref - object + NEAR_BYTES <= 2 * NEAR_BYTES;
}

/* One test for both: a pair's Ref is its bare offset. */
HOT_INLINE bool is_near_pair(Ref ref, Ref pair) {
    return ((ref - pair + NEAR_BYTES) & ~(Ref)(2 * NEAR_BYTES - CELL_BYTES)) == 0;
}

HOT_INLINE bool leads_to_near_pair(const char *cells, Ref pair) {
    const Ref *slots = (const Ref *)(cells + pair);
    return is_near_pair(slots[0], pair) || is_near_pair(slots[1], pair);
}

HOT_INLINE bool is_in_group_of(Ref ref, Ref pair) {
    return (ref ^ pair) < GROUP_BYTES;
}

/* One test for both: the two Refs differ only in their cell within the group. */
HOT_INLINE bool is_pair_in_group_of(Ref ref, Ref pair) {
    return ((ref ^ pair) & ~(Ref)(GROUP_BYTES - CELL_BYTES)) == 0;
}

/* A copy of the word of mark bits that the neighbours in a group share. Reading back a word that
 * has just been stored would take longer than all the rest of a step. */
typedef struct Word {
    uint64_t *home, bits;
} Word;

HOT_INLINE Word word_of(const Marker *m, Ref object) {
    uint64_t *home = &m->marks[cell_of(object) / GROUP_CELLS];
    return (Word){home, *home};
}

HOT_INLINE bool mark_in_word(Marker *m, Word *word, Ref object, Via via) {
    uint64_t bits = word->bits | bit_at(cell_of(object));
    if (UNLIKELY(bits == word->bits)) return false;
    *word->home = word->bits = bits;
    m->marked++;
    report_mark(m, object, via);
    return true;
}

/* Marks a child of `pair`. The first new pair in the same group is `next`, and others wait. */
HOT_INLINE Status visit(Marker *m, Word *word, Ref pair, Ref child, Via via, Ref *next) {
    if (child == NIL) return STATUS_OK;
    if (LIKELY(is_pair_in_group_of(child, pair))) {
        if (!mark_in_word(m, word, child, via)) return STATUS_OK;
        if (*next != NIL) return push(m, child);
        *next = child;
    } else if (!is_in_group_of(child, pair)) {
        if (discover(m, child, via)) return push(m, child);
    } else if (mark_in_word(m, word, child, via)) {
        if (has_strong_slots(child)) return push(m, child);
        report_scanned(m, child);
    }
    return STATUS_OK;
}

/* Scans a pair, and goes on for as long as the next pair of the walk lies near the last. */
HOT_INLINE Status follow(Marker *m, Ref pair) {
    const char *cells = m->heap->cells.data;
    Word word = word_of(m, pair);
    for (;;) {
        const Ref *slots = (const Ref *)(cells + pair);
        Ref left = slots[0], right = slots[1], next = NIL;
        m->edges += 2;
        TRY(visit(m, &word, pair, left, via_slot(pair, 0), &next));
        TRY(visit(m, &word, pair, right, via_slot(pair, 1), &next));
        report_scanned(m, pair);
        if (next == NIL) {
            if (m->height == 0) return STATUS_OK;
            Ref top = m->stack[m->height - 1];
            if (UNLIKELY(!is_pair_in_group_of(top, pair))) {
                if (!is_near_pair(top, pair)) return STATUS_OK;
                word = word_of(m, top);
            }
            next = pop(m);
        }
        pair = next;
    }
}

/* `follow` as a function of its own, on a copy of the marker, so that the near and far loops do not
 * compete for registers. It is aligned, because its place in a cache line moves its time by a
 * tenth. */
BIT_LOOP __attribute__((aligned(64))) static Status follow_near(Marker *marker, Ref pair) {
    Marker m = *marker;
    Status status = follow(&m, pair);
    *marker = m;
    return status;
}

#endif

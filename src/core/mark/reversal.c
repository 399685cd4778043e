/* reversal: Deutsch, Schorr and Waite's pointer reversal. The heap is its own stack.
 *
 * To go down a slot, store the way back in it. To come up, restore it. The walk must also know
 * which slot that was. For a pair this is one bit, which fits in the link to it.
 *
 * Invariant: `parent` heads a chain of reversed slots that leads back to the root. Every other
 *            slot is as the program left it.
 * Time:      each object with children is visited again after each of them, and each edge that is
 *            followed is written twice.
 * Space:     constant on pairs. A record on the path takes 4 bytes for the number of its slot. */
#include "core/mark/support/marker.h"

enum { VIA_RIGHT = 7 }; /* in place of a kind: a pair whose right slot is the reversed one */

typedef struct Position {
    Ref parent, current;
    uint32_t slot; /* the next of `current` to look at */
} Position;

HOT_INLINE void report_write(const Marker *m, EventType type, Ref object, uint32_t slot, Ref to) {
    if (WATCHED) log_slot(m->job->log, m->heap, type, object, slot, to);
}

HOT_INLINE Status advance(Marker *m, Position *at, Ref *slot) {
    Ref link = at->current, child = *slot;
    if (kind_of(link) == KIND_RECORD) {
        TRY(grow_stack(m));
        m->stack[m->height++] = at->slot;
    } else if (at->slot == 1) {
        link |= VIA_RIGHT;
    }
    *slot = at->parent;
    report_write(m, EVENT_REVERSE, at->current, at->slot, at->parent);
    *at = (Position){link, child, 0};
    return STATUS_OK;
}

HOT_INLINE void retreat(Marker *m, Position *at) {
    Ref object = at->parent;
    uint32_t index;
    if (kind_of(object) == KIND_RECORD) {
        index = m->stack[--m->height];
    } else {
        index = (object & VIA_RIGHT) != 0;
        object &= ~(Ref)VIA_RIGHT;
    }
    Ref *slot = &heap_strong_slots(m->heap, object).at[index], grandparent = *slot;
    *slot = at->current;
    report_write(m, EVENT_RESTORE, object, index, at->current);
    *at = (Position){grandparent, object, index + 1};
}

HOT_INLINE Status walk(Marker *m, Position *at) {
    for (;;) {
        Slots slots = heap_strong_slots(m->heap, at->current);
        while (at->slot < slots.count &&
               !discover(m, slots.at[at->slot], via_slot(at->current, at->slot)))
            at->slot++;
        if (at->slot < slots.count) {
            TRY(advance(m, at, &slots.at[at->slot]));
            continue;
        }
        m->edges += slots.count;
        report_scanned(m, at->current);
        if (at->parent == NIL) return STATUS_OK;
        retreat(m, at);
    }
}

static Status mark(Job *job) {
    Marker m = begin_marking(job);
    for (Ref root; (root = next_root(job)) != NIL;) {
        if (!discover(&m, root, as_root(&m))) continue;
        Position at = {NIL, root, 0};
        Status status = walk(&m, &at);
        if (status == STATUS_OK) continue;
        while (at.parent != NIL) retreat(&m, &at);
        return status;
    }
    return end_marking(&m, sizeof(Position) + m.peak * sizeof(uint32_t));
}

DEFINE_STRATEGY(reversal, mark, "Deutsch-Schorr-Waite pointer reversal: constant space on pairs",
                .worklist = {"reversed path", "reversed"});

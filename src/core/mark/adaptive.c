/* adaptive: follow what is near at once, prefetch what is far, and take the elevator for a crowd.
 *
 * Two things make marking slow on a scattered heap: waiting for memory, and guessing wrongly
 * whether a child is marked. Neither happens where objects lie in the order of the walk, and there
 * any remedy only costs time. So there are three loops, and addresses choose:
 *
 *   near.h      Depth first, straight from parent to child, with the stack only for siblings.
 *   batches.h   One batch is prefetched while the one before it is scanned, and the children are
 *               marked and pushed without a branch.
 *   elevator.c  Passes in order of address, where many scattered pairs wait. Eight pairs share a
 *               cache line, so a pass can serve several with one wait. Records are too large,
 *               and in a heap that is mostly garbage the survivors lie too far apart.
 *
 * Invariant: a marked object is on the stack, in a batch, grey in the elevator or being scanned,
 *            or has only marked children.
 * Time:      one visit to each object, with many waits for memory overlapped.
 * Space:     that of `stack` where the heap is in order. Where it is not, it follows two batches
 *            of paths at once, so up to 2 * BATCH times the stack of a tree, or it has the
 *            elevator's bit for each cell. */
#include "core/mark/support/batches.h"
#include "core/mark/support/passes.h"

enum {
    FEWEST_FOR_A_BATCH = 4, /* with fewer objects waiting, there are no waits to overlap */
    CACHED_CELLS = 4096,    /* nor are there in a heap that fits the first-level cache */
    FEWEST_FOR_A_RIDE = 8,
    SMALLEST_FOR_A_RIDE = 256, /* groups: a smaller heap is cached, in whatever order */
};

/* Scans a record, and goes straight on to its first new child, for as long as that is a record and
 * few others wait. On a linked list, each step then waits for one load only. */
HOT_INLINE Status follow_records(Marker *m, Ref record, size_t fewest) {
    const char *cells = m->heap->cells.data;
    for (;;) {
        Slots slots = record_slots(cells, record);
        Ref next = NIL;
        m->edges += slots.count;
        for (uint32_t i = 0; i < slots.count; i++) {
            Ref child = slots.at[i];
            if (test_bit(m->marks, cell_of(child))) continue;
            if (!discover(m, child, via_slot(record, i))) continue;
            if (next == NIL)
                next = child;
            else
                TRY(push(m, child));
        }
        report_scanned(m, record);
        if (next == NIL) return STATUS_OK;
        if (kind_of(next) != KIND_RECORD || m->height + 1 >= fewest) return push(m, next);
        record = next;
    }
}

/* Takes one object at a time, until none or `fewest` wait. */
BIT_LOOP static Status mark_singly(Marker *marker, size_t fewest) {
    Marker m = *marker;
    while (m.height > 0 && m.height < fewest) {
        Ref object = pop(&m);
        if (kind_of(object) == KIND_RECORD) {
            TRY(follow_records(&m, object, fewest));
        } else if (!leads_to_near_pair(m.heap->cells.data, object)) {
            TRY(push_children(&m, object));
        } else {
            *marker = m;
            TRY(follow_near(marker, object));
            m = *marker;
        }
    }
    *marker = m;
    return STATUS_OK;
}

/* Marks until nothing is left, and returns with an empty stack. It returns sooner, with all the
 * unfinished objects on the stack, once it has marked `until` objects and enough wait for a ride.
 * Raises `*most_held` to the most objects that waited at once. */
static Status mark_from_stack(Marker *m, uint64_t until, size_t *most_held) {
    Buffers buffers;
    Batch waiting = {0};
    size_t fewest = m->heap->top * GROUP_CELLS <= CACHED_CELLS ? SIZE_MAX : FEWEST_FOR_A_BATCH;
    for (unsigned turn = 0;; turn ^= 1) {
        for (Ref root; m->height < BATCH && (root = next_root(m->job)) != NIL;)
            if (discover(m, root, as_root(m))) TRY(push(m, root));
        if (waiting.count == 0) TRY(mark_singly(m, fewest));
        *most_held = most(*most_held, most(m->peak, m->height + waiting.count));
        bool stopping = m->marked >= until && m->height >= FEWEST_FOR_A_RIDE;
        if (waiting.count == 0 && (stopping || (m->height == 0 && m->job->out_of_roots)))
            return STATUS_OK;

        size_t limit = stopping || m->height < fewest ? 0 : BATCH;
        Batch next = take_batch(m, buffers.batches[turn], limit, waiting);
        TRY(scan_batch(m, waiting, next.objects, buffers.children));
        waiting = next;
    }
}

static bool has_neighbour(const Heap *heap, Ref object) {
    Slots slots = heap_strong_slots(heap, object);
    for (uint32_t i = 0; i < least(slots.count, WIDE); i++)
        if (is_near(slots.at[i], object) && has_strong_slots(slots.at[i])) return true;
    return false;
}

/* Whether most of the waiting objects lead on to a neighbour, by a sample. The stack then
 * walks the heap in order by itself, where the elevator would need a pass for each level. */
static bool is_in_order(const Marker *m) {
    size_t sample = least(m->height, 64), near = 0;
    for (size_t i = 0; i < sample; i++)
        near += has_neighbour(m->heap, m->stack[i * m->height / sample]);
    return 2 * near > sample;
}

/* A pass saves waits only if the objects that it finds share cache lines. */
static bool is_crowded(const Elevator *e) {
    size_t groups = e->end - e->first;
    return groups >= SMALLEST_FOR_A_RIDE && e->job->expected_cells >= groups * GROUP_CELLS / 4;
}

/* The stack and the elevator take turns, as in elevator.c. Here the stack's turns are longer, since
 * batches leave less to gain. */
static Status mark_in_turns(Job *job, Passes *passes) {
    Marker m = begin_marking(job);
    Elevator e = elevator_for(job);
    bool may_ride = passes && is_crowded(&e);
    for (uint64_t turn = e.end - e.first;; turn *= 4) {
        TRY(mark_from_stack(&m, may_ride ? m.marked + turn : NO_LIMIT, &e.most_held));
        if (m.height == 0) break;
        if (!is_in_order(&m)) TRY(VARIANT(ride_elevator)(&m, &e, passes));
    }
    size_t scratch_bytes = m.peak * sizeof(Ref) + sizeof(Buffers) + e.scratch_bytes;
    m.peak = e.most_held;
    return end_marking(&m, scratch_bytes);
}

Status VARIANT(mark_adaptively)(Job *job, Passes *passes) {
    mark_nil(job);
    Status status = mark_in_turns(job, passes);
    unmark_nil(job);
    return status;
}

/* Records take further cells, so this tells a heap that is mostly pairs. */
Passes *VARIANT(passes_for)(const Heap *heap) {
    return heap->tail_cells <= heap->live.objects / 4 ? VARIANT(pass_once) : NULL;
}

static Status mark(Job *job) {
    return VARIANT(mark_adaptively)(job, VARIANT(passes_for)(job->heap));
}

DEFINE_STRATEGY(adaptive, mark, "Follows near children, prefetches far ones, or rides the elevator",
                .worklist = MARK_STACK);

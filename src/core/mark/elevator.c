/* elevator: pass over the heap in order of address, and scan whatever is grey on the way.
 *
 * A lift serves its floors in order, whichever call came first. Here the calls are a bitmap: an
 * object is grey if it is marked and has not been taken. So following an edge is only setting a
 * mark, with no test and no push. Neighbours are scanned together and share their waits for memory.
 * A child that lies behind the pass waits for the next one.
 *
 * A pass reads the whole bitmap, however little is grey, and a list would need one for each link.
 * So a ride, which is a run of passes, lasts only while they find enough. A stack does the rest.
 *
 * Invariant: a marked object is grey, in a load or on the stack, or has only marked children.
 * Time:      one visit to each object. A pass reads 64 words, and 4 for each object that it finds.
 *            Only a few at the start and the end of a ride read more, and rides grow ever rarer.
 * Space:     a second bit for each cell, two loads, and the stack. */
#include "core/mark/support/loads.h"

/* One load is scanned while the next is fetched. */
BIT_LOOP static void pass(Elevator *e, size_t from, size_t to) {
    Loads loads;
    Load *load = &loads.both[0], *next = &loads.both[1];
    load->pairs.count = load->records.count = 0;
    e->words_read += to - from;
    do {
        from = take_load(e, from, to, next);
        e->most_held = most(e->most_held, load_size(load) + load_size(next));
        scan_load(e, load, next, loads.children);
        Load *scanned = load;
        load = next;
        next = scanned;
    } while (load_size(load) > 0);
}

void VARIANT(pass_over)(Elevator *e, size_t from, size_t to) {
    pass(e, from, to);
}

uint64_t VARIANT(pass_once)(Elevator *e, uint64_t found_by_last) {
    (void)found_by_last;
    uint64_t before = e->found;
    VARIANT(pass_over)(e, e->first, e->end);
    return e->found - before;
}

static Status stack_to_bitmap(Marker *m, Elevator *e) {
    size_t words = e->end - e->first;
    e->taken = spare_bitmap(e->job, 0);
    if (!e->taken) return STATUS_NO_MEMORY;
    e->scratch_bytes = most(e->scratch_bytes, elevator_bytes(e));
    e->words_read += words;
    memcpy(e->taken + e->first, e->marks + e->first, words * sizeof(uint64_t));
    m->marked -= m->height; /* they are counted again as they are taken */
    while (m->height > 0) clear_bit(e->taken, cell_of(m->stack[--m->height]));
    return STATUS_OK;
}

/* The objects were waiting already, so there is no push to report. */
static Status bitmap_to_stack(Marker *m, Elevator *e) {
    e->words_read += e->end - e->first;
    for (size_t group = e->first; group < e->end; group++) {
        for (uint64_t grey = e->marks[group] & ~e->taken[group]; grey; m->marked++) {
            Ref object = heap_take_object(m->heap, group, &grey);
            if (!has_strong_slots(object)) continue;
            TRY(grow_stack(m));
            m->stack[m->height++] = object;
        }
    }
    return STATUS_OK;
}

/* The first passes find little. They are worth making while each finds half as much again. */
static bool is_worth_another(const Elevator *e, uint64_t found, uint64_t found_before) {
    return found > 0 && (found >= price_of_a_pass(e) || 2 * found > 3 * found_before);
}

Status VARIANT(ride_elevator)(Marker *m, Elevator *e, Passes *passes) {
    TRY(stack_to_bitmap(m, e));
    e->found = e->edges = 0;
    uint64_t found = 0, found_before;
    do {
        found_before = found;
        found = passes(e, found_before);
    } while (is_worth_another(e, found, found_before));
    m->marked += e->found;
    m->edges += e->edges;
    return found == 0 ? STATUS_OK : bitmap_to_stack(m, e);
}

/* The stack goes first, so that a small job in a large heap never pays for a pass. After each ride
 * its turn is twice as long. */
static Status mark_in_turns(Job *job) {
    Marker m = begin_marking(job);
    Elevator e = elevator_for(job);
    uint64_t turn = price_of_a_pass(&e), until = turn;
    for (;;) {
        for (Ref root; (root = next_root(job)) != NIL;)
            if (discover(&m, root, as_root(&m))) TRY(push(&m, root));
        if (m.height == 0) break;
        while (m.height > 0 && m.marked < until) TRY(push_children(&m, pop(&m)));
        if (m.height == 0) continue;
        Marker copy = m; /* so that `m` itself can stay in registers */
        TRY(VARIANT(ride_elevator)(&copy, &e, VARIANT(pass_once)));
        m = copy;
        turn *= 2;
        until = m.marked + turn;
    }
    size_t scratch_bytes = m.peak * sizeof(Ref) + e.scratch_bytes;
    m.peak = most(m.peak, e.most_held);
    *job->other_work += e.words_read;
    return end_marking(&m, scratch_bytes);
}

static Status mark(Job *job) {
    mark_nil(job);
    Status status = mark_in_turns(job);
    unmark_nil(job);
    return status;
}

DEFINE_STRATEGY(elevator, mark, "Passes over a bitmap of grey objects in order of address",
                .worklist = {"grey bitmap", "set"});

#include "core/phases/copier.h"

#include "core/base/invariant.h"
#include "core/base/processor.h"
#include "core/space/spaces.h"
#include "core/vm/trim.h"

#define HEAP_BYTES (MAX_CELLS * CELL_BYTES)

bool open_second_heap(Vm *vm) {
    Heap *idle = vm->collector_state.data;
    bool opened = heap_open(idle, (Extras){.addresses = has_spaces(vm)});
    idle->origin = HEAP_BYTES;
    return opened;
}

void close_second_heap(Vm *vm) {
    heap_close(vm->collector_state.data);
}

bool begin_copying(Vm *vm, Copier *c) {
    *c = (Copier){.vm = vm, .from = &vm->heap, .to = vm->collector_state.data};
    c->scan = c->free = FIRST_CELL;
    c->is_watched = vm->log.watched;
    bool reserved = heap_reserve(c->to, FIRST_CELL + heap_used_cells(c->from)) &&
                    waiting_reserve(&c->waiting, c->from->weak_objects) &&
                    finalizers_reserve(vm, c->from->finalizable_objects) == STATUS_OK;
    if (!reserved) {
        waiting_free(&c->waiting);
        return false;
    }
    log_phase(&vm->log, PHASE_COPY);
    c->halves = vm->spaces.list[0];
    c->large = vm->spaces.list[1];
    if (c->halves) semispace_flip(c->halves);
    if (c->large) c->large->kind->begin_sweep(c->large, false);
    return true;
}

void keep_large_block(Copier *c, Ref object, Ref copy) {
    uint64_t bytes = heap_bytes(c->to, copy), block = block_for(c->large, bytes);
    Run run = {*heap_address(c->from, object), block, block};
    *heap_address(c->to, copy) = run.start;
    c->large->kind->keep(c->large, &run, 1);
    c->unmoved = (Tally){c->unmoved.objects + 1, c->unmoved.bytes + bytes};
}

/* ---- Pairs of pairs ---- */

/* A Copier's tables and `free`, which as local variables stay in the processor. */
typedef struct PairCopier {
    uint64_t *from_cells, *from_ids, *marks, *to_cells, *to_ids;
    size_t free;
} PairCopier;

HOT_INLINE Ref forward_pair(PairCopier *p, Ref pair) {
    if (pair == NIL) return NIL;
    size_t cell = cell_of(pair);
    Ref *forwarding_address = (Ref *)&p->from_cells[cell];
    if (test_bit(p->marks, cell)) return *forwarding_address;
    set_bit(p->marks, cell);
    UNPOISON(&p->to_cells[p->free], CELL_BYTES);
    memcpy(&p->to_cells[p->free], &p->from_cells[cell], CELL_BYTES);
    p->to_ids[p->free] = p->from_ids[cell];
    return *forwarding_address = make_ref(p->free++, KIND_PAIR);
}

/* The next cell of its group that an object other than a pair has claimed, or the group's end. */
static size_t end_of_pairs(const Heap *to, size_t cell) {
    uint64_t claimed = heap_group(to, cell / GROUP_CELLS)->used & bits_from(cell);
    return cell - cell % GROUP_CELLS + (claimed ? lowest_bit(claimed) : GROUP_CELLS);
}

BIT_LOOP static void scan_pairs(Copier *c) {
    PairCopier p = {c->from->cells.data, heap_id(c->from, NIL), heap_marks(c->from),
                    c->to->cells.data,   heap_id(c->to, NIL),   c->free};
    size_t scan = c->scan, end = end_of_pairs(c->to, scan), widest = 0;
    for (; scan < end && scan < p.free; scan++) {
        Ref *slots = (Ref *)&p.to_cells[scan], left = slots[0], right = slots[1];
        if (!are_pairs_or_nil(left, right)) break;
        if (scan + PREFETCH_AHEAD < p.free) {
            const Ref *ahead = (Ref *)&p.to_cells[scan + PREFETCH_AHEAD];
            prefetch_children(p.from_cells, p.from_ids, ahead);
        }
        widest = most(widest, p.free - scan);
        slots[0] = forward_pair(&p, left);
        slots[1] = forward_pair(&p, right);
    }
    uint64_t tail_cells = c->free - c->scan - c->waiting_for_scan; /* in the queue, all along */
    c->effort.worklist_peak = most(c->effort.worklist_peak, widest - tail_cells);
    c->effort.edges += 2 * (scan - c->scan);
    c->waiting_for_scan = p.free - scan - tail_cells;
    c->scan = (Cell)scan;
    c->free = (Cell)p.free;
}

void scan_pairs_of_pairs(Copier *c) {
    scan_pairs(c);
}

/* ---- The flip ---- */

static void claim_pairs(const Copier *c) {
    for (size_t index = 0; index * GROUP_CELLS < c->free; index++) {
        Group *group = heap_group(c->to, index);
        uint64_t pairs = ~group->used & ~group_cells_from(index, c->free);
        group->used |= group->starts[KIND_PAIR] = pairs;
        c->to->live.objects += count_bits(pairs);
        c->to->live.bytes += count_bits(pairs) * PAIR_BYTES;
    }
}

void log_copy(const Copier *c, Ref object, Via via) {
    Log *log = &c->vm->log;
    Ref copy = *forwarding_address(c, object);
    Event mark = event_via(c->from, EVENT_MARK, object, because(REASON_NONE));
    mark.reason = via.reason;
    mark.slot = via.slot;
    mark.parent = id_or_zero(c->to, via.parent);
    if (via.reason == REASON_EPHEMERON)
        mark.other = id_or_zero(c->from, heap_words(c->to, via.parent)[KEY]);
    log_append(log, mark);
    log_number(log, c->to, EVENT_COPY, copy, heap_reported_address(c->to, copy));
    log_event(log, c->to, EVENT_PUSH, copy);
}

/* A weak slot that was not cleared leads to an object that was copied. */
static void update_weak_slots(const Copier *c, Ref object, Ref copy) {
    for (int slot = KEY; slot <= VALUE; slot++) {
        Ref target = heap_words(c->from, object)[slot];
        INVARIANT(target == NIL || is_copied(c, target));
        heap_words(c->to, copy)[slot] = target == NIL ? NIL : *forwarding_address(c, target);
    }
}

/* Gives the copies of a group's objects their handles, their finalizers and their weak slots. */
static void finish_copies(const Copier *c, size_t index) {
    const Group *group = heap_group(c->from, index);
    uint64_t copied = heap_marks(c->from)[index];
    uint64_t weak = group->starts[KIND_WEAK] | group->starts[KIND_EPHEMERON];
    for (uint64_t rest = copied & (group->tracked | group->finalizable | weak); rest;) {
        Ref object = heap_take_object(c->from, index, &rest), copy = *forwarding_address(c, object);
        if (is_tracked(c->from, object)) handles_track(c->to, copy);
        if (is_finalizable(c->from, object)) flag_finalizable(c->to, copy, true);
        if (is_weak(object)) update_weak_slots(c, object, copy);
    }
    if (UNLIKELY(c->vm->log.watched))
        log_freed(&c->vm->log, c->from, REASON_UNCOPIED, index, group_objects(group) & ~copied);
}

static void report_copying(Copier *c) {
    PauseRecord *record = &c->vm->pause.record;
    c->effort.marked = c->to->live.objects;
    record->marked_bytes = c->to->live.bytes;
    record->moved = c->effort.marked - c->unmoved.objects;
    record->moved_bytes = record->marked_bytes - c->unmoved.bytes;
    c->effort.scratch_bytes += (uint64_t)(c->free - FIRST_CELL) * CELL_BYTES;
    pause_add_effort(c->vm, c->effort);
}

void flip_heaps(Copier *c) {
    INVARIANT(c->scan == c->free);
    claim_pairs(c);
    report_copying(c);
    pause_switch(c->vm, CLOCK_SWEEP);
    if (c->large) c->large->kind->end_sweep(c->large, false);
    log_phase(&c->vm->log, PHASE_FLIP);

    heap_occupy(c->to, 0, c->free);
    heap_rewind(c->to, c->free - 1);
    FOR_EACH_GROUP(group, c->from, 0) finish_copies(c, group);
    heap_empty(c->from);

    c->vm->pause.moved_from = FIRST_CELL;
    Heap emptied = *c->from;
    *c->from = *c->to;
    *c->to = emptied;
    trim_heap(c->vm, c->to, UNLIMITED_BUDGET);
}

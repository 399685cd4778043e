#include "core/phases/copier.h"

#include "core/base/invariant.h"
#include "core/base/processor.h"
#include "core/space/spaces.h"
#include "core/vm/trim.h"

#define HEAP_BYTES (MAX_CELLS * CELL_BYTES)

static Space *halves_of(const Vm *vm) {
    return vm->spaces.list[0];
}

static Space *large_of(const Vm *vm) {
    return vm->spaces.list[1];
}

bool open_second_heap(Vm *vm) {
    Heap *idle = vm->collector_state.data;
    bool opened = heap_open(idle, (Extras){.addresses = has_spaces(vm)});
    idle->origin = HEAP_BYTES;
    return opened;
}

void close_second_heap(Vm *vm) {
    heap_close(vm->collector_state.data);
}

bool begin_copying(Vm *vm, Copier *c, Waiting *waiting) {
    *c = (Copier){.vm = vm, .from = &vm->heap, .to = vm->collector_state.data, .waiting = waiting};
    c->scan = c->free = FIRST_CELL;
    /* The two take turns, so the second will soon need to be as large as the first. */
    bool reserved = (heap_reserve(c->to, c->from->capacity * GROUP_CELLS) ||
                     heap_reserve(c->to, FIRST_CELL + heap_used_cells(c->from))) &&
                    waiting_reserve(waiting, c->from->weak_objects) &&
                    finalizers_reserve(vm, c->from->finalizable_objects) == STATUS_OK;
    if (!reserved) {
        waiting_free(waiting);
        return false;
    }
    c->from_cells = c->from->cells.data;
    c->from_ids = heap_id(c->from, NIL);
    c->marks = heap_marks(c->from);
    c->to_cells = c->to->cells.data;
    c->to_ids = heap_id(c->to, NIL);
    c->to_groups = c->to->groups.data;
    log_phase(&vm->log, PHASE_COPY);
    if (!has_spaces(vm)) return true;
    c->to_addresses = heap_address(c->to, NIL);
    semispace_flip(halves_of(vm));
    large_of(vm)->kind->begin_sweep(large_of(vm), false);
    c->address = halves_of(vm)->cursor.start;
    c->alignment = halves_of(vm)->alignment;
    return true;
}

/* Its cells are copied like any other's, so it is taken off the count of the moved beforehand. */
uint64_t keep_large_block(Vm *vm, uint64_t address, uint64_t bytes) {
    uint64_t block = block_for(large_of(vm), bytes);
    large_of(vm)->kind->keep(large_of(vm), &(Run){address, block, block}, 1);
    vm->pause.record.moved--;
    vm->pause.record.moved_bytes -= bytes;
    return address;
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

HOT_INLINE void prefetch_children(const PairCopier *p, const Ref slots[2]) {
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        __builtin_prefetch(&p->from_cells[cell_of(slots[i])]);
        __builtin_prefetch(&p->from_ids[cell_of(slots[i])]);
    }
}

/* The next cell of its group at which an object other than a pair starts, or the group's end. */
static size_t end_of_pairs(const Heap *to, size_t cell) {
    const Group *group = heap_group(to, cell / GROUP_CELLS);
    uint64_t others = group_objects(group) & ~group->starts[KIND_PAIR] & bits_from(cell);
    return cell - cell % GROUP_CELLS + (others ? lowest_bit(others) : GROUP_CELLS);
}

BIT_LOOP static PairsScanned scan_pairs(const Heap *from, const Heap *to, size_t scan,
                                        size_t free) {
    PairCopier p = {from->cells.data, heap_id(from, NIL), heap_marks(from),
                    to->cells.data,   heap_id(to, NIL),   free};
    size_t end = end_of_pairs(to, scan), widest = 0;
    for (; scan < end && scan < p.free; scan++) {
        Ref *slots = (Ref *)&p.to_cells[scan], left = slots[0], right = slots[1];
        if (kind_of(left | right) != KIND_PAIR) break;
        if (scan + WORDS_AHEAD / 2 < p.free)
            prefetch_children(&p, (Ref *)&p.to_cells[scan + WORDS_AHEAD / 2]);
        widest = most(widest, p.free - scan);
        slots[0] = forward_pair(&p, left);
        slots[1] = forward_pair(&p, right);
    }
    for (; free < p.free; free = align_down(free, GROUP_CELLS) + GROUP_CELLS)
        heap_group(to, free / GROUP_CELLS)->starts[KIND_PAIR] |=
            bits_from(free) & ~group_cells_from(free / GROUP_CELLS, (Cell)p.free);
    return (PairsScanned){scan, p.free, widest};
}

PairsScanned scan_only_pairs(const Heap *from, const Heap *to, size_t scan, size_t free) {
    return scan_pairs(from, to, scan, free);
}

/* ---- The flip ---- */

static void claim_copies(const Copier *c) {
    Heap *to = c->to;
    for (size_t index = 0; index * GROUP_CELLS < c->free; index++) {
        Group *group = heap_group(to, index);
        group->used = ~group_cells_from(index, (Cell)c->free);
        uint64_t weak = group->starts[KIND_WEAK] | group->starts[KIND_EPHEMERON];
        if (weak) to->weak_objects += count_bits(weak);
    }
    to->live = (Tally){c->copied, c->bytes};
    to->tail_cells = c->free - FIRST_CELL - c->copied;
}

static void claim_blocks(const Copier *c) {
    Space *halves = halves_of(c->vm), *large = large_of(c->vm);
    halves->occupied = c->address - halves->cursor.start;
    halves->cursor.start = c->address;
    large->kind->end_sweep(large, false);
}

void log_copy(Copier copier, Ref object, Via via) {
    const Copier *c = &copier;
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

static void report_copying(const Copier *c) {
    PauseRecord *record = &c->vm->pause.record;
    record->marked_bytes = c->bytes;
    record->moved += c->copied;
    record->moved_bytes += c->bytes;
    uint64_t scratch_bytes = c->waiting_bytes + (c->free - FIRST_CELL) * CELL_BYTES;
    pause_add_effort(c->vm, (Effort){c->copied, c->edges, c->widest, scratch_bytes});
}

void flip_heaps(Copier *c) {
    INVARIANT(c->scan == c->free);
    claim_copies(c);
    report_copying(c);
    pause_switch(c->vm, CLOCK_SWEEP);
    if (has_spaces(c->vm)) claim_blocks(c);
    log_phase(&c->vm->log, PHASE_FLIP);

    heap_occupy(c->to, 0, (uint32_t)c->free);
    heap_rewind(c->to, (Cell)c->free - 1);
    FOR_EACH_GROUP(group, c->from, 0) finish_copies(c, group);
    heap_empty(c->from);

    c->vm->pause.moved_from = FIRST_CELL;
    Heap emptied = *c->from;
    *c->from = *c->to;
    *c->to = emptied;
    trim_heap(c->vm, c->to, UNLIMITED_BUDGET);
}

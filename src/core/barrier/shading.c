/* The shading barrier, for a marker that lets the program run between its slices.
 *
 * The program could hide a white object from the marker: store it in a black one, which is never
 * scanned again, and erase the other ways to it. The write barrier prevents that.
 *
 * Invariant: while marking, no black object or scanned root points at a white object.
 *
 *   dijkstra  shades the object that is stored.
 *   steele    turns the black object grey again, so what is stored only briefly can still die.
 *   yuasa     shades the object that is overwritten, so all that was reachable when the cycle began
 *             survives it. That would be enough if only reachable objects could be stored. A script
 *             can store garbage through a handle, so it shades what is stored too.
 *
 * New objects are black. Roots have a barrier as well, so that no last slice need rescan them.
 *
 * Time: a test at each write and each allocation, while a cycle runs. */
#include "core/barrier/barriers.h"
#include "core/phases/cycle.h"

enum { WIDEST_RESCAN = 64 }; /* steele shades instead, when scanning again would cost more slots */

/* ---- Writes and weak reads ---- */

/* The collector's own writes, in a pause, need no barrier. */
static bool is_mutator_running(const Vm *vm) {
    return vm->pause.clock == CLOCK_STOPPED;
}

static bool barrier_is_on(const Vm *vm) {
    Stage stage = vm->cycle->stage;
    return stage >= STAGE_MARK && stage <= STAGE_MARK_FOR_FINALIZERS && is_mutator_running(vm);
}

static bool is_white(const Vm *vm, Ref ref) {
    return ref != NIL && !heap_is_marked(&vm->heap, ref);
}

static void count_hit(Vm *vm, Ref object, Via via) {
    vm->ledger.totals.barrier_hits++;
    log_via(&vm->log, &vm->heap, EVENT_BARRIER, object, via);
}

HOT_INLINE void shade(Vm *vm, Ref ref, Via via) {
    if (!is_white(vm, ref)) return;
    count_hit(vm, ref, via);
    tracer_shade(&vm->cycle->tracer, ref, because(REASON_BARRIER));
}

/* Returns false if the stored object must be shaded instead. That is so when the scan would be
 * long, or when the program has undone so much of the marker's work that the cycle might never end.
 */
static bool try_rescan(Vm *vm, Ref object, Ref value) {
    Cycle *cycle = vm->cycle;
    if (!is_white(vm, value) || is_white(vm, object) || is_wholly_grey(&vm->heap, object))
        return true;
    if (heap_strong_slots(&vm->heap, object).count > WIDEST_RESCAN ||
        cycle->rescans++ > vm->heap.live.objects)
        return false;
    count_hit(vm, object, because(REASON_RESCAN));
    tracer_rescan(&cycle->tracer, object);
    return true;
}

static void strong_write_barrier(Vm *vm, Ref object, uint32_t slot, Ref value) {
    Via stored = because_of_slot(REASON_STORED, object, slot);
    switch (vm->config.barrier) {
    case BARRIER_DIJKSTRA: shade(vm, value, stored); break;
    case BARRIER_STEELE:
        if (!try_rescan(vm, object, value)) shade(vm, value, stored);
        break;
    case BARRIER_YUASA:
        shade(vm, heap_strong_slots(&vm->heap, object).at[slot],
              because_of_slot(REASON_OVERWRITTEN, object, slot));
        shade(vm, value, stored);
        break;
    case BARRIER_NONE: break;
    }
}

/* While weak slots are being cleared, one is cleared early if the program is about to use it. */
static void clear_if_due(Vm *vm, Ref object) {
    Stage stage = vm->cycle->stage;
    if (stage != STAGE_CLEAR && stage != STAGE_CLEAR_FOR_FINALIZERS) return;
    Ref *slots = heap_words(&vm->heap, object);
    if (!is_white(vm, slots[KEY] != NIL ? slots[KEY] : slots[VALUE])) return;
    slots[KEY] = slots[VALUE] = NIL;
    vm_log(vm, EVENT_CLEAR, object);
}

static void weak_read_barrier(Vm *vm, Ref object, uint32_t slot) {
    clear_if_due(vm, object);
    if (!barrier_is_on(vm)) return;
    shade(vm, heap_words(&vm->heap, object)[slot], because_of_slot(REASON_READ, object, slot));
}

/* The marker may have passed this object already, and a new key may keep its value. */
static void weak_write_barrier(Vm *vm, Ref object, uint32_t slot, Ref value) {
    shade(vm, value, because_of_slot(REASON_STORED, object, slot));
    shade(vm, heap_words(&vm->heap, object)[VALUE], because_of_slot(REASON_KEPT, object, VALUE));
}

static void slot_barrier(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (is_weak(object) && is_mutator_running(vm)) clear_if_due(vm, object);
    if (!barrier_is_on(vm)) return;
    uint32_t index = (uint32_t)(slot - heap_slots(&vm->heap, object).at);
    if (is_weak(object))
        weak_write_barrier(vm, object, index, value);
    else
        strong_write_barrier(vm, object, index, value);
}

static void root_barrier(Vm *vm, const Ref *root, Ref value) {
    if (!barrier_is_on(vm)) return;
    if (vm->config.barrier == BARRIER_YUASA) shade(vm, *root, because(REASON_OVERWRITTEN));
    shade(vm, value, because(REASON_STORED));
}

/* ---- Allocation ---- */

/* It is never scanned, so what it holds is shaded now. */
static void blacken_new_object(Vm *vm, Ref object) {
    Tracer *tracer = &vm->cycle->tracer;
    tracer_blacken(tracer, object, because(REASON_NEW));
    Slots slots = heap_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        tracer_shade(tracer, slots.at[i], because_of_slot(REASON_NEW_SLOT, object, i));
}

/* Where the sweep has passed already, a mark would outlast the cycle. */
static void hide_from_sweep(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    if (cell_of(object) / GROUP_CELLS >= heap->unswept) set_bit(heap_marks(heap), cell_of(object));
    log_via(&vm->log, heap, EVENT_MARK, object, because(REASON_NEW));
    vm_log(vm, EVENT_SCANNED, object);
}

static void allocate_black(Vm *vm, Ref object) {
    add_debt(vm, allocations_worth(vm, object));
    if (barrier_is_on(vm))
        blacken_new_object(vm, object);
    else
        hide_from_sweep(vm, object);
}

/* ---- The same for a burst of pairs ---- */

/* Only yuasa minds a write whose value is not white. */
static uint64_t pairs_allowed(const Vm *vm, bool *minds_white) {
    *minds_white = barrier_is_on(vm);
    if (vm->log.watched || (*minds_white && vm->config.barrier == BARRIER_YUASA)) return 0;
    return allocations_until_slice(vm);
}

static void before_pairs(Vm *vm, uint64_t cells) {
    const Heap *heap = &vm->heap;
    if (barrier_is_on(vm) || heap->cursor >= heap->unswept) heap_marks(heap)[heap->cursor] |= cells;
}

static void after_pairs(Vm *vm, uint64_t unused_cells, uint64_t count) {
    Tally *survivors = &vm->cycle->tracer.survivors;
    heap_marks(&vm->heap)[vm->heap.cursor] &= ~unused_cells;
    if (barrier_is_on(vm))
        *survivors = (Tally){survivors->objects + count, survivors->bytes + count * PAIR_BYTES};
    add_debt(vm, count);
}

const Barrier shading_barrier = {
    .shortcut = &(const Shortcut){pairs_allowed, before_pairs, after_pairs},
    .after_allocation = allocate_black,
    .before_slot_write = slot_barrier,
    .before_root_write = root_barrier,
    .before_weak_read = weak_read_barrier,
};

/* copying: Cheney's two spaces.
 *
 * Each object that is reached is copied from from-space to the end of to-space, and leaves its new
 * address behind. The copies that have not been scanned are the queue, so no worklist is needed.
 *
 * Invariant: copies before `scan` point only into to-space, and those from `scan` to `free` only
 *            into from-space.
 * Time:      one copy and one scan for each survivor. Garbage is never looked at.
 * Space:     a second space. The survivors end up in it in breadth-first order. */
#include "core/base/processor.h"
#include "core/phases/copier.h"
#include "core/phases/weak.h"
#include "core/space/spaces.h"

static void forward_ephemeron(Copier *c, Ref copy);

/* ---- Cheney's algorithm ---- */

HOT_INLINE Ref copy_object(Copier *c, Ref object, Kind kind, Via via) {
    Ref copy = make_ref(c->free, kind);
    uint32_t cells = copy_cells(c, object, kind);
    leave_forwarding_address(c, object, copy);
    note_copy(c, object, kind, via);
    c->free += cells;
    return copy;
}

/* A call with a constant kind becomes code of its own, with no test of the kind left in it. */
HOT_INLINE Ref forward(Copier *c, Ref object, Via via) {
    if (object == NIL) return NIL;
    if (is_copied(c, object)) return *forwarding_address(c, object);
    if (kind_of(object) == KIND_RECORD) return copy_object(c, object, KIND_RECORD, via);
    return copy_object(c, object, kind_of(object), via);
}

static void forward_roots(Copier *c, RootSet roots) {
    for (size_t span = 0; span < SPANS; span++) {
        Ref *refs = roots.spans[span].refs;
        for (size_t i = 0; i < roots.spans[span].count; i++)
            refs[i] = forward(c, refs[i], via_root(&c->vm->log, c->from, &roots, span, i));
    }
}

HOT_INLINE void scan(Copier *c, Kind kind) {
    Ref copy = make_ref(c->scan, kind);
    Slots slots = slots_at_scan(c, kind);
    begin_scan(c, copy);
    for (uint32_t i = 0; i < slots.count; i++) {
        prefetch_after(c, &slots.at[i]);
        slots.at[i] = forward(c, slots.at[i], via_slot(copy, i));
    }
    if (!c->is_plain && kind == KIND_EPHEMERON) forward_ephemeron(c, copy);
    c->scan += cells_for(kind, slots.count);
    end_scan(c, copy, slots);
}

static void scan_copies(Copier *c) {
    while (c->scan < c->free) scan(c, kind_of(heap_object_at(c->to, c->scan)));
}

/* The same loop, from which the compiler drops the log and all that weak objects need. */
BIT_LOOP static void scan_plain_copies(Copier *copier) {
    Copier c = *copier;
    c.is_plain = true;
    while (c.scan < c.free) {
        if (is_at_scan(&c, KIND_RECORD))
            scan(&c, KIND_RECORD);
        else if (!scan_pairs_of_pairs(&c))
            scan(&c, is_at_scan(&c, KIND_PAIR) ? KIND_PAIR : KIND_INT);
    }
    *copier = c;
}

/* ---- Ephemerons and finalizers ---- */

/* Copies the value if the key has been copied, and otherwise waits for that. Weak slots themselves
 * are updated last, in the flip. */
static void forward_ephemeron(Copier *c, Ref copy) {
    const Ref *slots = heap_words(c->to, copy);
    c->edges++;
    if (slots[KEY] == NIL) return;
    if (is_copied(c, slots[KEY]))
        forward(c, slots[VALUE], because_of_slot(REASON_EPHEMERON, copy, VALUE));
    else
        waiting_add(c->waiting, slots[KEY], copy);
}

/* Those that still wait at the end have dead keys, which no finalizer may bring back. */
static void copy_values_of_late_keys(Copier *c) {
    while (c->waiting->ready) {
        forward_ephemeron(c, waiting_take_ready(c->waiting));
        scan_copies(c);
    }
    c->waiting_bytes = waiting_bytes(c->waiting);
    waiting_free(c->waiting);
}

static void copy_for_finalizers(Copier *c) {
    Vm *vm = c->vm;
    size_t table_size = vm->roots.table_size;
    queue_finalizers_and_clear(vm, FIRST_CELL); /* its memory is reserved */
    forward_roots(c, roots_added_since(vm, table_size));
    scan_copies(c);
}

/* ---- A collection ---- */

/* If the machine has no memory for the copies, freeing in place is the only way to get some back.
 */
static Status collect_in_place(Vm *vm) {
    TRY(mark_phase(vm, WHOLE_HEAP));
    sweep_phase(vm, WHOLE_HEAP);
    if (has_spaces(vm)) evacuate_to_other_half(vm, vm->spaces.list[0]);
    return STATUS_OK;
}

static Status collect(Vm *vm) {
    Copier c;
    Waiting waiting = {0};
    if (!begin_copying(vm, &c, &waiting)) return collect_in_place(vm);
    forward_roots(&c, root_set(&vm->roots));
    if (!vm->log.watched && vm->heap.weak_objects == 0) scan_plain_copies(&c);
    scan_copies(&c);
    copy_values_of_late_keys(&c);
    copy_for_finalizers(&c);
    flip_heaps(&c);
    return STATUS_OK;
}

static Status open_spaces(Vm *vm) {
    TRY(vm_add_space_if_sized(vm, &semispace));
    if (has_spaces(vm) && !vm_add_large_object_space(vm, vm->spaces.list[0]))
        return STATUS_NO_MEMORY;
    return open_second_heap(vm) ? STATUS_OK : STATUS_NO_MEMORY;
}

const Collector copying_collector = {
    .choice = {"copying", "Cheney's two spaces: copies the survivors, breadth first"},
    .traits = {.moves = true, .compacts = true},
    .only_strategy = "queue",
    .state_size = sizeof(Heap),
    .open = open_spaces,
    .close = close_second_heap,
    .collect = collect,
};

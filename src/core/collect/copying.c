/* copying: Cheney's two spaces.
 *
 * Each object that is reached is copied to the end of the other space, and leaves its new address
 * behind. The copies that have not been scanned are the queue, so no worklist is needed. Garbage
 * is never looked at, and the survivors end up in breadth-first order.
 *
 * Invariant: copies before `scan` point only into the new space, and those after it only into the
 *            old one. An old object is marked exactly when it has been copied.
 *
 * A copy cannot be undone, so all memory is reserved before the first. */
#include "core/phases/phases.h"
#include "core/phases/tracer.h"

#define SPACE_BYTES (MAX_CELLS * CELL_BYTES)

typedef struct Copier {
    Vm *vm;
    Heap *old, *new;
    Cell scan, free;
    uint64_t scanned;
    Waiting waiting; /* copies of ephemerons */
    Effort effort;
} Copier;

/* A weak object's slots are still needed in the old space, to be cleared there. */
static Ref *forwarding_of(const Copier *c, Ref object) {
    return &heap_words(c->old, object)[is_weak(object) ? NEXT_LINK : 0];
}

static void report_copy(const Copier *c, Ref object, Ref copy) {
    vm_log(c->vm, EVENT_MARK, object);
    log_append(&c->vm->log, (Event){EVENT_MOVE, 0, *heap_id(c->new, copy),
                                    c->new->origin + (uint64_t)cell_of(copy) * CELL_BYTES});
    vm_log(c->vm, EVENT_PUSH, object);
}

HOT_INLINE Ref forward(Copier *c, Ref object) {
    if (object == NIL) return NIL;
    if (heap_is_marked(c->old, object)) return *forwarding_of(c, object);

    uint32_t cells = heap_cell_count(c->old, object);
    Ref copy = make_ref(c->free, kind_of(object));
    c->free += cells;
    heap_claim(c->new, copy, cells);
    if (cells == 1)
        heap_set_first_cell(c->new, copy, heap_first_cell(c->old, object));
    else
        memcpy(heap_words(c->new, copy), heap_words(c->old, object), (size_t)cells * CELL_BYTES);
    *heap_id(c->new, copy) = *heap_id(c->old, object);
    c->new->live.objects++;
    c->new->live.bytes += heap_bytes(c->new, copy);

    set_bit(heap_marks(c->old), cell_of(object));
    *forwarding_of(c, object) = copy;
    waiting_wake(&c->waiting, object);
    if (UNLIKELY(c->vm->log.watched)) report_copy(c, object, copy);
    return copy;
}

static void forward_roots(Copier *c, Span roots) {
    for (size_t i = 0; i < roots.count; i++) roots.refs[i] = forward(c, roots.refs[i]);
}

/* Only copies the value. The slots of weak objects are updated last, by carry_over. */
static void scan_ephemeron(Copier *c, Ref copy) {
    const Ref *slots = heap_words(c->new, copy);
    c->effort.edges++;
    if (slots[KEY] == NIL) return;
    if (heap_is_marked(c->old, slots[KEY]))
        forward(c, slots[VALUE]);
    else
        waiting_add(&c->waiting, slots[KEY], copy);
}

static void scan_copies(Copier *c) {
    while (c->scan < c->free || c->waiting.ready) {
        if (c->scan == c->free) {
            scan_ephemeron(c, waiting_take_ready(&c->waiting));
            continue;
        }
        c->effort.worklist_peak =
            most(c->effort.worklist_peak, c->new->live.objects - c->scanned++);
        Ref copy = heap_object_at(c->new, c->scan);
        log_event(&c->vm->log, c->new, EVENT_POP, copy);
        Slots slots = heap_strong_slots(c->new, copy);
        for (uint32_t i = 0; i < slots.count; i++) slots.at[i] = forward(c, slots.at[i]);
        if (kind_of(copy) == KIND_EPHEMERON) scan_ephemeron(c, copy);
        c->effort.edges += slots.count;
        c->scan += cells_for(kind_of(copy), slots.count);
        log_event(&c->vm->log, c->new, EVENT_SCANNED, copy);
    }
}

static void copy_survivors(Copier *c) {
    Vm *vm = c->vm;
    RootSet roots = root_set(&vm->roots);
    for (size_t i = 0; i < SPANS; i++) forward_roots(c, roots.spans[i]);
    scan_copies(c);

    /* The ephemerons that still wait are about to be cleared, so no revived key may wake them. */
    c->effort.scratch_bytes = waiting_bytes(&c->waiting);
    waiting_free(&c->waiting);
    Tracer tracer = tracer_open(vm, FIRST_CELL);
    tracer_doom(&tracer);
    tracer_clear(&tracer);
    tracer_report(&tracer);
    tracer_close(&tracer);

    Span table = roots.spans[SPAN_TABLE];
    if (vm->finalizers.held)
        forward_roots(c, (Span){table.refs + table.count, vm->roots.table_size - table.count});
    vm->finalizers.held = false;
    scan_copies(c);
}

/* Gives the copies what the old space's bitmaps say about them. */
static void carry_over(Copier *c, size_t index) {
    const Group *group = heap_group(c->old, index);
    uint64_t copied = heap_marks(c->old)[index];
    uint64_t weak = group->starts[KIND_WEAK] | group->starts[KIND_EPHEMERON];
    for (uint64_t rest = copied & (group->tracked | group->finalizable | weak); rest;) {
        Ref object = heap_take_object(c->old, index, &rest), copy = *forwarding_of(c, object);
        if (is_tracked(c->old, object)) handles_track(c->new, copy);
        if (is_finalizable(c->old, object)) flag_finalizable(c->new, copy, true);
        for (int slot = KEY; is_weak(object) && slot <= VALUE; slot++)
            heap_words(c->new, copy)[slot] = forward(c, heap_words(c->old, object)[slot]);
    }
    if (UNLIKELY(c->vm->log.watched))
        log_objects(&c->vm->log, c->old, EVENT_FREE, index, group_objects(group) & ~copied);
}

static void flip(Copier *c) {
    heap_occupy(c->new, 0, c->free);
    heap_rewind(c->new, c->free - 1);
    FOR_EACH_GROUP(group, c->old, 0) carry_over(c, group);
    heap_empty(c->old);
    Heap emptied = *c->old;
    *c->old = *c->new;
    *c->new = emptied;
}

static bool reserve(Copier *c) {
    return heap_reserve(c->new, FIRST_CELL + heap_used_cells(c->old)) &&
           waiting_reserve(&c->waiting, c->old->weak_objects) &&
           finalizers_reserve(c->vm, c->old->finalizable_objects) == STATUS_OK;
}

static Status collect(Vm *vm) {
    Heap *idle = vm->collector_state.data;
    Copier c = {.vm = vm, .old = &vm->heap, .new = idle, .scan = FIRST_CELL, .free = FIRST_CELL};
    if (!reserve(&c)) {
        /* With no memory for a second space, freeing in place is the only way to get some back. */
        waiting_free(&c.waiting);
        return mark_sweep_collector.collect(vm);
    }
    copy_survivors(&c);
    vm->pause.record.moved = c.effort.marked = c.new->live.objects;
    c.effort.scratch_bytes += (uint64_t)(c.free - FIRST_CELL) * CELL_BYTES;
    pause_add_effort(vm, c.effort);
    pause_switch(vm, CLOCK_SWEEP);
    flip(&c);
    pause_trim(vm, idle);
    return STATUS_OK;
}

static bool open_second_space(Vm *vm) {
    Heap *idle = vm->collector_state.data;
    bool opened = heap_open(idle, 0);
    idle->origin = SPACE_BYTES;
    return opened;
}

static void close_second_space(Vm *vm) {
    heap_close(vm->collector_state.data);
}

const Collector copying_collector = {
    .choice = {"copying", "Cheney's two spaces: copies the survivors, breadth first"},
    .traits = {.moves = true, .two_spaces = true},
    .only_strategy = "queue",
    .state_size = sizeof(Heap),
    .open = open_second_space,
    .close = close_second_space,
    .collect = collect,
};

#include "core/phases/tracer.h"

typedef struct Grey {
    Ref object;
    uint32_t slot; /* the next to read, so that a huge record is scanned in pieces */
} Grey;

Tracer tracer_open(Vm *vm, Cell from) {
    return (Tracer){.vm = vm, .from = from, .budget = NO_LIMIT};
}

static void note_grey(const Tracer *tracer, Ref object, bool grey) {
    if (tracer->notes_grey) *(bool *)heap_side(&tracer->vm->heap, object) = grey;
}

void tracer_close(Tracer *tracer) {
    const Grey *greys = tracer->greys.data;
    while (tracer->grey_count > 0) note_grey(tracer, greys[--tracer->grey_count].object, false);
    block_free(&tracer->greys);
    waiting_free(&tracer->waiting);
}

void tracer_report(Tracer *tracer) {
    tracer->effort.scratch_bytes =
        tracer->effort.worklist_peak * sizeof(Grey) + waiting_bytes(&tracer->waiting);
    pause_add_effort(tracer->vm, tracer->effort);
    tracer->vm->pause.record.work += tracer->chores;
    tracer->effort = (Effort){0};
    tracer->chores = 0;
}

/* ---- Colours ---- */

HOT_INLINE void push(Tracer *tracer, Grey grey) {
    if (!block_reserve(&tracer->greys, (tracer->grey_count + 1) * sizeof grey)) {
        tracer->failed = true;
        return;
    }
    ((Grey *)tracer->greys.data)[tracer->grey_count++] = grey;
    tracer->effort.worklist_peak = most(tracer->effort.worklist_peak, tracer->grey_count);
    note_grey(tracer, grey.object, grey.slot == 0);
    vm_log(tracer->vm, EVENT_PUSH, grey.object);
}

HOT_INLINE bool mark(Tracer *tracer, Ref ref) {
    const Heap *heap = &tracer->vm->heap;
    if (ref == NIL || heap_is_marked(heap, ref)) return false;
    set_bit(heap_marks(heap), cell_of(ref));
    tracer->effort.marked++;
    tracer->survivors.objects++;
    tracer->survivors.bytes += heap_bytes(heap, ref);
    waiting_wake(&tracer->waiting, ref);
    vm_log(tracer->vm, EVENT_MARK, ref);
    return true;
}

HOT_INLINE bool shade(Tracer *tracer, Ref ref) {
    if (!mark(tracer, ref)) return false;
    if (has_strong_slots(ref) || kind_of(ref) == KIND_EPHEMERON)
        push(tracer, (Grey){ref, 0});
    else
        vm_log(tracer->vm, EVENT_SCANNED, ref);
    return true;
}

bool tracer_shade(Tracer *tracer, Ref ref) {
    return shade(tracer, ref);
}

bool tracer_blacken(Tracer *tracer, Ref object) {
    if (!mark(tracer, object)) return false;
    vm_log(tracer->vm, EVENT_SCANNED, object);
    return true;
}

void tracer_rescan(Tracer *tracer, Ref object) {
    push(tracer, (Grey){object, 0});
}

/* ---- Scanning ---- */

static void scan_ephemeron(Tracer *tracer, Ref ephemeron) {
    const Heap *heap = &tracer->vm->heap;
    const Ref *slots = heap_words(heap, ephemeron);
    tracer->effort.edges++;
    if (slots[KEY] == NIL) return;
    if (heap_is_marked(heap, slots[KEY]))
        shade(tracer, slots[VALUE]);
    else if (!waiting_add(&tracer->waiting, slots[KEY], ephemeron))
        tracer->failed = true;
}

/* A slot costs at most two units, so this overruns the budget by at most one. */
HOT_INLINE void scan_top(Tracer *tracer, uint64_t budget) {
    Grey grey = ((Grey *)tracer->greys.data)[--tracer->grey_count];
    note_grey(tracer, grey.object, false);
    vm_log(tracer->vm, EVENT_POP, grey.object);
    if (kind_of(grey.object) == KIND_EPHEMERON) scan_ephemeron(tracer, grey.object);

    Slots slots = heap_strong_slots(&tracer->vm->heap, grey.object);
    uint32_t end = (uint32_t)least(slots.count, grey.slot + budget / 2 + budget % 2);
    if (end < slots.count) push(tracer, (Grey){grey.object, end});
    for (uint32_t i = end; i-- > grey.slot;) shade(tracer, slots.at[i]);
    tracer->effort.edges += end - grey.slot;
    tracer->chores += kind_of(grey.object) == KIND_RECORD && slots.count == 0;
    if (end == slots.count) vm_log(tracer->vm, EVENT_SCANNED, grey.object);
}

bool tracer_drain(Tracer *tracer) {
    while (tracer->grey_count > 0 || tracer->waiting.ready) {
        uint64_t budget = tracer_budget_left(tracer);
        if (budget == 0) return false;
        if (tracer->grey_count > 0)
            scan_top(tracer, budget);
        else
            scan_ephemeron(tracer, waiting_take_ready(&tracer->waiting));
    }
    return !tracer->failed;
}

/* ---- Passes ---- */

void tracer_aim_at_roots(Tracer *tracer) {
    RootSet roots = root_set(&tracer->vm->roots);
    for (size_t i = 0; i < SPANS; i++) tracer->unscanned_roots[i] = roots.spans[i].count;
}

/* From the top down: whatever is popped or removed meanwhile, no unscanned root moves up. */
bool tracer_scan_roots(Tracer *tracer) {
    RootSet roots = root_set(&tracer->vm->roots);
    for (size_t i = 0; i < SPANS; i++) {
        size_t *left = &tracer->unscanned_roots[i];
        for (*left = least(*left, roots.spans[i].count); *left > 0; --*left) {
            Ref root = roots.spans[i].refs[*left - 1];
            if (root == NIL && i == SPAN_OPERANDS) continue;
            if (!tracer_drain(tracer) || tracer_budget_left(tracer) == 0) return false;
            tracer->chores += !shade(tracer, root);
        }
    }
    return tracer_drain(tracer);
}

typedef uint64_t Selector(const Heap *heap, size_t group);
typedef void Action(Tracer *tracer, Ref object);

/* Acts on each selected object, in order of address. A group or an object is one chore. */
static bool pass(Tracer *tracer, Selector *select, Action *act) {
    const Heap *heap = &tracer->vm->heap;
    if (tracer->cursor == 0) tracer->cursor = tracer->from;
    while (tracer_drain(tracer)) {
        size_t group = heap_next_group(heap, tracer->cursor / GROUP_CELLS);
        if (group == heap->top) {
            tracer->cursor = 0;
            return true;
        }
        if (tracer_budget_left(tracer) == 0) break;
        tracer->chores++;
        uint64_t objects = select(heap, group);
        if (group == tracer->cursor / GROUP_CELLS) objects &= bits_from(tracer->cursor);
        Ref object = objects ? heap_take_object(heap, group, &objects) : NIL;
        tracer->cursor = object != NIL ? cell_of(object) + 1 : (Cell)(group + 1) * GROUP_CELLS;
        if (object != NIL) act(tracer, object);
    }
    return false;
}

static uint64_t marked_ephemerons(const Heap *heap, size_t group) {
    return heap_group(heap, group)->starts[KIND_EPHEMERON] & heap_marks(heap)[group];
}

static uint64_t white_finalizables(const Heap *heap, size_t group) {
    return heap_group(heap, group)->finalizable & ~heap_marks(heap)[group];
}

static uint64_t weak_objects(const Heap *heap, size_t group) {
    const uint64_t *starts = heap_group(heap, group)->starts;
    return starts[KIND_WEAK] | starts[KIND_EPHEMERON];
}

static void doom(Tracer *tracer, Ref object) {
    if (finalizers_doom(tracer->vm, object) != STATUS_OK) tracer->failed = true;
}

bool tracer_doom(Tracer *tracer) {
    if (tracer->vm->heap.finalizable_objects > 0) return pass(tracer, white_finalizables, doom);
    tracer->cursor = 0;
    return tracer_drain(tracer);
}

void clear_weak_object(Vm *vm, Ref object) {
    Ref *slots = heap_words(&vm->heap, object);
    store_slot(vm, object, &slots[KEY], NIL);
    store_slot(vm, object, &slots[VALUE], NIL);
    vm_log(vm, EVENT_CLEAR, object);
}

/* White ones too, as a finalizer may yet bring them back. */
static void clear_if_key_is_white(Tracer *tracer, Ref object) {
    const Heap *heap = &tracer->vm->heap;
    const Ref *slots = heap_words(heap, object);
    if (slots[KEY] == NIL ? slots[VALUE] != NIL : !heap_is_marked(heap, slots[KEY]))
        clear_weak_object(tracer->vm, object);
}

bool tracer_clear(Tracer *tracer) {
    if (tracer->vm->heap.weak_objects == 0) return tracer_drain(tracer);
    return pass(tracer, weak_objects, clear_if_key_is_white);
}

Status tracer_finish(Tracer *tracer) {
    Vm *vm = tracer->vm;
    if (vm->heap.weak_objects > 0) pass(tracer, marked_ephemerons, scan_ephemeron);
    size_t first_doomed = vm->roots.table_size;
    if (tracer_doom(tracer) && tracer_clear(tracer)) {
        const Ref *table = vm->roots.table.data;
        for (size_t i = vm->roots.table_size; i-- > first_doomed; tracer_drain(tracer))
            shade(tracer, table[i]);
    }
    vm->finalizers.held = false;
    tracer_report(tracer);
    return tracer->failed ? STATUS_NO_MEMORY : STATUS_OK;
}

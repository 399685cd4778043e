#include "core/phases/weak.h"

typedef uint64_t Selector(const Heap *heap, size_t group);
typedef void Action(Tracer *tracer, Ref object);

/* Acts on each selected object, in order of address. A group or an object is one unit of work. */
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
        tracer->other_work++;
        uint64_t objects = select(heap, group) & group_cells_from(group, tracer->cursor);
        Ref object = objects ? heap_take_object(heap, group, &objects) : NIL;
        tracer->cursor = object != NIL ? cell_of(object) + 1 : (Cell)(group + 1) * GROUP_CELLS;
        if (object != NIL) act(tracer, object);
    }
    return false;
}

/* ---- Finalizers ---- */

static uint64_t white_finalizables(const Heap *heap, size_t group) {
    return heap_group(heap, group)->finalizable & ~heap_marks(heap)[group];
}

static void queue_finalizer(Tracer *tracer, Ref object) {
    if (finalizers_queue(tracer->vm, object) != STATUS_OK) tracer->failed = true;
}

bool queue_finalizers(Tracer *tracer) {
    if (tracer->vm->heap.finalizable_objects > 0)
        return pass(tracer, white_finalizables, queue_finalizer);
    tracer->cursor = 0;
    return tracer_drain(tracer);
}

/* ---- Weak slots ---- */

void clear_weak_object(Vm *vm, Ref object) {
    Ref *slots = heap_words(&vm->heap, object);
    store_slot(vm, object, &slots[KEY], NIL);
    store_slot(vm, object, &slots[VALUE], NIL);
    vm_log(vm, EVENT_CLEAR, object);
}

/* White ones too, as a finalizer may yet bring them back. */
static uint64_t weak_objects(const Heap *heap, size_t group) {
    const uint64_t *starts = heap_group(heap, group)->starts;
    return starts[KIND_WEAK] | starts[KIND_EPHEMERON];
}

static void clear_if_key_is_white(Tracer *tracer, Ref object) {
    const Heap *heap = &tracer->vm->heap;
    const Ref *slots = heap_words(heap, object);
    if (slots[KEY] == NIL ? slots[VALUE] != NIL : !heap_is_marked(heap, slots[KEY]))
        clear_weak_object(tracer->vm, object);
}

bool clear_weak_slots(Tracer *tracer) {
    if (tracer->vm->heap.weak_objects == 0) return tracer_drain(tracer);
    return pass(tracer, weak_objects, clear_if_key_is_white);
}

Status queue_finalizers_and_clear(Vm *vm, Cell from) {
    Tracer tracer = tracer_open(vm, from);
    bool done = queue_finalizers(&tracer) && clear_weak_slots(&tracer);
    tracer_report(&tracer);
    tracer_close(&tracer);
    return done ? STATUS_OK : STATUS_NO_MEMORY;
}

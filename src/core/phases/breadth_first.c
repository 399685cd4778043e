/* Marking in the order in which Cheney's loop would copy, for a collector that then gives the
 * survivors new addresses. The list of those reached is the queue, and is kept. */
#include "core/phases/phases.h"

typedef struct Search {
    Heap *heap;
    Log *log;
    Ref *reached;
    size_t count;
} Search;

HOT_INLINE void reach(Search *search, Ref ref, Via via) {
    if (ref == NIL || heap_is_marked(search->heap, ref)) return;
    set_bit(heap_marks(search->heap), cell_of(ref));
    __builtin_prefetch(heap_words(search->heap, ref));
    search->reached[search->count++] = ref;
    log_via(search->log, search->heap, EVENT_MARK, ref, via);
    log_event(search->log, search->heap, EVENT_PUSH, ref);
}

static Effort search_from(Search search, const RootSet *roots) {
    for (size_t span = 0; span < SPANS; span++) {
        for (size_t i = 0; i < roots->spans[span].count; i++)
            reach(&search, roots->spans[span].refs[i],
                  via_root(search.log, search.heap, roots, span, i));
    }
    uint64_t edges = 0, widest = 0;
    for (size_t scanned = 0; scanned < search.count; scanned++) {
        Ref object = search.reached[scanned];
        widest = most(widest, search.count - scanned);
        log_event(search.log, search.heap, EVENT_POP, object);
        Slots slots = heap_strong_slots(search.heap, object);
        for (uint32_t i = 0; i < slots.count; i++) reach(&search, slots.at[i], via_slot(object, i));
        edges += slots.count;
        log_event(search.log, search.heap, EVENT_SCANNED, object);
    }
    return (Effort){search.count, edges, widest, search.count * sizeof(Ref)};
}

/* What ephemerons and finalizers keep comes last, in order of cells. */
static void list_the_rest(Heap *heap, Scope scope, Order *order) {
    Ref *listed = order->refs.data;
    for (size_t i = 0; i < order->count; i++) clear_bit(heap_marks(heap), cell_of(listed[i]));
    FOR_EACH_GROUP_IN(group, heap, scope) {
        for (uint64_t rest = judged_in(heap, scope, group) & heap_marks(heap)[group]; rest;)
            listed[order->count++] = heap_take_object(heap, group, &rest);
    }
    for (size_t i = 0; i < order->count; i++) set_bit(heap_marks(heap), cell_of(listed[i]));
}

Status mark_in_order(Vm *vm, Scope scope, Order *order) {
    size_t bytes = vm->heap.live.objects * sizeof(Ref);
    buffer_trim(&order->refs, bytes);
    if (!buffer_reserve(&order->refs, bytes)) return STATUS_NO_MEMORY;
    RootSet roots = begin_marking_scope(vm, scope);
    Effort effort = search_from((Search){&vm->heap, &vm->log, order->refs.data, 0}, &roots);
    pause_add_effort(vm, effort);
    order->count = effort.marked;

    uint64_t marked = vm->pause.record.effort.marked;
    TRY(finish_marking(vm, scope));
    if (vm->pause.record.effort.marked > marked) list_the_rest(&vm->heap, scope, order);
    return check_marking(vm, scope);
}

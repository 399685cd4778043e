/* Marking in the order in which Cheney's loop would copy, for a collector that then gives the
 * survivors new addresses. The list of those reached is the queue, and is kept. */
#include "core/base/processor.h"
#include "core/phases/phases.h"

typedef struct Search {
    const Heap *heap;
    uint64_t *marks;
    Log *log; /* NULL unless someone watches */
    Ref *reached;
    size_t count;
} Search;

HOT_INLINE void reach(Search *search, Ref ref, Via via) {
    if (ref == NIL || test_bit(search->marks, cell_of(ref))) return;
    set_bit(search->marks, cell_of(ref));
    search->reached[search->count++] = ref;
    if (!search->log) return;
    log_via(search->log, search->heap, EVENT_MARK, ref, via);
    log_event(search->log, search->heap, EVENT_PUSH, ref);
}

HOT_INLINE Effort search_from(Vm *vm, Log *log, const RootSet *roots, Ref *reached) {
    const Heap *heap = &vm->heap;
    Search search = {heap, heap_marks(heap), log, reached, 0};
    for (size_t span = 0; span < SPANS; span++) {
        for (size_t i = 0; i < roots->spans[span].count; i++)
            reach(&search, roots->spans[span].refs[i], via_root(&vm->log, heap, roots, span, i));
    }
    uint64_t edges = 0, widest = 0;
    for (size_t scanned = 0; scanned < search.count; scanned++) {
        Ref object = reached[scanned];
        __builtin_prefetch(heap_words(heap, soon_in((Span){reached, search.count}, scanned)));
        widest = most(widest, search.count - scanned);
        if (log) log_event(log, heap, EVENT_POP, object);
        Slots slots = heap_strong_slots(heap, object);
        for (uint32_t i = 0; i < slots.count; i++) reach(&search, slots.at[i], via_slot(object, i));
        edges += slots.count;
        if (log) log_event(log, heap, EVENT_SCANNED, object);
    }
    return (Effort){search.count, edges, widest, search.count * sizeof(Ref)};
}

/* The compiler drops the log from the second. */
BIT_LOOP static Effort search(Vm *vm, const RootSet *roots, Ref *reached) {
    if (vm->log.watched) return search_from(vm, &vm->log, roots, reached);
    return search_from(vm, NULL, roots, reached);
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
    Effort effort = search(vm, &roots, order->refs.data);
    pause_add_effort(vm, effort);
    order->count = effort.marked;

    uint64_t marked = vm->pause.record.effort.marked;
    TRY(finish_marking(vm, scope));
    if (vm->pause.record.effort.marked > marked) list_the_rest(&vm->heap, scope, order);
    return check_marking(vm, scope);
}

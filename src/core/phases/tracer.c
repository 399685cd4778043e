#include "core/phases/tracer.h"

#include "core/base/invariant.h"
#include "core/base/processor.h"

typedef struct Grey {
    Ref object;
    uint32_t slot; /* the next to read, so that a huge record is scanned in pieces */
} Grey;

Tracer tracer_open(Vm *vm, Cell from) {
    return (Tracer){.vm = vm, .from = from, .budget = NO_LIMIT};
}

static void flag_grey(const Tracer *tracer, Ref object, bool grey) {
    if (tracer->flags_grey) *(bool *)heap_side(&tracer->vm->heap, object) = grey;
}

void tracer_close(Tracer *tracer) {
    const Grey *greys = tracer->greys.data;
    while (tracer->grey_count > 0) flag_grey(tracer, greys[--tracer->grey_count].object, false);
    buffer_free(&tracer->greys);
    waiting_free(&tracer->waiting);
}

bool tracer_trim(Tracer *tracer, Budget *budget) {
    INVARIANT(tracer->grey_count == 0);
    return buffer_trim_within(&tracer->greys, 0, budget) && waiting_trim(&tracer->waiting, budget);
}

void tracer_report(Tracer *tracer) {
    tracer->effort.scratch_bytes =
        tracer->effort.worklist_peak * sizeof(Grey) + waiting_bytes(&tracer->waiting);
    pause_add_effort(tracer->vm, tracer->effort);
    tracer->vm->pause.record.work += tracer->other_work;
    tracer->effort = (Effort){0};
    tracer->other_work = 0;
}

/* ---- Colours ---- */

HOT_INLINE void push(Tracer *tracer, Grey grey) {
    if (!buffer_reserve_in_small_pages(&tracer->greys, (tracer->grey_count + 1) * sizeof grey)) {
        tracer->failed = true;
        return;
    }
    ((Grey *)tracer->greys.data)[tracer->grey_count++] = grey;
    tracer->effort.worklist_peak = most(tracer->effort.worklist_peak, tracer->grey_count);
    flag_grey(tracer, grey.object, grey.slot == 0);
    log_via(&tracer->vm->log, &tracer->vm->heap, EVENT_PUSH, grey.object,
            because(grey.slot > 0 ? REASON_REST : REASON_NONE));
}

HOT_INLINE bool mark(Tracer *tracer, Ref ref, Via via) {
    const Heap *heap = &tracer->vm->heap;
    if (ref == NIL || heap_is_marked(heap, ref)) return false;
    set_bit(heap_marks(heap), cell_of(ref));
    tracer->effort.marked++;
    tracer->survivors.objects++;
    tracer->survivors.bytes += heap_bytes(heap, ref);
    waiting_wake(&tracer->waiting, ref);
    log_via(&tracer->vm->log, heap, EVENT_MARK, ref, via);
    return true;
}

HOT_INLINE bool shade(Tracer *tracer, Ref ref, Via via) {
    if (!mark(tracer, ref, via)) return false;
    if (has_strong_slots(ref) || kind_of(ref) == KIND_EPHEMERON)
        push(tracer, (Grey){ref, 0});
    else
        vm_log(tracer->vm, EVENT_SCANNED, ref);
    return true;
}

bool tracer_shade(Tracer *tracer, Ref ref, Via via) {
    return shade(tracer, ref, via);
}

bool tracer_blacken(Tracer *tracer, Ref object, Via via) {
    if (!mark(tracer, object, via)) return false;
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
        shade(tracer, slots[VALUE], because_of_slot(REASON_EPHEMERON, ephemeron, VALUE));
    else if (!waiting_add(&tracer->waiting, slots[KEY], ephemeron))
        tracer->failed = true;
}

/* A slot costs at most two units, so this overruns the budget by at most one. */
HOT_INLINE void scan_top(Tracer *tracer, uint64_t budget) {
    Grey grey = ((Grey *)tracer->greys.data)[--tracer->grey_count];
    flag_grey(tracer, grey.object, false);
    vm_log(tracer->vm, EVENT_POP, grey.object);
    if (kind_of(grey.object) == KIND_EPHEMERON) scan_ephemeron(tracer, grey.object);

    Slots slots = heap_strong_slots(&tracer->vm->heap, grey.object);
    uint32_t end = (uint32_t)least(slots.count, grey.slot + budget / 2 + budget % 2);
    if (end < slots.count) push(tracer, (Grey){grey.object, end});
    for (uint32_t i = end; i-- > grey.slot;) shade(tracer, slots.at[i], via_slot(grey.object, i));
    tracer->effort.edges += end - grey.slot;
    tracer->other_work += kind_of(grey.object) == KIND_RECORD && slots.count == 0;
    if (end == slots.count) vm_log(tracer->vm, EVENT_SCANNED, grey.object);
}

/* What scan_top does, for as long as that is the commonest case: a pair, for which there is room
 * and budget, while nothing is logged, flagged or waiting. It takes a third of the time. */
BIT_LOOP static void scan_plain_pairs(Tracer *tracer) {
    enum { MOST_UNITS = 4 };
    const Heap *heap = &tracer->vm->heap;
    uint64_t *marks = heap_marks(heap);
    Grey *first = tracer->greys.data, *top = first + tracer->grey_count, *peak = top;
    const Grey *end = first + tracer->greys.size / sizeof(Grey);
    uint64_t budget = tracer_budget_left(tracer), marked = 0, edges = 0;
    while (top > first && top < end && marked + edges + MOST_UNITS <= budget) {
        const Ref *slots = heap_words(heap, top[-1].object);
        if (top[-1].slot > 0 || kind_of(top[-1].object) != KIND_PAIR ||
            kind_of(slots[0] | slots[1]) != KIND_PAIR)
            break;
        top--;
        edges += 2;
#pragma GCC unroll 2
        for (int i = 2; i-- > 0;) {
            if (slots[i] == NIL || test_bit(marks, cell_of(slots[i]))) continue;
            set_bit(marks, cell_of(slots[i]));
            *top++ = (Grey){slots[i], 0};
            marked++;
        }
        peak = top > peak ? top : peak;
    }
    tracer->grey_count = (size_t)(top - first);
    if (marked > 0)
        tracer->effort.worklist_peak = most(tracer->effort.worklist_peak, (uint64_t)(peak - first));
    tracer->effort.marked += marked;
    tracer->effort.edges += edges;
    tracer->survivors.objects += marked;
    tracer->survivors.bytes += marked * PAIR_BYTES;
}

HOT_INLINE bool is_plain_pair_on_top(const Tracer *tracer) {
    Ref object = ((const Grey *)tracer->greys.data)[tracer->grey_count - 1].object;
    const Ref *slots = heap_words(&tracer->vm->heap, object);
    return kind_of(object) == KIND_PAIR && kind_of(slots[0] | slots[1]) == KIND_PAIR &&
           !tracer->vm->log.watched && !tracer->flags_grey && tracer->waiting.key_count == 0;
}

bool tracer_drain(Tracer *tracer) {
    while (tracer->grey_count > 0 || tracer->waiting.ready) {
        if (tracer->grey_count > 0 && is_plain_pair_on_top(tracer)) scan_plain_pairs(tracer);
        if (tracer->grey_count == 0 && !tracer->waiting.ready) break;
        uint64_t budget = tracer_budget_left(tracer);
        if (budget == 0) return false;
        if (tracer->grey_count > 0)
            scan_top(tracer, budget);
        else
            scan_ephemeron(tracer, waiting_take_ready(&tracer->waiting));
    }
    return !tracer->failed;
}

/* ---- Roots ---- */

void tracer_begin_roots(Tracer *tracer) {
    RootSet roots = root_set(&tracer->vm->roots);
    for (size_t i = 0; i < SPANS; i++) tracer->unscanned_roots[i] = roots.spans[i].count;
}

/* Each span is scanned from its end. When the program pops or removes a root meanwhile, others can
 * only move towards the start, so none is missed. */
bool tracer_scan_roots(Tracer *tracer) {
    RootSet roots = root_set(&tracer->vm->roots);
    for (size_t i = 0; i < SPANS; i++) {
        size_t *left = &tracer->unscanned_roots[i];
        for (*left = least(*left, roots.spans[i].count); *left > 0; --*left) {
            Ref root = roots.spans[i].refs[*left - 1];
            if (root == NIL && i == SPAN_OPERANDS) continue;
            if (!tracer_drain(tracer) || tracer_budget_left(tracer) == 0) return false;
            Via via = via_root(&tracer->vm->log, &tracer->vm->heap, &roots, i, *left - 1);
            tracer->other_work += !shade(tracer, root, via);
        }
    }
    return tracer_drain(tracer);
}

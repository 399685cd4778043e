/* The shape of what the roots reach through strong slots, and what keeps most of it alive. */
#include <stdlib.h>

#include "core/inspect/dominators.h"
#include "core/inspect/walk.h"
#include "core/survey/survey.h"
#include "core/vm/vm.h"

static uint64_t fan_out(const Heap *heap, Ref object) {
    Slots slots = heap_strong_slots(heap, object);
    uint64_t count = 0;
    for (uint32_t i = 0; i < slots.count; i++) count += slots.at[i] != NIL;
    return count;
}

static uint64_t depth_of(const Walk *walk, size_t index) {
    uint64_t depth = 0;
    while ((index = walk_visit(walk, index)->parent) != NO_PARENT) depth++;
    return depth;
}

/* The walk has the objects in order of depth. */
static void measure_shape(Vm *vm, const Walk *walk, Survey *survey) {
    Ref widest = NIL;
    for (size_t i = 0; i < walk->count; i++) {
        Ref object = walk_visit(walk, i)->object;
        uint64_t width = fan_out(&vm->heap, object);
        survey->bytes += heap_bytes(&vm->heap, object);
        survey->references += width;
        survey->leaves += width == 0;
        if (widest != NIL && width <= survey->fan_out_max) continue;
        survey->fan_out_max = width;
        widest = object;
    }
    if (widest == NIL) return;
    survey->objects = walk->count;
    survey->depth_median = depth_of(walk, (walk->count - 1) / 2);
    survey->depth_max = depth_of(walk, walk->count - 1);
    survey->widest = vm_id(vm, widest);
    handles_track(&vm->heap, widest);
}

typedef struct Candidate {
    Retainer retainer;
    Ref object;
} Candidate;

static int largest_first(const void *a, const void *b) {
    const Retainer *first = a, *second = b;
    if (first->bytes != second->bytes) return first->bytes > second->bytes ? -1 : 1;
    if (first->objects != second->objects) return first->objects > second->objects ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

/* Sorts twice as many as are wanted at a time, and keeps the better half. */
static size_t choose_largest(const Vm *vm, const Dominators *tree, Candidate *best, size_t wanted) {
    const Ref *objects = tree->objects.data;
    const Tally *retained = tree->retained.data;
    size_t count = 0;
    bool has_cutoff = false;
    for (uint32_t i = 1; i < tree->count; i++) {
        best[count] = (Candidate){{vm_id(vm, objects[i]), retained[i].objects, retained[i].bytes},
                                  objects[i]};
        if (has_cutoff && largest_first(&best[count], &best[wanted - 1]) > 0) continue;
        if (++count < 2 * wanted) continue;
        qsort(best, count, sizeof *best, largest_first);
        count = wanted;
        has_cutoff = true;
    }
    qsort(best, count, sizeof *best, largest_first);
    return least(count, wanted);
}

static Status find_retainers(Vm *vm, size_t wanted, Survey *survey, Buffer *retainers) {
    Dominators tree = {0};
    Buffer candidates = {0};
    Status status = dominators_build(vm, &tree);
    if (!buffer_resize(&candidates, 2 * wanted * sizeof(Candidate)) ||
        !buffer_resize(retainers, wanted * sizeof(Retainer)))
        status = STATUS_NO_MEMORY;
    Candidate *best = candidates.data;
    if (status == STATUS_OK) survey->retainer_count = choose_largest(vm, &tree, best, wanted);
    for (size_t i = 0; i < survey->retainer_count; i++) {
        ((Retainer *)retainers->data)[i] = best[i].retainer;
        handles_track(&vm->heap, best[i].object);
    }
    buffer_free(&candidates);
    dominators_free(&tree);
    return status;
}

Status vm_survey(Vm *vm, size_t wanted, Survey *survey, Buffer *retainers) {
    Walk walk = {.strong_only = true};
    *survey = (Survey){0};
    Status status = walk_run(vm, &walk);
    if (status == STATUS_OK) measure_shape(vm, &walk, survey);
    walk_free(&walk);
    TRY(status);
    wanted = least(wanted, survey->objects);
    return wanted == 0 ? STATUS_OK : find_retainers(vm, wanted, survey, retainers);
}

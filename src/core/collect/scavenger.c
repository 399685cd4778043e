/* scavenger: a copying nursery in which objects grow older, after Ungar.
 *
 * A minor collection copies the young survivors to the nursery's other half. An object that was
 * born just before it has had no time to die, so it is promoted to the old space only when it has
 * survived `tenure` times. A full collection collects the old space, and then promotes them all.
 *
 * Invariant: every old slot that holds a young object is remembered. What the old space cannot
 *            place stays young, so promotion never fails.
 * Time:      a minor collection copies the young survivors and visits the remembered slots.
 * Space:     the nursery's idle half, and what the old space wastes. */
#include <inttypes.h>

#include "core/barrier/barriers.h"
#include "core/base/processor.h"
#include "core/phases/generations.h"
#include "core/space/immix.h"
#include "core/space/spaces.h"

enum { LARGEST_USUAL_NURSERY = 4 << 20, NURSERY_DIVISOR = 8 };

typedef struct Scavenger {
    Space *nursery, *old;
    Order survivors;
    uint64_t end_of_aged; /* in the nursery, what lies below this has survived before */
    bool old_space_refused;
} Scavenger;

static Scavenger *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

/* ---- Scavenging ---- */

static uint8_t *age_of(const Vm *vm, Ref object) {
    return heap_side(&vm->heap, object);
}

HOT_INLINE uint64_t survivals_of(const Vm *vm, Ref object) {
    const Scavenger *s = state_of(vm);
    uint64_t address = *heap_address(&vm->heap, object);
    return lies_in(s->nursery->range, address) && address < s->end_of_aged ? *age_of(vm, object)
                                                                           : 0;
}

/* An object that was too large for the nursery was born elsewhere, and is promoted where it is. */
HOT_INLINE void scavenge(Vm *vm, Ref object, Range from, uint64_t tenure) {
    Scavenger *s = state_of(vm);
    uint64_t address = *heap_address(&vm->heap, object);
    uint64_t age = survivals_of(vm, object) + 1;
    if (!lies_in(from, address) || (age >= tenure && evacuate(vm, object, s->old))) {
        promote(vm, object);
        return;
    }
    s->old_space_refused |= age >= tenure;
    evacuate(vm, object, s->nursery);
    *age_of(vm, object) = (uint8_t)least(age, UINT8_MAX);
    log_number(&vm->log, &vm->heap, EVENT_AGE, object, age);
}

HOT_INLINE void prefetch_for_scavenging(const Vm *vm, Ref object) {
    __builtin_prefetch(heap_address(&vm->heap, object));
    __builtin_prefetch(heap_words(&vm->heap, object));
    __builtin_prefetch(age_of(vm, object));
}

BIT_LOOP static void scavenge_survivors(Vm *vm, Scope scope, uint64_t tenure) {
    Scavenger *s = state_of(vm);
    const Heap *heap = &vm->heap;
    const Span survivors = {s->survivors.refs.data, s->survivors.count};
    log_phase(&vm->log, PHASE_EVACUATE);
    semispace_flip(s->nursery);
    Range from = semispace_idle_half(s->nursery);
    s->old_space_refused = false;
    for (size_t i = 0; i < survivors.count; i++) {
        prefetch_for_scavenging(vm, soon_in(survivors, i));
        if (heap_is_young(heap, survivors.refs[i])) scavenge(vm, survivors.refs[i], from, tenure);
    }
    s->end_of_aged = s->nursery->cursor.start;

    for (size_t i = 0; scope.is_minor && s->nursery->occupied > 0 && i < survivors.count; i++)
        if (heap_is_old(heap, survivors.refs[i])) remember_young_targets(vm, survivors.refs[i]);
    end_generation(vm, scope);
}

static Status collect_minor(Vm *vm) {
    Scope young;
    TRY(begin_minor(vm, &young));
    TRY(mark_in_order(vm, young, &state_of(vm)->survivors));
    sweep_phase(vm, young);
    scavenge_survivors(vm, young, vm->config.tenure);
    return STATUS_OK;
}

static Status collect(Vm *vm) {
    Space *old = state_of(vm)->old;
    TRY(mark_in_order(vm, WHOLE_HEAP, &state_of(vm)->survivors));
    if (vm->config.old_space == OLD_IMMIX && immix_is_fragmented(old))
        evacuate_sparse_blocks(vm, old);
    sweep_phase(vm, WHOLE_HEAP);
    if (vm->config.old_space == OLD_COPYING) evacuate_to_other_half(vm, old);
    scavenge_survivors(vm, WHOLE_HEAP, 0);
    return STATUS_OK;
}

/* ---- Which collection ---- */

static int64_t free_in_old_space(const Vm *vm) {
    Space *old = state_of(vm)->old;
    if (vm->config.old_space == OLD_IMMIX) return immix_free_bytes(old);
    if (vm->config.old_space == OLD_COPYING) return (int64_t)size_of(old->cursor);
    return (int64_t)(size_of(old->range) - old->occupied - old->slack);
}

static bool is_minor_enough(const Vm *vm, const Shortage *shortage) {
    const Scavenger *s = state_of(vm);
    if (shortage->space ? shortage->space != s->nursery : have_old_objects_taken_half(vm))
        return false;
    return !s->old_space_refused && free_in_old_space(vm) >= (int64_t)size_of(s->nursery->range);
}

/* A nursery that is full of survivors empties only as they age, so it gets `tenure` tries. */
static Status relieve(Vm *vm, Shortage *shortage) {
    for (uint64_t tries = 0; tries < vm->config.tenure && is_minor_enough(vm, shortage); tries++)
        TRY(collect_for(vm, shortage, PAUSE_MINOR));
    TRY(collect_for(vm, shortage, PAUSE_FULL));
    if (vm->config.old_space != OLD_IMMIX) return STATUS_OK;
    return defragment_for(vm, shortage, state_of(vm)->old);
}

/* ---- Its parts ---- */

/* A free list holds large objects itself. */
static Space *add_old_space(Vm *vm, Range range) {
    if (vm->config.old_space == OLD_MARK_SWEEP)
        return vm_add_space(vm, allocator_at(vm->config.allocator), range);
    Space *old = vm->config.old_space == OLD_IMMIX ? vm_add_immix_space(vm, range)
                                                   : vm_add_space(vm, &semispace, range);
    return old && vm_add_large_object_space(vm, old) ? old : NULL;
}

static Status open_parts(Vm *vm) {
    Scavenger *s = state_of(vm);
    uint64_t end = vm_whole_range(vm).end, half = vm->config.nursery_size;
    if (half == 0) half = least(end / NURSERY_DIVISOR, LARGEST_USUAL_NURSERY);
    half = align_down(half, vm->config.alignment);
    if (2 * half >= end)
        return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                         "two halves of nursery_size %" PRIu64
                         " leave the old space no room in a heap_size of %" PRIu64,
                         vm->config.nursery_size, end);
    uint64_t old_end = vm->config.heap_size > 0 ? end - 2 * half : end;
    uint64_t start = align_up(old_end, vm->config.alignment);

    s->nursery = vm_add_space(vm, &semispace, (Range){start, start + 2 * half});
    s->old = s->nursery ? add_old_space(vm, (Range){0, old_end}) : NULL;
    if (!s->old || !add_remembering_barrier(vm)) return STATUS_NO_MEMORY;
    semispace_name_halves(s->nursery, "nursery 1", "nursery 2");
    s->nursery->largest_object = least(least(half, LARGEST_COPIED), s->old->largest_object);
    s->nursery->largest_request = half;
    s->old->sits_out_minors = true;
    return STATUS_OK;
}

static void close_survivors(Vm *vm) {
    buffer_free(&state_of(vm)->survivors.refs);
}

const Collector scavenger_collector = {
    .choice = {"scavenger", "Copies young survivors within a nursery, until they are old enough"},
    .traits = {.moves = true,
               .generations = true,
               .barriers = REMEMBERING_CHOICES,
               .options = {"nursery_size", "tenure", "old_space", "block_size", "line_size",
                           "defrag", "barrier"}},
    .only_strategy = "queue",
    .state_size = sizeof(Scavenger),
    .side_size = sizeof(uint8_t),
    .open = open_parts,
    .close = close_survivors,
    .collect = collect,
    .collect_minor = collect_minor,
    .relieve = relieve,
    .age = survivals_of,
};

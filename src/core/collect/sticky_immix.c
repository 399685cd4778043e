/* sticky-immix: Immix with generations, and with no nursery.
 *
 * Marks stick. An object that has survived once keeps its mark, and so do its lines. A minor
 * collection then finds only the young survivors, wherever they lie, and moves nothing. Old garbage
 * piles up, until a full collection clears every mark.
 *
 * Invariant: between collections exactly the old objects are marked, and every old slot that holds
 *            a young object is remembered.
 * Time:      a minor collection visits the young survivors and the remembered slots, and looks at
 *            each line. The program pays a test at each write.
 * Space:     that of Immix, and the old garbage. */
#include "core/barrier/barriers.h"
#include "core/phases/generations.h"
#include "core/space/immix.h"

/* A minor collection must have left this much free, and there must have been this much new. */
static const double LEAST_YIELD = 0.3;  /* of what the last full one left */
static const double LEAST_SHARE = 0.05; /* of the heap */

typedef struct Sticky {
    Space *blocks;
    int64_t free_after_full;
    bool minor_fell_short;
    uint64_t allocated_before; /* bytes, as the last collection began */
} Sticky;

static Sticky *state_of(const Vm *vm) {
    return vm->collector_state.data;
}

static Status open_parts(Vm *vm) {
    Space *blocks = vm_add_immix_space(vm, vm_whole_range(vm));
    *state_of(vm) = (Sticky){blocks, .free_after_full = (int64_t)vm_whole_range(vm).end};
    bool opened = blocks && vm_add_large_object_space(vm, blocks) && add_remembering_barrier(vm);
    return opened ? STATUS_OK : STATUS_NO_MEMORY;
}

static void sweep_and_promote(Vm *vm, Scope scope) {
    sweep_phase(vm, scope);
    promote_all(vm, scope);
    end_generation(vm, scope);

    Sticky *s = state_of(vm);
    int64_t free_bytes = immix_free_bytes(s->blocks);
    if (!scope.is_minor) s->free_after_full = free_bytes;
    s->minor_fell_short =
        scope.is_minor && ((double)free_bytes < LEAST_YIELD * (double)s->free_after_full ||
                           (double)free_bytes < LEAST_SHARE * (double)vm->config.heap_size);
    s->allocated_before = vm->allocated_bytes;
}

static Status collect_minor(Vm *vm) {
    Scope young;
    TRY(begin_minor(vm, &young));
    TRY(mark_phase(vm, young));
    sweep_and_promote(vm, young);
    return STATUS_OK;
}

static Status collect(Vm *vm) {
    Space *blocks = state_of(vm)->blocks;
    TRY(mark_phase(vm, WHOLE_HEAP));
    if (immix_is_fragmented(blocks)) evacuate_sparse_blocks(vm, blocks);
    sweep_and_promote(vm, WHOLE_HEAP);
    return STATUS_OK;
}

/* If little fitted since the last collection, the holes are too small, and a minor one would find
 * the same ones again. */
static bool is_minor_promising(const Vm *vm) {
    const Sticky *s = state_of(vm);
    double fresh = (double)(vm->allocated_bytes - s->allocated_before);
    return !s->minor_fell_short && fresh >= LEAST_SHARE * (double)vm->config.heap_size;
}

static Status relieve(Vm *vm, Shortage *shortage) {
    Space *blocks = state_of(vm)->blocks;
    if (!shortage->space && !have_old_objects_taken_half(vm))
        TRY(collect_for(vm, shortage, PAUSE_MINOR));
    else if (shortage->space == blocks && is_minor_promising(vm))
        TRY(collect_for(vm, shortage, immix_is_fragmented(blocks) ? PAUSE_FULL : PAUSE_MINOR));
    TRY(collect_for(vm, shortage, PAUSE_FULL));
    return defragment_for(vm, shortage, blocks);
}

const Collector sticky_immix_collector = {
    .choice = {"sticky-immix",
               "Immix whose survivors keep their marks, so that most collections are minor"},
    .traits = {.moves = true,
               .generations = true,
               .barriers = REMEMBERING_CHOICES,
               .options = {"block_size", "line_size", "defrag", "barrier"}},
    .state_size = sizeof(Sticky),
    .open = open_parts,
    .collect = collect,
    .collect_minor = collect_minor,
    .relieve = relieve,
};

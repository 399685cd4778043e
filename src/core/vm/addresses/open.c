/* An address space's beginning and end, and its figures. */
#include "core/mirror/mirror.h"
#include "core/vm/addresses/state.h"

SpaceFigures vm_space_figures(const Vm *vm) {
    Addresses *addresses = vm->addresses;
    if (vm->config.collector == CHOICE_HOST)
        return (SpaceFigures){.is_simulated = true,
                              .occupied_bytes = mirror_state(vm).used * WORD_BYTES};
    if (!addresses) return (SpaceFigures){0};
    (void)settle(addresses);
    const Space *space = &addresses->space;
    uint64_t reserve = vm->collector.traits.two_spaces ? space->top - space->base : 0;
    return (SpaceFigures){.is_simulated = true,
                          .has_holes = !vm->collector.traits.moves,
                          .occupied_bytes = addresses->occupied,
                          .free_bytes = space->size - addresses->occupied - reserve,
                          .largest_block = space->allocator->largest_block(space)};
}

bool addresses_open(Vm *vm) {
    const Traits *traits = &vm->collector.traits;
    const Allocator *allocator = traits->two_spaces ? &semispace_allocator
                                 : traits->moves    ? &bump_allocator
                                                    : allocator_at(vm->config.allocator);
    Buffer self = {0};
    if (!buffer_resize(&self, sizeof(Addresses))) return false;
    Addresses *addresses = vm->addresses = self.data;
    addresses->self = self;
    vm->placement = &simulated_placement;
    if (!space_open(&addresses->space, allocator, vm->config.heap_size, vm->config.alignment))
        return false;
    for (Kind kind = 0; kind < KINDS; kind++)
        addresses->block_of_kind[kind] = block_size(&addresses->space, bytes_for(kind));
    addresses->cycle_due = (vm->config.heap_size + 1) / 2;
    return true;
}

void addresses_close(Vm *vm) {
    Addresses *addresses = vm->addresses;
    if (!addresses) return;
    space_close(&addresses->space);
    map_free(&addresses->large);
    Buffer blocks[] = {addresses->table, addresses->taken.runs, addresses->released.runs,
                       addresses->fullest_block, addresses->self};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) buffer_free(&blocks[i]);
}

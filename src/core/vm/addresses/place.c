/* Taking blocks for new objects, and collecting when they do not fit. */
#include <inttypes.h>
#include <stdio.h>

#include "core/vm/addresses/state.h"
#include "core/vm/policy.h"

static void cancel(Vm *vm, const Request *request) {
    (void)request;
    Addresses *addresses = vm->addresses;
    const Run *taken = addresses->taken.runs.data;
    for (size_t i = 0; i < addresses->taken.count; i++) append_run(&addresses->released, taken[i]);
    addresses->taken.count = 0;
    addresses->space.rover = addresses->rover_before;
    (void)settle(addresses);
}

/* Adds blocks for the objects from `index` on, and moves it past them. */
HOT_INLINE Status take_run(Vm *vm, const Request *request, uint64_t *index) {
    Addresses *addresses = vm->addresses;
    Space *space = &addresses->space;
    Run run = {.block = block_size(space, request_size_at(request, *index).bytes)};
    uint64_t alike = request->size_at ? 1 : request->total.objects - *index;
    if (!buffer_reserve(&addresses->taken.runs, (addresses->taken.count + 1) * sizeof run))
        return STATUS_NO_MEMORY;
    if (stays_put(vm, run.block) &&
        !map_reserve(&addresses->large,
                     addresses->large.count +
                         least(*index + 1, space->large_bytes / LARGEST_COPIED + 1)))
        return STATUS_NO_MEMORY;
    TRY(space->allocator->place(space, alike, &run));
    addresses->wanted = run.size == 0 ? run.block : 0;
    if (run.size > 0) append_run(&addresses->taken, run);
    *index += run.size == run.block ? 1 : run.size / run.block;
    return STATUS_OK;
}

/* Takes a block for every object, or else none, and then `wanted` says which did not fit. */
static Status take(Vm *vm, const Request *request) {
    Addresses *addresses = vm->addresses;
    TRY(prepare(vm, addresses, request->total.objects, request->cells));
    addresses->rover_before = addresses->space.rover;
    for (uint64_t index = 0; index < request->total.objects;) {
        Status status = take_run(vm, request, &index);
        if (status == STATUS_OK && addresses->wanted == 0) continue;
        cancel(vm, request);
        return status;
    }
    return STATUS_OK;
}

static void place(Vm *vm, Cell first, Cell end) {
    (void)end;
    Addresses *addresses = vm->addresses;
    const Heap *heap = &vm->heap;
    const Run *run = addresses->taken.runs.data;
    for (const Run *last = run + addresses->taken.count; run < last; run++) {
        for (uint64_t address = run->start; address < run->start + run->size;
             address += run->block) {
            Ref object = heap_object_at(heap, first);
            *address_of(addresses, object) = address;
            if (UNLIKELY(stays_put(vm, run->block)))
                map_put(&addresses->large, vm_id(vm, object), address);
            first += heap_cell_count(heap, object);
        }
        addresses->occupied += run->size;
    }
    addresses->taken.count = 0;
}

static Status refuse(Vm *vm, const Request *request) {
    const Addresses *addresses = vm->addresses;
    SpaceFigures figures = vm_space_figures(vm);
    char what[96];
    if (request->total.objects == 1)
        (void)snprintf(what, sizeof what, "a block of %" PRIu64 " bytes does", addresses->wanted);
    else
        (void)snprintf(what, sizeof what, "%" PRIu64 " objects of %" PRIu64 " bytes in all do",
                       request->total.objects, request->total.bytes);
    const char *remark = ""; /* for what would puzzle a reader under size classes */
    if (figures.has_holes && figures.largest_block >= addresses->wanted)
        remark = request->total.objects == 1 ? ", but that is a cell of another size class" : "";
    else if (addresses->space.size == 0 && vm->config.heap_size >= vm->config.alignment)
        remark = ", as this allocator uses only whole pages of 4096 bytes";
    return set_error(&vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
                     "out of memory: %s not fit in a heap_size of %" PRIu64
                     "; after a collection %" PRIu64
                     " bytes are free, and the largest hole is %" PRIu64 "%s",
                     what, vm->config.heap_size, figures.free_bytes, figures.largest_block, remark);
}

static Status make_room(Vm *vm, const Request *request) {
    const Addresses *addresses = vm->addresses;
    uint64_t pauses = vm->ledger.totals.pauses;
    watch_occupancy(vm, addresses);
    if (UNLIKELY(may_pause(vm, request->total))) {
        TRY(take(vm, request)); /* only to learn whether they fit */
        cancel(vm, request);
        TRY(policy_make_room(vm, request->total, addresses->wanted == 0));
    }
    TRY(take(vm, request));
    if (UNLIKELY(addresses->wanted != 0) && !has_collected_since(vm, pauses)) {
        TRY(policy_collect_full_heap(vm));
        TRY(take(vm, request));
    }
    return addresses->wanted == 0 ? STATUS_OK : refuse(vm, request);
}

static uint64_t address(const Vm *vm, Ref object) {
    return *address_of(vm->addresses, object);
}

const Placement simulated_placement = {
    .make_room = make_room, .place = place, .cancel = cancel, .address = address};

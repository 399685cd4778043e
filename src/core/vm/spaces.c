#include "core/vm/spaces.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/space/immix.h"
#include "core/space/spaces.h"
#include "core/vm/vm.h"

/* ---- Opening and closing ---- */

Range vm_whole_range(const Vm *vm) {
    return (Range){0, vm->config.heap_size > 0 ? vm->config.heap_size : ENDLESS};
}

Space *vm_add_space(Vm *vm, const SpaceKind *kind, Range range) {
    Spaces *spaces = &vm->spaces;
    if (!buffer_resize(&spaces->memory[spaces->count], kind->size)) return NULL;
    Space *space = spaces->memory[spaces->count].data;
    spaces->list[spaces->count++] = space;
    spaces->has_free_list |= kind->release != NULL;
    *space = (Space){.kind = kind,
                     .range = range,
                     .is_endless = vm->config.heap_size == 0 && size_of(range) >= ENDLESS,
                     .alignment = vm->config.alignment,
                     .log = &vm->log,
                     .largest_object = NO_LIMIT,
                     .largest_request = NO_LIMIT,
                     .alarm = NO_LIMIT};
    return !kind->open || kind->open(space) ? space : NULL;
}

Status vm_add_space_if_sized(Vm *vm, const SpaceKind *kind) {
    if (vm->config.heap_size == 0) return STATUS_OK;
    return vm_add_space(vm, kind, vm_whole_range(vm)) ? STATUS_OK : STATUS_NO_MEMORY;
}

Space *vm_add_immix_space(Vm *vm, Range range) {
    const Config *config = &vm->config;
    Space *space = vm_add_space(vm, &immix_space, range);
    if (space) immix_configure(space, config->block_size, config->line_size, config->defrag);
    return space;
}

Space *vm_add_large_object_space(Vm *vm, Space *lender) {
    uint64_t start = vm_whole_range(vm).end;
    FOR_EACH_SPACE(space, vm) start = most(start, space->range.end);
    Space *large =
        vm_add_space(vm, &large_object_space, (Range){align_up(start, SPACE_PAGE), INT64_MAX});
    if (large) large_objects_borrow_from(large, lender);
    lender->largest_object = least(lender->largest_object, LARGEST_COPIED);
    return large;
}

void spaces_close(Vm *vm) {
    FOR_EACH_SPACE(space, vm) {
        if (space->kind->close) space->kind->close(space);
    }
    for (size_t i = 0; i < vm->spaces.count; i++) buffer_free(&vm->spaces.memory[i]);
    buffer_free(&vm->spaces.taken.runs);
}

/* ---- New objects ---- */

static Space *space_for(const Vm *vm, uint64_t bytes, uint64_t bytes_of_request) {
    FOR_EACH_SPACE(space, vm) {
        if (bytes <= space->largest_object && bytes_of_request <= space->largest_request)
            return space;
    }
    return vm->spaces.list[vm->spaces.count - 1];
}

/* No less than its blocks take. */
static uint64_t aligned_bytes(const Vm *vm, const Request *request) {
    uint64_t alignment = vm->config.alignment;
    if (request->size_at) return request->total.bytes + request->total.objects * alignment;
    return request->total.objects * align_up(most(request->each.bytes, 1), alignment);
}

/* Adds blocks for the objects from `index` on, and moves it past them. */
static Status take_run(Vm *vm, const Request *request, uint64_t *index) {
    Spaces *spaces = &vm->spaces;
    uint64_t bytes = request_size_at(request, *index).bytes;
    Space *space = space_for(vm, bytes, aligned_bytes(vm, request));
    Run run = {.block = block_for(space, bytes)};
    if (!buffer_reserve(&spaces->taken.runs, (spaces->taken.count + 1) * sizeof run))
        return STATUS_NO_MEMORY;
    TRY(space_place(space, request->size_at ? 1 : request->total.objects - *index, &run));
    if (run.size == 0) {
        spaces->full = space;
        spaces->wanted = run.block;
    } else {
        append_run(&spaces->taken, run);
        *index += blocks_in(run);
    }
    return STATUS_OK;
}

Status spaces_take(Vm *vm, const Request *request) {
    Spaces *spaces = &vm->spaces;
    spaces->full = NULL;
    spaces->wanted = 0;
    for (size_t i = 0; i < spaces->count; i++) spaces->rovers[i] = spaces->list[i]->rover;
    for (uint64_t index = 0; spaces->count > 0 && index < request->total.objects;) {
        Status status = take_run(vm, request, &index);
        if (status == STATUS_OK && !spaces->full) continue;
        spaces_cancel(vm);
        return status;
    }
    return STATUS_OK;
}

void spaces_cancel(Vm *vm) {
    Spaces *spaces = &vm->spaces;
    const Run *taken = spaces->taken.runs.data;
    for (; spaces->taken.count > 0; spaces->taken.count--) {
        Run run = taken[spaces->taken.count - 1];
        space_take_back(space_holding(vm, run.start), run);
    }
    for (size_t i = 0; i < spaces->count; i++) spaces->list[i]->rover = spaces->rovers[i];
}

void spaces_give_out(Vm *vm, Cell first) {
    const Heap *heap = &vm->heap;
    for (size_t i = 0; i < vm->spaces.taken.count; i++) {
        Run run = ((const Run *)vm->spaces.taken.runs.data)[i];
        for (uint64_t address = run.start; address < run.start + run.size; address += run.block) {
            Ref object = heap_object_at(heap, first);
            *heap_address(heap, object) = address;
            first += heap_cell_count(heap, object);
        }
    }
    vm->spaces.taken.count = 0;
}

Status spaces_refuse(Vm *vm, const Request *request) {
    Space *space = vm->spaces.full;
    uint64_t wanted = vm->spaces.wanted;
    SpaceFigures figures = vm_space_figures(vm);
    char what[96];
    if (request->total.objects == 1)
        (void)snprintf(what, sizeof what, "a block of %" PRIu64 " bytes does", wanted);
    else
        (void)snprintf(what, sizeof what, "%" PRIu64 " objects of %" PRIu64 " bytes in all do",
                       request->total.objects, request->total.bytes);
    /* A hole in another space is of no use to it, but that space may be why this one is full. */
    if (figures.largest_block >= wanted)
        figures.largest_block = space->kind->room(space).largest_block;
    const char *remark = "";
    FOR_EACH_SPACE(any, vm) {
        if (!*remark && any->kind->remark)
            remark = any->kind->remark(any, any == space ? wanted : NO_LIMIT);
    }
    return set_error(
        &vm->error, ERROR_OUT_OF_MEMORY, NO_OBJECT,
        "out of memory: %s not fit in a heap_size of %" PRIu64 "; after a collection %" PRIu64
        " bytes are free, and the largest hole is %" PRIu64 "%s",
        what, vm_whole_range(vm).end, figures.free_bytes, figures.largest_block, remark);
}

/* ---- A group of cells at a time ---- */

uint64_t spaces_take_alike(Vm *vm, Kind kind, uint64_t count) {
    Space *space = vm->spaces.list[0];
    Run *run = &vm->spaces.offered;
    *run = (Run){.block = block_for(space, bytes_for(kind))};
    if (space->alarm != NO_LIMIT)
        count = least(count, (space->alarm - least(space->occupied, space->alarm)) / run->block);
    if (count == 0 || run->block > space->largest_object) return 0;
    vm->spaces.rovers[0] = space->rover;
    if (space_place(space, count, run) != STATUS_OK) return 0;
    return run->size == count * run->block ? count : run->size / run->block;
}

void spaces_hand_out(Vm *vm, uint64_t cells) {
    Space *space = vm->spaces.list[0];
    Run run = vm->spaces.offered;
    uint64_t *addresses = heap_address(&vm->heap, make_ref(vm->heap.cursor * GROUP_CELLS, 0));
    uint64_t next = run.start, end = run.start + run.size;
    if (cells == UINT64_MAX) { /* the usual case, which the compiler can do several at a time */
#pragma GCC unroll 8
        for (int i = 0; i < GROUP_CELLS; i++, next += run.block) addresses[i] = next;
    } else {
        for (; cells; next += run.block) addresses[take_lowest_bit(&cells)] = next;
    }
    if (next == end) return;
    space_take_back(space, (Run){next, end - next, run.block});
    if (space->rover == end) space->rover = next > run.start ? next : vm->spaces.rovers[0];
}

/* ---- Survivors ---- */

Space *space_holding(const Vm *vm, uint64_t address) {
    Space *const *space = vm->spaces.list;
    while (!lies_in((*space)->range, address)) space++;
    return *space;
}

Run block_of(const Vm *vm, const Space *space, Ref object) {
    uint64_t block = block_for(space, heap_bytes(&vm->heap, object));
    return (Run){*heap_address(&vm->heap, object), block, block};
}

__attribute__((cold)) static void log_move(Vm *vm, Ref object, uint64_t from, uint64_t to) {
    Region regions[MOST_REGIONS];
    EventType type = EVENT_COPY;
    for (size_t i = vm_regions(vm, regions); i-- > 0;)
        if (lies_in(regions[i].range, from) && lies_in(regions[i].range, to)) type = EVENT_MOVE;
    log_append_number(&vm->log, &vm->heap, type, object, to);
}

void leave_block(Vm *vm, Ref object, uint64_t new_address) {
    uint64_t address = *heap_address(&vm->heap, object);
    Space *from = space_holding(vm, address);
    if (from->kind->release) space_release(from, block_of(vm, from, object));
    if (vm->log.watched) log_move(vm, object, address, new_address);
}

size_t vm_regions(const Vm *vm, Region regions[MOST_REGIONS]) {
    size_t count = 0;
    FOR_EACH_SPACE(space, vm) count += space->kind->regions(space, regions + count);
    for (size_t sorted = 1; sorted < count; sorted++) {
        for (size_t i = sorted; i > 0 && regions[i].range.start < regions[i - 1].range.start; i--) {
            Region lower = regions[i];
            regions[i] = regions[i - 1];
            regions[i - 1] = lower;
        }
    }
    return count;
}

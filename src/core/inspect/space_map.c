#include "core/inspect/space_map.h"

#include "core/inspect/walk.h"
#include "core/vm/addresses/state.h"

/* The range of large blocks is endless, so it is shown as far as it is used. */
static uint64_t end_of_large_blocks(const Vm *vm) {
    const Space *space = &vm->addresses->space;
    Cursor last;
    if (!holes_find(&space->holes, 1, INT64_MAX - 1, &last)) return INT64_MAX;
    return hole_start(hole_at(&last));
}

SpaceLayout vm_space_layout(const Vm *vm) {
    if (!vm->addresses) return (SpaceLayout){0};
    const Space *space = &vm->addresses->space;
    uint64_t wanted = vm->addresses->wanted;
    if (!vm->collector.traits.two_spaces)
        return (SpaceLayout){{{"heap", 0, space->size}}, 1, wanted};
    uint64_t half = second_half(space), large = first_large_address(space);
    uint64_t end = end_of_large_blocks(vm);
    return (SpaceLayout){
        {{"half 1", 0, half}, {"half 2", half, space->size}, {"large", large, end}},
        end > large ? 3 : 2,
        wanted};
}

uint64_t vm_block_size(const Vm *vm, Ref object) {
    return vm->addresses ? block_of(vm->addresses, &vm->heap, object) : 0;
}

/* Neighbours mostly share a bin, which saves a division. */
typedef struct Brush {
    SpaceMap *map;
    uint64_t bin;
} Brush;

HOT_INLINE void paint(Brush *brush, Use use, uint64_t from, uint64_t to) {
    uint64_t width = brush->map->bin_bytes;
    while (from < to) {
        if (from - brush->bin * width >= width) brush->bin = from / width;
        uint64_t end = least(to, (brush->bin + 1) * width);
        brush->map->bytes[use][brush->bin] += end - from;
        from = end;
    }
}

static void paint_objects(const Vm *vm, const Walk *walk, Brush *brush) {
    const Heap *heap = &vm->heap;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t rest = group_objects(heap_group(heap, group)); rest;) {
            Ref object = heap_take_object(heap, group, &rest);
            if (heap_is_condemned(heap, object)) continue;
            uint64_t start = *address_of(vm->addresses, object),
                     end = start + heap_bytes(heap, object);
            paint(brush, walk_has_seen(walk, object) ? USE_LIVE : USE_GARBAGE, start, end);
            paint(brush, USE_PADDING, end, start + block_of(vm->addresses, heap, object));
        }
    }
}

static void draw(const Vm *vm, const Walk *walk, SpaceMap *map) {
    SpaceFigures figures = vm_space_figures(vm);
    SpaceLayout layout = vm_space_layout(vm);
    *map = (SpaceMap){.start_ns = now_ns() - vm->ledger.created_ns,
                      .size = layout.regions[layout.region_count - 1].to,
                      .occupied_bytes = figures.occupied_bytes,
                      .largest_block = figures.largest_block};
    map->bin_bytes = most(map->size / MAP_BINS + (map->size % MAP_BINS != 0), 1);
    Brush brush = {.map = map};
    paint_objects(vm, walk, &brush);
    if (layout.region_count == 1) return;
    SpaceRegion idle = layout.regions[vm->addresses->space.base == 0 ? 1 : 0];
    paint(&brush, USE_RESERVE, idle.from, idle.to);
}

/* Without memory for the walk, the older map stays. */
static void keep_if_above(Vm *vm, uint64_t parts) {
    SpaceMap *map = vm->addresses->fullest;
    if (!map) return;
    uint64_t margin = map->occupied_bytes / parts;
    if (map->bin_bytes > 0 && vm->addresses->occupied <= map->occupied_bytes + margin) return;
    uint64_t start = now_ns();
    Walk walk = {0};
    if (walk_run(vm, &walk) == STATUS_OK) {
        ledger_leave_out(&vm->ledger, now_ns() - start);
        start = now_ns();
        draw(vm, &walk, map);
    }
    walk_free(&walk);
    ledger_leave_out(&vm->ledger, now_ns() - start);
}

/* A heap that grew by a hundredth from map to map would be walked a hundred times over. One that
 * has run full cannot grow much further. */
void space_map_keep_if_fuller(Vm *vm) {
    keep_if_above(vm, vm->addresses->wanted != 0 ? 100 : 10);
}

Status vm_keep_space_map(Vm *vm) {
    Addresses *addresses = vm->addresses;
    if (!addresses) return STATUS_OK;
    if (!buffer_resize(&addresses->fullest_block, sizeof(SpaceMap))) return STATUS_NO_MEMORY;
    addresses->fullest = addresses->fullest_block.data;
    return STATUS_OK;
}

const SpaceMap *vm_space_map(Vm *vm) {
    if (!vm->addresses || !vm->addresses->fullest) return NULL;
    keep_if_above(vm, 100);
    return vm->addresses->fullest->bin_bytes > 0 ? vm->addresses->fullest : NULL;
}

#include "core/inspect/space_map.h"

#include "core/inspect/walk.h"
#include "core/vm/vm.h"

static const PartKind map_part = {.size = sizeof(SpaceMap)};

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
            uint64_t start = *heap_address(heap, object), end = start + heap_bytes(heap, object);
            paint(brush, walk_has_seen(walk, object) ? USE_LIVE : USE_GARBAGE, start, end);
            paint(brush, USE_PADDING, end,
                  start + block_of(vm, space_holding(vm, start), object).size);
        }
    }
}

static void draw(const Vm *vm, const Walk *walk, SpaceMap *map) {
    SpaceFigures figures = vm_space_figures(vm);
    Region regions[MOST_REGIONS];
    size_t count = vm_regions(vm, regions);
    *map = (SpaceMap){.start_ns = now_ns() - vm->ledger.created_ns,
                      .size = regions[count - 1].range.end,
                      .occupied_bytes = figures.occupied_bytes,
                      .largest_block = figures.largest_block};
    map->bin_bytes = most(map->size / MAP_BINS + (map->size % MAP_BINS != 0), 1);
    Brush brush = {.map = map};
    paint_objects(vm, walk, &brush);
    for (size_t i = 0; i < count; i++)
        if (regions[i].is_reserve)
            paint(&brush, USE_RESERVE, regions[i].range.start, regions[i].range.end);
}

/* Without memory for the walk, the older map stays. */
static void keep_if_above(Vm *vm, uint64_t parts) {
    SpaceMap *map = vm_part(vm, &map_part);
    uint64_t margin = map->occupied_bytes / parts, occupied = 0;
    FOR_EACH_SPACE(space, vm) occupied += space->occupied;
    if (map->bin_bytes > 0 && occupied <= map->occupied_bytes + margin) return;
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
static Status keep_if_fuller(Vm *vm) {
    keep_if_above(vm, vm->spaces.full ? 100 : 10);
    return STATUS_OK;
}

static Status before_pause(Vm *vm, PauseKind kind) {
    (void)kind;
    return keep_if_fuller(vm);
}

/* Where objects are freed between pauses, no pause need see the heap at its fullest. */
Status vm_keep_space_map(Vm *vm) {
    static const Barrier each_allocation = {.before_allocation = keep_if_fuller};
    static const Observer of_pauses = {.before_pause = before_pause};
    static const Observer of_both = {.barrier = &each_allocation, .before_pause = before_pause};
    if (!has_spaces(vm) || vm->config.heap_size == 0) return STATUS_OK;
    if (!vm_add_part(vm, &map_part)) return STATUS_NO_MEMORY;
    vm_add_observer(vm, vm->frees_at_once ? &of_both : &of_pauses);
    return STATUS_OK;
}

const SpaceMap *vm_space_map(Vm *vm) {
    const SpaceMap *map = vm_part(vm, &map_part);
    if (map) keep_if_above(vm, 100);
    return map && map->bin_bytes > 0 ? map : NULL;
}

#include "core/inspect/space_map.h"

#include "core/inspect/walk.h"
#include "core/vm/vm.h"

typedef struct Mapper {
    SpaceMap worst;
    uint64_t next_look; /* in bytes allocated */
} Mapper;

static const PartKind mapper_part = {.size = sizeof(Mapper)};

/* ---- Drawing ---- */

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

/* Without a walk, all are live. */
static void paint_objects(const Vm *vm, const Walk *walk, Brush *brush) {
    const Heap *heap = &vm->heap;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t rest = group_objects(heap_group(heap, group)); rest;) {
            Ref object = heap_take_object(heap, group, &rest);
            if (heap_is_condemned(heap, object)) continue;
            uint64_t start = *heap_address(heap, object), end = start + heap_bytes(heap, object);
            paint(brush, !walk || walk_has_seen(walk, object) ? USE_LIVE : USE_GARBAGE, start, end);
            paint(brush, USE_PADDING, end,
                  start + block_of(vm, space_holding(vm, start), object).size);
        }
    }
}

static void draw(const Vm *vm, const Walk *walk, Moment moment, SpaceMap *map) {
    *map = (SpaceMap){.moment = moment, .figures = vm_space_figures(vm)};
    map->region_count = vm_regions(vm, map->regions);
    map->size = most(map->regions[map->region_count - 1].range.end, 1);
    map->bin_bytes = map->size / MAP_BINS + (map->size % MAP_BINS != 0);
    Brush brush = {.map = map};
    paint_objects(vm, walk, &brush);
    for (const Region *region = map->regions; region < map->regions + map->region_count; region++)
        if (region->is_reserve) paint(&brush, USE_RESERVE, region->range.start, region->range.end);
}

/* Without memory for the walk, the older map stays. */
static void take_map(Vm *vm, SpaceMap *map, Moment moment, bool has_garbage) {
    uint64_t start = now_ns();
    Walk walk = {0};
    if (!has_garbage || walk_run(vm, &walk) == STATUS_OK) {
        draw(vm, has_garbage ? &walk : NULL, moment, map);
        map->start_ns = start - vm->ledger.created_ns;
    }
    walk_free(&walk);
    ledger_leave_out(&vm->ledger, now_ns() - start);
}

/* ---- Choosing the moment ---- */

/* By a tenth, or a heap that changed little by little would be drawn without end. Among equal
 * holes, the fuller heap is the worse. */
static bool is_worse(const Vm *vm, const SpaceMap *map) {
    SpaceFigures now = vm_space_figures(vm), then = map->figures;
    return map->size == 0 || now.largest_block < then.largest_block - then.largest_block / 10 ||
           (now.largest_block <= then.largest_block &&
            now.occupied_bytes > then.occupied_bytes + then.occupied_bytes / 10);
}

static Status after_pause(Vm *vm) {
    Mapper *mapper = vm_part(vm, &mapper_part);
    const PauseRecord *record = &vm->pause.record;
    if ((record->ends_cycle || record->kind == PAUSE_MINOR) && is_worse(vm, &mapper->worst))
        take_map(vm, &mapper->worst, MOMENT_COLLECTION, record->kind != PAUSE_FULL);
    return STATUS_OK;
}

static Status before_allocation(Vm *vm) {
    Mapper *mapper = vm_part(vm, &mapper_part);
    if (vm->allocated_bytes < mapper->next_look) return STATUS_OK;
    mapper->next_look = vm->allocated_bytes + vm->config.heap_size / 100;
    if (is_worse(vm, &mapper->worst)) take_map(vm, &mapper->worst, MOMENT_ALLOCATION, true);
    return STATUS_OK;
}

/* Where objects are freed between pauses, every allocation is a collection of a kind. */
Status vm_keep_space_map(Vm *vm) {
    static const Barrier each_allocation = {.before_allocation = before_allocation};
    static const Observer of_pauses = {.after_pause = after_pause};
    static const Observer of_both = {.barrier = &each_allocation, .after_pause = after_pause};
    if (!has_spaces(vm) || vm->config.heap_size == 0) return STATUS_OK;
    if (!vm_add_part(vm, &mapper_part)) return STATUS_NO_MEMORY;
    vm_add_observer(vm, vm->frees_at_once ? &of_both : &of_pauses);
    return STATUS_OK;
}

/* What a script let go of as its error unwound it was live when memory ran out. */
const SpaceMap *vm_space_map(Vm *vm, bool is_out_of_memory) {
    Mapper *mapper = vm_part(vm, &mapper_part);
    if (!mapper) return NULL;
    SpaceMap *map = &mapper->worst;
    if (is_out_of_memory)
        take_map(vm, map, MOMENT_OUT_OF_MEMORY, false);
    else if (vm->frees_at_once && is_worse(vm, map))
        take_map(vm, map, MOMENT_ALLOCATION, true);
    else if (map->size == 0)
        take_map(vm, map, MOMENT_END, true);
    return map->size > 0 ? map : NULL;
}

/* The simulated address space, for the report and the viewer. */
#include "binding/binding.h"
#include "core/inspect/space_map.h"
#include "core/vm/watch.h"

static int keep_space_map(lua_State *L) {
    check_status(L, vm_keep_space_map(box_to_change(L)->vm));
    return 0;
}

static void push_region(lua_State *L, const Region *region) {
    lua_newtable(L);
    set_string(L, "name", region->name);
    set_integer(L, "from", region->range.start);
    set_integer(L, "to", region->range.end);
    if (region->block_size > 0) set_integer(L, "block_size", region->block_size);
    if (region->line_size > 0) set_integer(L, "line_size", region->line_size);
    set_boolean(L, "is_reserve", region->is_reserve);
}

static void set_regions(lua_State *L, const Region *regions, size_t count) {
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_region(L, &regions[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "regions");
}

static int space_map(lua_State *L) {
    static const char *const uses[USES] = {"live", "garbage", "padding", "reserve"};
    static const char *const moments[MOMENTS] = {"collection", "allocation", "end",
                                                 "out-of-memory"};
    to_box(L);
    bool is_out_of_memory = lua_toboolean(L, 2);
    SpaceMap *map = lua_newuserdatauv(L, sizeof *map, 0);
    const SpaceMap *kept = vm_space_map(box_to_change(L)->vm, is_out_of_memory);
    if (!kept) return 0;
    *map = *kept;
    lua_newtable(L);
    set_integer(L, "start_ns", map->start_ns);
    set_integer(L, "size", map->size);
    set_integer(L, "bin_bytes", map->bin_bytes);
    set_string(L, "moment", moments[map->moment]);
    set_integer(L, "free_bytes", map->figures.free_bytes);
    set_integer(L, "largest_hole", map->figures.largest_block);
    set_regions(L, map->regions, map->region_count);
    for (Use use = 0; use < USES; use++) {
        lua_newtable(L);
        for (uint64_t bin = 0; bin * map->bin_bytes < map->size; bin++) {
            lua_pushinteger(L, (lua_Integer)map->bytes[use][bin]);
            lua_rawseti(L, -2, (lua_Integer)bin + 1);
        }
        lua_setfield(L, -2, uses[use]);
    }
    return 1;
}

static int space(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    SpaceFigures figures = vm_space_figures(vm);
    Region regions[MOST_REGIONS];
    size_t count = vm_regions(vm, regions);
    uint64_t size = vm_config(vm)->heap_size, wanted = vm_wanted_block(vm);
    if (count == 0) return 0;
    lua_newtable(L);
    if (size > 0) {
        set_integer(L, "size", count == 1 ? regions[0].range.end : size);
        set_integer(L, "free_bytes", figures.free_bytes);
        set_integer(L, "largest_hole", figures.largest_block);
    }
    if (wanted > 0) set_integer(L, "wanted", wanted);
    set_regions(L, regions, count);
    return 1;
}

static int block(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    Ref object = check_object(L, vm, 2);
    lua_pushinteger(L, (lua_Integer)vm_address(vm, object));
    lua_pushinteger(L, (lua_Integer)vm_block_size(vm, object));
    return 2;
}

const luaL_Reg space_functions[] = {
    {"keep_space_map", keep_space_map},
    {"space_map", space_map},
    {"space", space},
    {"block", block},
    {NULL, NULL},
};

/* core.survey(vm, retainers): the figures behind `gcsim inspect`. */
#include "core/inspect/survey.h"
#include "binding/binding.h"

static void set_object(lua_State *L, const char *field, uint64_t id) {
    push_handle(L, vm_handle_of_id(vm_to_read(L), id));
    lua_setfield(L, -2, field);
}

static int survey_heap(lua_State *L) {
    lua_Integer wanted = check_integer(L, 2, "retainers", 0, LUA_MAXINTEGER);
    Block *block = push_block(L);
    Survey survey;
    check_status(L, vm_survey(vm_to_read(L), (size_t)wanted, &survey, block));
    lua_newtable(L);
    set_integer(L, "objects", survey.objects);
    set_integer(L, "bytes", survey.bytes);
    set_integer(L, "references", survey.references);
    set_integer(L, "leaves", survey.leaves);
    set_integer(L, "depth_median", survey.depth_median);
    set_integer(L, "depth_max", survey.depth_max);
    set_integer(L, "fan_out_max", survey.fan_out_max);
    if (survey.widest != 0) set_object(L, "widest", survey.widest);

    const Retainer *retainers = block->data;
    lua_createtable(L, (int)survey.retainer_count, 0);
    for (size_t i = 0; i < survey.retainer_count; i++) {
        lua_createtable(L, 0, 3);
        set_object(L, "object", retainers[i].id);
        set_integer(L, "objects", retainers[i].objects);
        set_integer(L, "bytes", retainers[i].bytes);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "retainers");
    block_free(block);
    return 1;
}

const luaL_Reg survey_functions[] = {{"survey", survey_heap}, {NULL, NULL}};

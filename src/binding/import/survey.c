/* The figures behind `gcsim inspect`. */
#include "core/survey/survey.h"
#include "binding/binding.h"
#include "core/inspect/holders.h"
#include "core/survey/census.h"

static void set_object(lua_State *L, const char *field, uint64_t id) {
    push_handle(L, vm_handle_of_id(vm_to_read(L), id));
    lua_setfield(L, -2, field);
}

static int survey_heap(lua_State *L) {
    lua_Integer wanted = check_integer(L, 2, "retainers", 0, LUA_MAXINTEGER);
    Buffer *buffer = push_buffer(L);
    Survey survey;
    check_status(L, vm_survey(vm_to_read(L), (size_t)wanted, &survey, buffer));
    lua_newtable(L);
    set_integer(L, "objects", survey.objects);
    set_integer(L, "bytes", survey.bytes);
    set_integer(L, "references", survey.references);
    set_integer(L, "leaves", survey.leaves);
    set_integer(L, "depth_median", survey.depth_median);
    set_integer(L, "depth_max", survey.depth_max);
    set_integer(L, "fan_out_max", survey.fan_out_max);
    if (survey.widest != 0) set_object(L, "widest", survey.widest);

    const Retainer *retainers = buffer->data;
    lua_createtable(L, (int)survey.retainer_count, 0);
    for (size_t i = 0; i < survey.retainer_count; i++) {
        lua_createtable(L, 0, 3);
        set_object(L, "object", retainers[i].id);
        set_integer(L, "objects", retainers[i].objects);
        set_integer(L, "bytes", retainers[i].bytes);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "retainers");
    buffer_free(buffer);
    return 1;
}

static int release_census(lua_State *L) {
    Census *census = luaL_checkudata(L, 1, "gcsim.census");
    census_free(census);
    return 0;
}

static int count_by_label(lua_State *L) {
    lua_Integer wanted = check_integer(L, 2, "labels", 0, LUA_MAXINTEGER);
    Census *census = push_scoped(L, sizeof *census, "gcsim.census", release_census);
    check_status(L, census_take(vm_to_read(L), census));
    const LabelTotal *totals = census->totals.data;
    lua_newtable(L);
    for (lua_Integer i = 0; i < wanted && i < census->labels.count; i++) {
        Text label = strings_at(&census->labels, totals[i].label);
        lua_createtable(L, 0, 5);
        lua_pushlstring(L, label.bytes, label.length);
        lua_setfield(L, -2, "label");
        set_integer(L, "count", totals[i].objects);
        set_integer(L, "bytes", totals[i].bytes);
        set_integer(L, "retained_objects", totals[i].retained_objects);
        set_integer(L, "retained_bytes", totals[i].retained_bytes);
        lua_rawseti(L, -2, i + 1);
    }
    lua_pushinteger(L, census->labels.count);
    return 2;
}

static int list_holders(lua_State *L) {
    lua_settop(L, 2);
    Buffer *buffer = push_buffer(L);
    Vm *vm = vm_to_read(L);
    size_t count;
    check_status(L, vm_holders(vm, check_object(L, vm, 2), buffer, &count));
    const Holder *holders = buffer->data;
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 2);
        if (holders[i].id == NO_OBJECT) {
            push_root_name(L, holders[i].root);
        } else {
            set_object(L, "object", holders[i].id);
            lua_pushinteger(L, (lua_Integer)holders[i].slot + 1);
        }
        lua_setfield(L, -2, "via");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    buffer_free(buffer);
    return 1;
}

const luaL_Reg survey_functions[] = {
    {"survey", survey_heap}, {"census", count_by_label}, {"holders", list_holders}, {NULL, NULL}};

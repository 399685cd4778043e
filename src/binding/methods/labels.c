/* Labels, and the names of slots. An imported object has those of its origin. What a script sets
 * comes first, from a table by id in which false is a label that was removed. */
#include "binding/binding.h"

/* Ids start at 1, so this key of the table is free. */
enum { SETS_UNTIL_PRUNING = 0 };

static void push_caption(lua_State *L, const Caption *caption) {
    if (!caption->text.bytes)
        lua_pushnil(L);
    else if (caption->is_json)
        push_json_string(L, caption->text);
    else
        lua_pushlstring(L, caption->text.bytes, caption->text.length);
}

void push_label(lua_State *L, uint64_t id) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    push_user_table(L, USER_LABELS);
    int type = lua_rawgeti(L, -1, (lua_Integer)id);
    lua_remove(L, -2);
    if (type == LUA_TSTRING) return;
    lua_pop(L, 1);
    Caption imported = {0};
    if (type == LUA_TNIL) vm_imported_label(vm_to_read(L), id, &imported);
    push_caption(L, &imported);
}

void push_edge_name(lua_State *L, uint64_t id, uint32_t slot) {
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    Caption name;
    vm_imported_slot_name(vm_to_read(L), id, slot, &name);
    push_caption(L, &name);
}

/* Drops the labels of freed objects each time the table on top may have doubled. */
static void prune(lua_State *L, const Vm *vm) {
    lua_rawgeti(L, -1, SETS_UNTIL_PRUNING);
    lua_Integer sets = lua_tointeger(L, -1) - 1;
    lua_pop(L, 1);
    if (sets < 0) {
        sets = 64;
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            lua_Integer id = lua_tointeger(L, -2);
            if (vm_find(vm, (uint64_t)id) != NIL) {
                sets++;
                continue;
            }
            lua_pushnil(L);
            lua_rawseti(L, -4, id);
        }
    }
    lua_pushinteger(L, sets);
    lua_rawseti(L, -2, SETS_UNTIL_PRUNING);
}

static int label(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    push_label(L, vm_id(vm, check_object(L, vm, 2)));
    return 1;
}

static int set_label(lua_State *L) {
    box_to_change(L);
    if (!lua_isnil(L, 3)) check_string(L, 3, "a label");
    push_user_table(L, USER_LABELS);
    const Vm *vm = vm_to_read(L);
    lua_Integer id = (lua_Integer)vm_id(vm, check_object(L, vm, 2));
    prune(L, vm);
    lua_isnil(L, 3) ? lua_pushboolean(L, false) : lua_pushvalue(L, 3);
    lua_rawseti(L, -2, id);
    return 0;
}

static int file_id(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    uint64_t in_file;
    if (vm_file_id(vm, vm_id(vm, check_object(L, vm, 2)), &in_file))
        lua_pushinteger(L, (lua_Integer)in_file);
    else
        lua_pushnil(L);
    return 1;
}

const luaL_Reg label_functions[] = {{"file_id", file_id}, {NULL, NULL}};

const luaL_Reg label_methods[] = {{"label", label}, {"set_label", set_label}, {NULL, NULL}};

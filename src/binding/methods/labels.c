/* Labels, and the names of slots. An imported object has those of its origin. What a script sets
 * comes first, from a table by id in which false is a label that was removed. */
#include "binding/binding.h"

static void push_caption(lua_State *L, const Caption *caption) {
    if (!caption->text.bytes)
        lua_pushnil(L);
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

static bool labels_a_live_object(lua_State *L, const Vm *vm) {
    return vm_find(vm, (uint64_t)lua_tointeger(L, -2)) != NIL;
}

static int label(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    push_label(L, vm_id(vm, check_object(L, vm, 2)));
    return 1;
}

static int set_label(lua_State *L) {
    box_to_change(L);
    if (!lua_isnil(L, 3)) check_string(L, 3, "a label");
    push_table_to_change(L, USER_LABELS, labels_a_live_object);
    const Vm *vm = vm_to_read(L);
    lua_Integer id = (lua_Integer)vm_id(vm, check_object(L, vm, 2));
    lua_isnil(L, 3) ? lua_pushboolean(L, false) : lua_pushvalue(L, 3);
    lua_rawseti(L, -2, id);
    return 0;
}

/* It works on a freed object too, whose kind and label have gone with it. */
static int describe_object(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    uint64_t id = check_id(L, vm, 2);
    Ref object = vm_find(vm, id);
    if (object == NIL) {
        lua_pushfstring(L, "object %I (freed)", (lua_Integer)id);
        return 1;
    }
    uint64_t shown = id; /* as in a chain */
    vm_file_id(vm, id, &shown);
    lua_pushfstring(L, "%s %I", kind_names[kind_of(object)], (lua_Integer)shown);
    push_label(L, id);
    if (lua_isnil(L, -1))
        lua_pop(L, 1);
    else
        lua_pushfstring(L, "%s (%s)", lua_tostring(L, -2), lua_tostring(L, -1));
    return 1;
}

const luaL_Reg label_methods[] = {
    {"label", label}, {"set_label", set_label}, {"describe", describe_object}, {NULL, NULL}};

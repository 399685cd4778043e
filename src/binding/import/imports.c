/* vm:replay(), and the way between an object and its id in any file. */
#include "binding/import/files.h"

static int replay(lua_State *L) {
    finalize_in_advance(L);
    lua_settop(L, 2);
    Input input = open_file_to_read(L);
    Box *box = box_to_change(L);
    conclude(L, box, vm_replay(box->vm, input));
    return 0;
}

static int find(lua_State *L) {
    Vm *vm = vm_to_read(L);
    uint64_t in_file = (uint64_t)check_integer(L, 2, "id", 0, LUA_MAXINTEGER);
    Ref object;
    check_status(L, vm_find_imported(vm, in_file, &object));
    push_ref(L, vm, object);
    return 1;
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

const luaL_Reg import_methods[] = {
    {"replay", replay}, {"find", find}, {"file_id", file_id}, {NULL, NULL}};

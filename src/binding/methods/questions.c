/* The methods that say what an object is, and which objects there are. */
#include <stdlib.h>

#include "binding/binding.h"

static int return_integer(lua_State *L, uint64_t integer) {
    lua_pushinteger(L, (lua_Integer)integer);
    return 1;
}

static int kind(lua_State *L) {
    lua_pushstring(L, kind_names[kind_of(check_object(L, vm_to_read(L), 2))]);
    return 1;
}

static int value(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    Ref object = check_object(L, vm, 2);
    if (kind_of(object) != KIND_INT)
        raise_error(L, "only an int has a value, and this is %s %I", kind_names[kind_of(object)],
                    (lua_Integer)vm_id(vm, object));
    lua_pushinteger(L, vm_value(vm, object));
    return 1;
}

static int slots(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    return return_integer(L, vm_slot_count(vm, check_object(L, vm, 2)));
}

static int bytes(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    return return_integer(L, vm_bytes(vm, check_object(L, vm, 2)));
}

static int address(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    return return_integer(L, vm_address(vm, check_object(L, vm, 2)));
}

static int id(lua_State *L) {
    return return_integer(L, check_id(L, vm_to_read(L), 2));
}

static int count(lua_State *L) {
    return return_integer(L, vm_count(vm_to_read(L)));
}

static int is_alive(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    lua_pushboolean(L, vm_find(vm, check_id(L, vm, 2)) != NIL);
    return 1;
}

static int is_reachable(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    Ref object = vm_find(vm, check_id(L, vm, 2));
    bool reachable = false;
    if (object != NIL) check_status(L, vm_are_reachable(vm, &object, 1, &reachable));
    lua_pushboolean(L, reachable);
    return 1;
}

static int retained(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    uint64_t objects, size;
    check_status(L, vm_retained(vm, check_object(L, vm, 2), &objects, &size));
    return return_integer(L, objects) + return_integer(L, size);
}

/* ---- objects(): a list of ids made at the start, so that the heap may change meanwhile ---- */

enum { ITERATOR_VM = 1, ITERATOR_IDS, ITERATOR_POSITION };

static int next_object(lua_State *L) {
    lua_settop(L, 0);
    lua_pushvalue(L, lua_upvalueindex(ITERATOR_VM));
    Vm *vm = vm_to_read(L);
    Buffer *buffer = lua_touserdata(L, lua_upvalueindex(ITERATOR_IDS));
    const uint64_t *ids = buffer->data;
    size_t position = (size_t)lua_tointeger(L, lua_upvalueindex(ITERATOR_POSITION));
    Ref object = NIL;
    while (object == NIL && position < buffer->size / sizeof *ids)
        object = vm_find(vm, ids[position++]);
    if (object == NIL) buffer_free(buffer);
    lua_pushinteger(L, (lua_Integer)position);
    lua_replace(L, lua_upvalueindex(ITERATOR_POSITION));
    push_ref(L, vm, object);
    return 1;
}

static int ascending(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static int objects(lua_State *L) {
    to_box(L);
    lua_settop(L, 1);
    Buffer *buffer = push_buffer(L);
    Vm *vm = vm_to_read(L);
    if (!buffer_resize(buffer, vm_count(vm) * sizeof(uint64_t))) check_status(L, STATUS_NO_MEMORY);
    uint64_t *ids = buffer->data;
    size_t found = 0;
    bool sorted = true;
    for (Ref object = NIL; (object = vm_next_object(vm, object)) != NIL; found++) {
        vm_handle(vm, object);
        ids[found] = vm_id(vm, object);
        if (found > 0 && ids[found] < ids[found - 1]) sorted = false;
    }
    if (!sorted) qsort(ids, found, sizeof *ids, ascending);
    lua_pushvalue(L, 1);
    lua_pushvalue(L, 2);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_object, 3);
    /* Lua's collector cannot see the list, so a loop that ends early closes it. */
    lua_pushnil(L);
    lua_pushnil(L);
    lua_pushvalue(L, 2);
    return 4;
}

const luaL_Reg question_methods[] = {
    {"kind", kind},         {"value", value},       {"slots", slots},
    {"bytes", bytes},       {"address", address},   {"id", id},
    {"count", count},       {"is_alive", is_alive}, {"is_reachable", is_reachable},
    {"retained", retained}, {"objects", objects},   {NULL, NULL},
};

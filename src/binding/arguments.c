/* Checking arguments, and the errors that name what is wrong with them. */
#include <math.h>
#include <string.h>

#include "binding/binding.h"

void raise_not_vm(lua_State *L) {
    raise_error(L, "expected a gcsim VM, got %s (call its methods with ':', as in vm:collect())",
                describe(L, 1));
}

void raise_unusable(lua_State *L, const Box *box) {
    if (!box->vm) raise_error(L, "the VM is closed");
    raise_error(
        L, "a listener, policy, strategy or collector function may read the VM, but not change it");
}

void raise_freed(lua_State *L, uint64_t id) {
    push_error(L,
               "object %I has been freed: only the VM's stack and its named roots keep an "
               "object alive, and a Lua variable does not",
               (lua_Integer)id);
    classify_error(L, ERROR_FREED, id);
    raise_top(L);
}

const char *describe(lua_State *L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNONE: return lua_pushliteral(L, "nothing");
    case LUA_TSTRING: return lua_pushfstring(L, "'%s'", lua_tostring(L, index));
    case LUA_TNUMBER:
        if (isnan(lua_tonumber(L, index))) return lua_pushliteral(L, "NaN");
        return luaL_tolstring(L, index, NULL);
    case LUA_TNIL:
    case LUA_TBOOLEAN: return luaL_tolstring(L, index, NULL);
    default:
        return lua_pushfstring(L, "a %s", is_handle(L, index) ? "handle" : luaL_typename(L, index));
    }
}

/* Unlike Lua's own conversion, this takes no strings. */
static bool to_integer(lua_State *L, int index, lua_Integer *integer) {
    int exact = 0;
    if (lua_type(L, index) == LUA_TNUMBER) *integer = lua_tointegerx(L, index, &exact);
    return exact;
}

lua_Integer check_integer(lua_State *L, int index, const char *name, lua_Integer low,
                          lua_Integer high) {
    lua_Integer integer = 0;
    if (to_integer(L, index, &integer) && integer >= low && integer <= high) return integer;
    raise_error(L, "%s must be an integer from %I to %I, got %s", name, low, high,
                describe(L, index));
}

lua_Integer opt_integer(lua_State *L, int index, const char *name, lua_Integer low,
                        lua_Integer high, lua_Integer otherwise) {
    return lua_isnoneornil(L, index) ? otherwise : check_integer(L, index, name, low, high);
}

uint64_t check_limit(lua_State *L, int index, const char *name, lua_Integer low) {
    lua_Integer integer = 0;
    if (to_integer(L, index, &integer) && integer >= low) return (uint64_t)integer;
    if (lua_type(L, index) == LUA_TNUMBER && lua_tonumber(L, index) == HUGE_VAL) return NO_LIMIT;
    raise_error(L, "%s must be an integer from %I to 2^63 - 1, or math.huge, got %s", name, low,
                describe(L, index));
}

void push_limit(lua_State *L, uint64_t limit) {
    if (limit == NO_LIMIT)
        lua_pushnumber(L, HUGE_VAL);
    else
        lua_pushinteger(L, (lua_Integer)limit);
}

int check_choice(lua_State *L, int index, const char *name, Choices *choices) {
    for (int i = 0; lua_type(L, index) == LUA_TSTRING && choices(i); i++) {
        size_t length;
        const char *given = lua_tolstring(L, index, &length);
        if (length == strlen(choices(i)->name) && strcmp(given, choices(i)->name) == 0) return i;
    }
    const char *wrong = describe(L, index);
    lua_pushstring(L, choices(0)->name);
    for (int i = 1; choices(i); i++) {
        lua_pushfstring(L, ", %s", choices(i)->name);
        lua_concat(L, 2);
    }
    raise_error(L, "unknown %s %s (choose from %s)", name, wrong, lua_tostring(L, -1));
}

void check_function_or_nil(lua_State *L, int index, const char *name) {
    if (!lua_isfunction(L, index) && !lua_isnil(L, index))
        raise_error(L, "%s must be a function, or nil to remove it, got %s", name,
                    describe(L, index));
}

const char *check_string(lua_State *L, int index, const char *name) {
    if (lua_type(L, index) != LUA_TSTRING)
        raise_error(L, "%s must be a string, got %s", name, describe(L, index));
    return lua_tostring(L, index);
}

uint64_t check_id(lua_State *L, const Vm *vm, int index) {
    Handle handle = (uintptr_t)lua_touserdata(L, index);
    if (handle < FIRST_HANDLE)
        raise_error(L, "expected an object's handle, got %s", describe(L, index));
    uint64_t id = vm_id_of_handle(vm, handle);
    if (id == 0) raise_error(L, "this handle comes from another VM");
    return id;
}

Ref check_object(lua_State *L, const Vm *vm, int index) {
    uint64_t id = check_id(L, vm, index);
    Ref object = vm_find(vm, id);
    if (object == NIL) raise_freed(L, id);
    return object;
}

Ref check_usable(lua_State *L, const Vm *vm, int index) {
    Ref object = check_object(L, vm, index);
    if (vm_config(vm)->collector != CHOICE_HOST || !vm_is_abandoned(vm, object)) return object;
    uint64_t id = vm_id(vm, object);
    push_error(L, "object %I was garbage at a pause, so it counts as freed", (lua_Integer)id);
    classify_error(L, ERROR_FREED, id);
    raise_top(L);
}

Value check_value(lua_State *L, const Vm *vm, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNIL: return (Value){.ref = NIL};
    case LUA_TLIGHTUSERDATA: return (Value){.ref = check_usable(L, vm, index)};
    case LUA_TNUMBER:
        return (Value){.is_integer = true,
                       .integer = check_integer(L, index, "value", LUA_MININTEGER, LUA_MAXINTEGER)};
    default:
        raise_error(L, "value must be a handle, nil or an integer, got %s", describe(L, index));
    }
}

uint32_t check_slot(lua_State *L, const Vm *vm, int index, Ref object, uint32_t count) {
    bool pair = kind_of(object) == KIND_PAIR;
    lua_Integer slot = 0;
    if (to_integer(L, index, &slot) && slot >= 1 && slot <= count) return (uint32_t)slot - 1;
    if (pair && lua_type(L, index) == LUA_TSTRING) {
        size_t length;
        const char *name = lua_tolstring(L, index, &length);
        if (length == 4 && memcmp(name, "left", 4) == 0) return 0;
        if (length == 5 && memcmp(name, "right", 5) == 0) return 1;
    }
    const char *kind = kind_names[kind_of(object)];
    lua_Integer id = (lua_Integer)vm_id(vm, object);
    if (count == 0)
        raise_error(L, "%s %I has no slots, so no slot %s", kind, id, describe(L, index));
    raise_error(L, "slot must be %san integer from 1 to %d for %s %I, got %s",
                pair ? "'left', 'right' or " : "", (int)count, kind, id, describe(L, index));
}

/* Tables and userdata that many methods make. */
#include <string.h>

#include "binding/binding.h"

void push_user_table(lua_State *L, int user_value) {
    if (lua_getiuservalue(L, 1, user_value) == LUA_TTABLE) return;
    lua_pop(L, 1);
    lua_newtable(L);
    /* A __gc function may have made one just now. */
    if (lua_getiuservalue(L, 1, user_value) == LUA_TTABLE) {
        lua_remove(L, -2);
        return;
    }
    lua_copy(L, -2, -1);
    lua_setiuservalue(L, 1, user_value);
}

bool is_set(lua_State *L, const Vm *vm) {
    (void)vm;
    return lua_toboolean(L, -1);
}

/* Lua rebuilds a table that is nearly full after every few removals and insertions, and never
 * shrinks one that only loses entries. So entries are only added, and each time the table may have
 * doubled, those that matter move to a new one. A change then takes constant time on average. */
void push_table_to_change(lua_State *L, int user_value, EntryTest *matters) {
    enum { FEWEST_CHANGES = 64 };
    size_t *changes_left = &to_box(L)->changes_left[user_value];
    if (*changes_left > 0) {
        --*changes_left;
        lua_getiuservalue(L, 1, user_value);
        return;
    }
    lua_newtable(L);
    push_user_table(L, user_value);
    const Vm *vm = vm_to_read(L); /* raw writes run no __gc function */
    size_t kept = 0;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (!matters(L, vm)) continue;
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, -6);
        kept++;
    }
    lua_pop(L, 1);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, 1, user_value);
    *changes_left = kept + FEWEST_CHANGES;
}

void *push_object(lua_State *L, size_t size, const char *type, const luaL_Reg *methods) {
    void *object = memset(lua_newuserdatauv(L, size, 2), 0, size);
    if (luaL_newmetatable(L, type)) {
        luaL_setfuncs(L, methods, 0);
        lua_pushvalue(L, -1);
        lua_setfield(L, -2, "__index");
    }
    lua_setmetatable(L, -2);
    return object;
}

/* It needs `__gc` too: a coroutine that dies of an error closes nothing. */
static void *push_owner(lua_State *L, size_t size, const char *type, lua_CFunction release) {
    const luaL_Reg methods[] = {{"__close", release}, {"__gc", release}, {NULL, NULL}};
    return push_object(L, size, type, methods);
}

static int free_buffer(lua_State *L) {
    buffer_free(luaL_checkudata(L, 1, "gcsim.buffer"));
    return 0;
}

Buffer *push_buffer(lua_State *L) {
    return push_owner(L, sizeof(Buffer), "gcsim.buffer", free_buffer);
}

void *push_scoped(lua_State *L, size_t size, const char *type, lua_CFunction release) {
    void *data = push_owner(L, size, type, release);
    lua_toclose(L, -1);
    return data;
}

void set_integer(lua_State *L, const char *field, uint64_t value) {
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, field);
}

void set_string(lua_State *L, const char *field, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, field);
}

void set_boolean(lua_State *L, const char *field, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, field);
}

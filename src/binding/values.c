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

static void *push_owner(lua_State *L, size_t size, const char *type, lua_CFunction release) {
    void *data = memset(lua_newuserdatauv(L, size, 0), 0, size);
    if (luaL_newmetatable(L, type)) {
        /* A coroutine that dies of an error closes nothing. */
        luaL_setfuncs(L, (luaL_Reg[]){{"__close", release}, {"__gc", release}, {NULL, NULL}}, 0);
    }
    lua_setmetatable(L, -2);
    return data;
}

static int free_block(lua_State *L) {
    block_free(luaL_checkudata(L, 1, "gcsim.block"));
    return 0;
}

Block *push_block(lua_State *L) {
    return push_owner(L, sizeof(Block), "gcsim.block", free_block);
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

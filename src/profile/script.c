#include "profile/script.h"

#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#include "binding/binding.h"

enum { INTERPRETER, SCRIPT, FIRST_ARGUMENT };

CommandLine check_command_line(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    CommandLine line = {.count = (int)lua_rawlen(L, index)};
    luaL_argcheck(L, line.count > SCRIPT, index, "an interpreter and a script expected");
    line.words = lua_newuserdatauv(L, (size_t)line.count * sizeof *line.words, 0);
    for (int i = 0; i < line.count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, index, i + 1);
        line.words[i] = check_string(L, lua_gettop(L), "each word");
    }
    return line;
}

int script_run_lua_init(lua_State *L) {
    const char *name = getenv("LUA_INIT" LUA_VERSUFFIX) ? "=LUA_INIT" LUA_VERSUFFIX : "=LUA_INIT";
    const char *code = getenv(name + 1);
    if (!code) return 0;
    if (code[0] == '@' ? luaL_loadfile(L, code + 1) : luaL_loadbuffer(L, code, strlen(code), name))
        lua_error(L);
    lua_call(L, 0, 0);
    return 0;
}

void script_open(lua_State *L, CommandLine line) {
    luaL_openlibs(L);
    lua_createtable(L, line.count - FIRST_ARGUMENT, FIRST_ARGUMENT);
    for (int i = 0; i < line.count; i++) {
        lua_pushstring(L, line.words[i]);
        lua_rawseti(L, -2, i - SCRIPT);
    }
    lua_setglobal(L, "arg");
    lua_gc(L, LUA_GCGEN, 0, 0);
}

void script_prepare(lua_State *L, CommandLine line) {
    script_open(L, line);
    script_run_lua_init(L);
}

void script_load(lua_State *L, CommandLine line) {
    const char *path = line.words[SCRIPT];
    if (luaL_loadfile(L, strcmp(path, "-") == 0 ? NULL : path) != LUA_OK) lua_error(L);
    luaL_checkstack(L, line.count, "too many arguments to script");
    if (lua_getglobal(L, "arg") != LUA_TTABLE) luaL_error(L, "'arg' is not a table");
    int arg = lua_gettop(L);
    for (int i = FIRST_ARGUMENT; i < line.count; i++) lua_rawgeti(L, arg, i - SCRIPT);
    lua_remove(L, arg);
}

int script_traceback(lua_State *L) {
    const char *message = lua_tostring(L, 1);
    if (!message && luaL_callmeta(L, 1, "__tostring") && lua_type(L, -1) == LUA_TSTRING) return 1;
    if (!message) message = lua_pushfstring(L, "(error object is a %s value)", luaL_typename(L, 1));
    luaL_traceback(L, L, message, 1);
    return 1;
}

void script_complain(lua_State *L, CommandLine line) {
    const char *message = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "(no message)";
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", line.words[INTERPRETER], message);
}

lua_CFunction script_replace(lua_State *L, const char *library, const char *name,
                             lua_CFunction stand_in) {
    int top = lua_gettop(L);
    lua_CFunction original = NULL;
    if (lua_getglobal(L, library) == LUA_TTABLE) {
        lua_getfield(L, -1, name);
        /* LUA_INIT may have put something else there. */
        if (!lua_getupvalue(L, -1, 1)) original = lua_tocfunction(L, -1);
    }
    if (original) {
        lua_pushcfunction(L, stand_in);
        lua_setfield(L, top + 1, name);
    }
    lua_settop(L, top);
    return original;
}

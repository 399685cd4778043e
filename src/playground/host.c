/* The playground's program is Lua's own interpreter, with gcsim's module linked in. lua.c is
 * compiled to call open_libraries in place of luaL_openlibs. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int luaopen_gcsim_core(lua_State *L);
void open_libraries(lua_State *L);

/* src/profile needs signals and child processes, which a browser lacks, so it is left out. */
const luaL_Reg profile_functions[] = {{NULL, NULL}};
const luaL_Reg trial_functions[] = {{NULL, NULL}};

void open_libraries(lua_State *L) {
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* output appears as it comes */
    luaL_openlibs(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, luaopen_gcsim_core);
    lua_setfield(L, -2, "gcsim.core");
    lua_pop(L, 1);
}

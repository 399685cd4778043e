#include "profile/registers.h"

bool newborn_note(Newborn *newborn, lua_State *thread, const void *block, size_t type) {
    lua_Debug frame;
    if (type != LUA_TTABLE && type != LUA_TFUNCTION && type != LUA_TSTRING) return false;
    if (!lua_getstack(thread, 0, &frame)) return false;
    lua_getinfo(thread, "S", &frame);
    if (frame.what[0] == 'C') return false;
    *newborn = (Newborn){block, frame.i_ci};
    return true;
}

/* A hook has no frame of its own: its stack is the registers of the function that it interrupts. */
void newborn_clear_above(Newborn *newborn, lua_State *L, const lua_Debug *event) {
    Newborn noted = *newborn;
    *newborn = (Newborn){0};
    if (event->event != LUA_HOOKCOUNT || event->i_ci != noted.call) return;
    int registers = lua_gettop(L), in_use = registers;
    while (in_use > 0 && lua_topointer(L, in_use) != noted.object) in_use--;
    for (int dead = in_use + 1; in_use > 0 && dead <= registers; dead++) {
        lua_pushnil(L);
        lua_replace(L, dead);
    }
}

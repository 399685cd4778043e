/* The one pass behind `gcsim survival`, and behind the base of a heap's size. */
#include "core/survival/survival.h"

#include "binding/binding.h"

static int measure_lifetimes(lua_State *L) {
    check_status(L, vm_measure_lifetimes(box_to_change(L)->vm, lua_toboolean(L, 2)));
    return 0;
}

static void push_tally(lua_State *L, Tally tally) {
    lua_createtable(L, 0, 2);
    set_integer(L, "objects", tally.objects);
    set_integer(L, "bytes", tally.bytes);
}

static int lifetimes(lua_State *L) {
    const Lifetimes *measured = vm_lifetimes(vm_to_read(L));
    if (!measured) return 0;
    Lifetimes copy = *measured;
    lua_newtable(L);
    set_integer(L, "live_peak", copy.peaks[IN_BYTES]);
    set_integer(L, "size", copy.peaks[IN_BLOCKS]);
    set_integer(L, "copying_size", copy.peaks[IN_SEMISPACES]);
    set_integer(L, "classes_size", copy.peaks[IN_CLASSES]);
    push_tally(L, copy.allocated);
    lua_setfield(L, -2, "allocated");
    lua_createtable(L, AGE_CLASSES, 0);
    for (int i = 0; i < AGE_CLASSES; i++) {
        push_tally(L, copy.died[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "died");
    return 1;
}

const luaL_Reg survival_functions[] = {
    {"measure_lifetimes", measure_lifetimes}, {"lifetimes", lifetimes}, {NULL, NULL}};

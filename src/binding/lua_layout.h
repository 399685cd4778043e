/* The first fields of Lua's private structures, on a 64-bit machine. Lua's API does not say how
 * large an object is, so all that reads behind it does so through this file. They are the same in
 * every release of 5.4 from 5.4.2 on, and 5.5 differs where it says so. */
#ifndef GCSIM_LUA_LAYOUT_H
#define GCSIM_LUA_LAYOUT_H

#include <lua.h>
#include <stdint.h>

#define IS_LUA_5_4 (LUA_VERSION_NUM == 504)

/* Table, in lobject.h. */
typedef struct LuaTable {
    const void *next_object;
    uint8_t type, color, flags, log2_hash_size;
    unsigned array_limit;
    const void *array, *hash;
#if IS_LUA_5_4
    const void *last_free; /* NULL without a hash part */
#endif
} LuaTable;

/* TString, in lobject.h. */
typedef struct LuaString {
    const void *next_object;
    uint8_t type, color, extra;
    int8_t short_length; /* in 5.5, a long string has a negative number here that gives its kind */
    unsigned hash;
    size_t long_length;
} LuaString;

/* CallInfo, in lstate.h. The first call of a thread is part of it, and has no function. Calls that
 * have returned stay in the list, to be used again. */
typedef struct LuaCall {
    const void *function, *top;
    const struct LuaCall *previous, *next;
} LuaCall;

/* lua_State, in lstate.h. */
typedef struct LuaThread {
    const void *next_object;
    uint8_t type, color;
#if IS_LUA_5_4
    uint8_t status, allows_hook;
#else
    uint8_t allows_hook, status;
#endif
    const void *top, *global_state;
    const LuaCall *call;
    const char *stack_end, *stack;
} LuaThread;

#endif

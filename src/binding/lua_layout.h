/* Lua's private structures, on a 64-bit machine, as far as gcsim needs them. Lua's API says neither
 * how large an object is nor where a coroutine stands, so all that reaches behind it does so
 * through this file. They are the same in every release of 5.4 from 5.4.3 on, and 5.5 differs where
 * it says so. What a capture reads holds for 5.4.2 too. The profiler tests the rest before it
 * starts. */
#ifndef GCSIM_LUA_LAYOUT_H
#define GCSIM_LUA_LAYOUT_H

#include <lua.h>
#include <stdint.h>

#define IS_LUA_5_4 (LUA_VERSION_NUM == 504)

/* How every object begins, in lobject.h. Those that have no finalizer form one list, newest first.
 */
typedef struct LuaObject {
    const struct LuaObject *next;
    uint8_t type;
} LuaObject;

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

/* TValue, in lobject.h, which is also a slot of a stack. */
typedef struct LuaValue {
    const void *pointer;
    uint8_t tag;
} LuaValue;

enum { TAG_TABLE = 69, TAG_LUA_CLOSURE = 70, TAG_THREAD = 72, TAG_C_CLOSURE = 102 };

/* Proto, in lobject.h: the code of a Lua function. */
typedef struct LuaProto {
    const void *next_object;
    uint8_t type, color, parameters, flags, registers;
    int upvalue_count, constant_count, length, other_counts[4], first_line, last_line;
    const void *constants;
    const uint32_t *code;
    const struct LuaProto *const *inner; /* the functions that are written within it */
} LuaProto;

/* LClosure and CClosure, in lobject.h. */
typedef struct LuaClosure {
    const void *next_object;
    uint8_t type, color, upvalue_count;
    const void *next_grey;
    const void *code;       /* a LuaProto, or a C function */
    LuaValue first_upvalue; /* of a C closure */
} LuaClosure;

/* CallInfo, in lstate.h. The first call of a thread is part of it, and has no function. Calls that
 * have returned stay in the list, to be used again. */
typedef struct LuaCall {
    const LuaValue *function, *top;
    const struct LuaCall *previous, *next;
    const uint32_t *pc; /* of a Lua function: after the last instruction that saved it */
    uint64_t rest[3];   /* all zeros describe a plain call of a Lua function */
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
    const LuaValue *top;
    const void *global_state;
    const LuaCall *call;
    const char *stack_end, *stack;
    const void *lists[4];
    const void *error_jump; /* on the C stack, in the innermost lua_pcall or lua_resume */
    LuaCall first_call;
    volatile lua_Hook hook;
    intptr_t error_handler;
    int counters[IS_LUA_5_4 ? 2 : 3];
    int hook_period, hook_countdown;
    volatile int hook_mask;
} LuaThread;

#endif

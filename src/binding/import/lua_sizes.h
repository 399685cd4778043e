/* How much memory Lua's objects take. */
#ifndef GCSIM_LUA_SIZES_H
#define GCSIM_LUA_SIZES_H

#include <stdbool.h>

#include "binding/lua_layout.h"

enum {
    TABLE_BYTES = IS_LUA_5_4 ? 56 : 48,
    VALUE_BYTES = 16,
    CLOSURE_BYTES = 32,
    UPVALUE_BYTES = 40,
};

/* Lua 5.5 leaves the text of some strings out of collectgarbage("count"). */
typedef struct StringBytes {
    uint64_t counted, external;
} StringBytes;

StringBytes string_bytes(lua_State *L, int index);
uint64_t external_string_bytes(lua_State *L); /* of the whole state, whose objects it visits */

uint64_t table_parts_bytes(lua_State *L, int index); /* its array and its hash, full or not */
uint64_t userdata_bytes(lua_State *L, int index);

/* With the stack that it has, or with one that would just do for so many calls and values. */
uint64_t thread_bytes(const lua_State *thread);
uint64_t thread_bytes_in_use(uint64_t calls, uint64_t values);

/* The addresses that Lua's allocator returned for an object, and for the parts that it may have: a
 * table's array and hash, a thread's stack, or a string's text. */
typedef struct ObjectBlocks {
    uintptr_t own, parts[2];
} ObjectBlocks;

ObjectBlocks blocks_of_object(lua_State *L, int index);

/* False at the bottom of the stack. lua_getstack counts from the top each time, which would make
 * a walk down a deep stack quadratic. */
bool go_to_caller(lua_Debug *frame);

#endif

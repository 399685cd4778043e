/* What a call of a Lua function is doing, from its frame and its bytecode. Nothing here allocates
 * or changes a stack, so the allocator may ask. */
#ifndef GCSIM_CALLS_H
#define GCSIM_CALLS_H

#include <stdbool.h>
#include <stddef.h>

#include "binding/lua_layout.h"

static inline LuaThread *layout_of(lua_State *thread) {
    return (LuaThread *)(void *)thread;
}

/* From Lua 5.4.5 on, a thread holds offsets in place of pointers while its stack is reallocated. */
static inline bool is_moving(const LuaThread *thread) {
    return thread->first_call.function == NULL;
}

/* What must be added to those. */
static inline uintptr_t base_of_calls(const LuaThread *thread) {
    return is_moving(thread) ? (uintptr_t)thread->stack : 0;
}

static inline const LuaValue *function_of(const LuaCall *call, uintptr_t base) {
    return (const LuaValue *)(base + (uintptr_t)call->function);
}

static inline const LuaProto *proto_of(const LuaValue *lua_closure) {
    return ((const LuaClosure *)lua_closure->pointer)->code;
}

/* What lua_getinfo and lua_getlocal take for a call. */
static inline lua_Debug debug_record_of(const LuaCall *call) {
    return (lua_Debug){.i_ci = (void *)call};
}

/* The pc of the running Lua function, as it asks for a new block of this type. */
const uint32_t *pc_of_birth(const LuaThread *thread, size_t type);

/* The function that the instruction before `pc` makes a closure of, or NULL. */
const LuaProto *closure_before(const LuaProto *proto, const uint32_t *pc);

/* Whether a call below the running one waits for a __concat metamethod. */
bool is_within_concat(const LuaThread *thread);

/* For a count hook: how many registers of the running Lua function matter, or -1 if its bytecode
 * does not say at this point. */
int live_registers(const LuaThread *thread);

/* Right after a Lua function has returned no results to the running C function, its locals are
 * still in memory. This pushes a table of them, by name. */
void push_last_locals(lua_State *L);

#endif

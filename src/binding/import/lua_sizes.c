#include "binding/import/lua_sizes.h"

#include "core/base/bits.h"

enum {
    HASH_ENTRY_BYTES = 24,
    USERDATA_BYTES = 32,
    THREAD_BYTES = 200 + LUA_EXTRASPACE,
    CALL_BYTES = 64,
    EXTRA_STACK_SLOTS = 5, /* beyond the end of every stack */
    FIRST_STACK_SLOTS = 40,
};

/* The start of Table, in lobject.h. */
typedef struct LuaTable {
    const void *next_object;
    uint8_t type, color, flags, log2_hash_size;
    unsigned array_limit;
    const void *array, *hash, *last_free; /* `last_free` is NULL without a hash part */
} LuaTable;

/* The start of CallInfo, in lstate.h. The first call of a thread is part of it, and has no
 * function. Calls that have returned stay in the list, to be used again. */
typedef struct LuaCall {
    const void *function, *top;
    const struct LuaCall *previous, *next;
} LuaCall;

/* The start of lua_State, in lstate.h. */
typedef struct LuaThread {
    const void *next_object;
    uint8_t type, color, status, allows_hook;
    unsigned short call_count; /* wraps round */
    const void *top, *global_state;
    const LuaCall *call;
    const char *stack_end, *stack;
} LuaThread;

/* The length operator may lower an array's limit. Then a flag says that its size is the next power
 * of two. */
static uint64_t array_size(const LuaTable *table) {
    enum { LIMIT_IS_LOWERED = 1 << 7 };
    uint64_t limit = table->array_limit;
    if (!(table->flags & LIMIT_IS_LOWERED) || limit <= 1) return limit;
    return UINT64_C(2) << highest_bit(limit - 1);
}

uint64_t table_parts_bytes(lua_State *L, int index) {
    const LuaTable *table = lua_topointer(L, index);
    uint64_t hash_size = table->last_free ? bit_at(table->log2_hash_size) : 0;
    return VALUE_BYTES * array_size(table) + HASH_ENTRY_BYTES * hash_size;
}

/* What lies before the memory that a userdata's owner sees. */
static uint64_t userdata_header_bytes(lua_State *L, int index) {
    int top = lua_gettop(L), values = 0;
    for (; lua_getiuservalue(L, index, values + 1) != LUA_TNONE; lua_settop(L, top)) values++;
    lua_settop(L, top);
    return USERDATA_BYTES + (values == 0 ? 0 : sizeof(void *) + VALUE_BYTES * (uint64_t)values);
}

uint64_t userdata_bytes(lua_State *L, int index) {
    return userdata_header_bytes(L, index) + lua_rawlen(L, index);
}

uint64_t thread_bytes(const lua_State *thread) {
    const LuaThread *state = (const void *)thread;
    uint64_t calls = 0;
    for (const LuaCall *call = state->call->previous; call; call = call->previous) calls++;
    for (const LuaCall *call = state->call->next; call; call = call->next) calls++;
    uint64_t slots = (uint64_t)(state->stack_end - state->stack) / VALUE_BYTES + EXTRA_STACK_SLOTS;
    return THREAD_BYTES + CALL_BYTES * calls + VALUE_BYTES * slots;
}

uint64_t thread_bytes_in_use(uint64_t calls, uint64_t values) {
    return THREAD_BYTES + CALL_BYTES * calls +
           VALUE_BYTES * (FIRST_STACK_SLOTS + EXTRA_STACK_SLOTS + values);
}

const void *block_of_object(lua_State *L, int index) {
    const char *address = lua_topointer(L, index);
    if (lua_isthread(L, index)) return address - LUA_EXTRASPACE;
    return lua_isuserdata(L, index) ? address - userdata_header_bytes(L, index) : address;
}

bool go_to_caller(lua_Debug *frame) {
    const LuaCall *caller = ((const LuaCall *)(const void *)frame->i_ci)->previous;
    frame->i_ci = (void *)caller;
    return caller->previous != NULL;
}

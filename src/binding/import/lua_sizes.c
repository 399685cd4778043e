#include "binding/import/lua_sizes.h"

#include "core/base/bits.h"

enum {
    HASH_ENTRY_BYTES = 24,
    USERDATA_BYTES = 32,
    THREAD_BYTES = (IS_LUA_5_4 ? 200 : 208) + LUA_EXTRASPACE,
    CALL_BYTES = 64,
    EXTRA_STACK_SLOTS = 5, /* beyond the end of every stack */
    FIRST_STACK_SLOTS = 40,
    STRING_HEADER_BYTES = 24,
};

#if IS_LUA_5_4

/* The length operator may lower an array's limit. Then a flag says that its size is the next power
 * of two. */
static uint64_t array_bytes(const LuaTable *table) {
    enum { LIMIT_IS_LOWERED = 1 << 7 };
    uint64_t limit = table->array_limit;
    if (!(table->flags & LIMIT_IS_LOWERED) || limit <= 1) return VALUE_BYTES * limit;
    return VALUE_BYTES * (UINT64_C(2) << highest_bit(limit - 1));
}

static uint64_t hash_bytes(const LuaTable *table) {
    return table->last_free ? HASH_ENTRY_BYTES * bit_at(table->log2_hash_size) : 0;
}

StringBytes string_bytes(lua_State *L, int index) {
    return (StringBytes){.counted = STRING_HEADER_BYTES + lua_rawlen(L, index) + 1};
}

uint64_t external_string_bytes(lua_State *L) {
    (void)L;
    return 0;
}

#else

/* Values and their one-byte tags lie apart, with a hint of the length between them. */
static uint64_t array_bytes(const LuaTable *table) {
    return table->array_limit ? (sizeof(lua_Number) + 1) * table->array_limit + sizeof(unsigned)
                              : 0;
}

/* Only a hash of eight entries or more has a pointer to its last free one. */
static uint64_t hash_bytes(const LuaTable *table) {
    enum { HAS_NO_HASH = 1 << 6, LEAST_WITH_POINTER = 8 };
    if (table->flags & HAS_NO_HASH) return 0;
    uint64_t entries = bit_at(table->log2_hash_size);
    return HASH_ENTRY_BYTES * entries + (entries >= LEAST_WITH_POINTER ? sizeof(void *) : 0);
}

/* A long string points to its text. That follows it, or is the host's constant, or is a block that
 * the string frees with a function and its argument. */
enum { TEXT_FOLLOWS = -1, TEXT_IS_CONSTANT = -2, TEXT_IS_A_BLOCK = -3 };

StringBytes string_bytes(lua_State *L, int index) {
    uint64_t text = lua_rawlen(L, index) + 1, header = STRING_HEADER_BYTES + sizeof(char *);
    switch (((const LuaString *)lua_topointer(L, index))->short_length) {
    case TEXT_FOLLOWS: return (StringBytes){.counted = header + text};
    case TEXT_IS_CONSTANT: return (StringBytes){.counted = header};
    case TEXT_IS_A_BLOCK:
        return (StringBytes){.counted = header + 2 * sizeof(void *), .external = text};
    default: return (StringBytes){.counted = STRING_HEADER_BYTES + text};
    }
}

/* A new object is the head of the list that has every string. */
uint64_t external_string_bytes(lua_State *L) {
    enum { LONG_STRING = LUA_TSTRING | 1 << 4 };
    uint64_t bytes = 0;
    lua_newtable(L);
    for (const LuaString *object = lua_topointer(L, -1); object; object = object->next_object)
        if (object->type == LONG_STRING && object->short_length == TEXT_IS_A_BLOCK)
            bytes += object->long_length + 1;
    lua_pop(L, 1);
    return bytes;
}

#endif

uint64_t table_parts_bytes(lua_State *L, int index) {
    const LuaTable *table = lua_topointer(L, index);
    return array_bytes(table) + hash_bytes(table);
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

/* Lua 5.5 points at the end of an array's values, and past the pointer that a large hash has. */
static ObjectBlocks blocks_of_table(const LuaTable *table) {
    uintptr_t values = IS_LUA_5_4 ? 0 : sizeof(lua_Number) * table->array_limit;
    uintptr_t pointer = hash_bytes(table) % HASH_ENTRY_BYTES;
    return (ObjectBlocks){(uintptr_t)table,
                          {(uintptr_t)table->array - values, (uintptr_t)table->hash - pointer}};
}

ObjectBlocks blocks_of_object(lua_State *L, int index) {
    const void *object = lua_topointer(L, index);
    uintptr_t address = (uintptr_t)object;
    switch (lua_type(L, index)) {
    case LUA_TTABLE: return blocks_of_table(object);
    case LUA_TSTRING: return (ObjectBlocks){address, {(uintptr_t)lua_tostring(L, index)}};
    case LUA_TUSERDATA: return (ObjectBlocks){.own = address - userdata_header_bytes(L, index)};
    case LUA_TTHREAD:
        return (ObjectBlocks){address - LUA_EXTRASPACE,
                              {(uintptr_t)((const LuaThread *)object)->stack}};
    default: return (ObjectBlocks){.own = address};
    }
}

bool go_to_caller(lua_Debug *frame) {
    const LuaCall *caller = ((const LuaCall *)(const void *)frame->i_ci)->previous;
    frame->i_ci = (void *)caller;
    return caller->previous != NULL;
}

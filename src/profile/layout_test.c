/* On a Lua with other structures, lines would go wrong silently, or the host would crash. So the
 * profiler first runs a known program in a state of its own, and compares what it reads there with
 * what the API says. Each pointer is followed only once those before it have proved right. */
#include <lauxlib.h>

#include "profile/profiler.h"

/* Two instructions make the table, and one the closure. Its argument is `inspect`. */
static const char PROGRAM[] = "local first\n"
                              "local made = {}\n"
                              "local function inner() end\n"
                              "return ((...)(inner, made))";

static void idle(lua_State *L, lua_Debug *event) {
    (void)L;
    (void)event;
}

static bool knows_thread(lua_State *L, const lua_Debug *own) {
    const LuaThread *thread = layout_of(L);
    lua_sethook(L, idle, LUA_MASKRET, 77);
    bool knows_hook = thread->hook == idle && thread->hook_mask == LUA_MASKRET &&
                      thread->hook_period == 77 && thread->hook_countdown == 77;
    lua_sethook(L, NULL, 0, 0);
    return knows_hook && thread->allows_hook && thread->call == (const void *)own->i_ci &&
           is_active(thread) && (const char *)thread->first_call.function == thread->stack &&
           (uintptr_t)thread->error_jump > (uintptr_t)__builtin_frame_address(0) &&
           thread->top == thread->call->function + 1 + lua_gettop(L);
}

static bool knows_values(lua_State *L) {
    const LuaValue *slot = layout_of(L)->call->function;
    if (slot[0].tag != TAG_C_CLOSURE || slot[1].tag != TAG_LUA_CLOSURE ||
        slot[2].tag != TAG_TABLE || slot[1].pointer != lua_topointer(L, 1))
        return false;
    const LuaValue *upvalue = &((const LuaClosure *)slot->pointer)->first_upvalue;
    const LuaObject *newest = slot[1].pointer;
    return upvalue->tag == TAG_THREAD && upvalue->pointer == L && newest->next == slot[2].pointer &&
           newest->next->type == LUA_TTABLE && proto_of(slot + 1)->first_line == 3;
}

static bool knows_code(lua_State *L, const lua_Debug *caller) {
    const LuaThread *thread = layout_of(L);
    const LuaCall *call = thread->call->previous;
    if (call != (const void *)caller->i_ci) return false;
    const LuaProto *proto = proto_of(call->function);
    if (call->pc <= proto->code || call->pc >= proto->code + proto->length ||
        call->top != call->function + 1 + proto->registers)
        return false;

    /* As if the constructor ran, with the pc where the function began. */
    LuaCall earlier = {.function = call->function, .pc = proto->code};
    LuaThread constructing = {.call = &earlier, .top = call->function + 3};
    const uint32_t *pc = pc_of_birth(&constructing, LUA_TTABLE);
    earlier.pc = pc;
    lua_Debug made_up = debug_record_of(&earlier);
    return pc > proto->code && lua_getinfo(L, "l", &made_up) && made_up.currentline == 2 &&
           closure_before(proto, pc + 2) == proto_of(thread->call->function + 1);
}

static int inspect(lua_State *L) {
    lua_Debug own, caller;
    lua_pushboolean(L, lua_getstack(L, 0, &own) && lua_getstack(L, 1, &caller) &&
                           knows_thread(L, &own) && knows_values(L) && knows_code(L, &caller));
    return 1;
}

typedef struct Probe {
    lua_Alloc allocator;
    void *data, *thread_block;
} Probe;

static void *note_thread(void *data, void *block, size_t old_size, size_t size) {
    Probe *probe = data;
    void *result = probe->allocator(probe->data, block, old_size, size);
    if (!block && old_size == LUA_TTHREAD && size >= sizeof(LuaThread) &&
        size < 2 * sizeof(LuaThread))
        probe->thread_block = result;
    return result;
}

static int run_test(lua_State *L) {
    Probe *probe = lua_touserdata(L, 1);
    lua_State *thread = lua_newthread(L);
    if ((uintptr_t)probe->thread_block != block_of_thread(layout_of(thread))) return 0;
    if (luaL_loadstring(L, PROGRAM) != LUA_OK) return 0;
    lua_pushthread(L);
    lua_pushcclosure(L, inspect, 1);
    lua_call(L, 1, 1);
    return 1;
}

bool layout_is_known(void) {
    static atomic_bool has_passed;
    lua_State *L = has_passed ? NULL : luaL_newstate();
    if (!L) return has_passed;
    Probe probe = {0};
    probe.allocator = lua_getallocf(L, &probe.data);
    lua_setallocf(L, note_thread, &probe);
    lua_pushcfunction(L, run_test);
    lua_pushlightuserdata(L, &probe);
    has_passed = lua_pcall(L, 1, 1, 0) == LUA_OK && lua_toboolean(L, -1);
    lua_close(L);
    return has_passed;
}

#include "profile/calls.h"

#include <lauxlib.h>
#include <string.h>

/* From lopcodes.h. They are the same in Lua 5.4 and 5.5. */
enum {
    OP_FALSE_SKIP = 6,
    OP_FIRST_STORE = 15,
    OP_LAST_STORE = 18,
    OP_NEW_TABLE = 19, /* takes two words */
    OP_LENGTH = 52,
    OP_CONCAT = 53,
    OP_JUMP = 56,
    OP_EQUAL = 57,
    OP_LAST_TEST = 67,
    OP_CALL = 68,
    OP_TAIL_CALL = 69,
    OP_LAST_RETURN = 72,
    OP_FOR_LOOP = 73,
    OP_FOR_START = 74,
    OP_ITERATOR_LOOP = 77,
    OP_SET_LIST = 78,
    OP_CLOSURE = 79,
    OP_VARARG = 80,
};

enum { MAX_REGISTERS = 255 };

static int opcode(uint32_t instruction) {
    return (int)(instruction & 0x7F);
}

static int target(uint32_t instruction) {
    return (int)(instruction >> 7 & 0xFF);
}

static int wide_operand(uint32_t instruction) {
    return (int)(instruction >> 15);
}

/* The instruction so many words before `pc`. Before the first, there is one that does nothing. */
static uint32_t instruction_before(const LuaProto *proto, const uint32_t *pc, int words) {
    return pc - proto->code >= words ? pc[-words] : 0;
}

/* ---- Which constructor runs ---- */

static bool always_saves_pc(int op) {
    return (op >= OP_LENGTH && op < OP_JUMP) || op == OP_EQUAL ||
           (op >= OP_CALL && op <= OP_VARARG && op != OP_FOR_LOOP && op != OP_ITERATOR_LOOP &&
            op != OP_SET_LIST);
}

/* Where control can go from the instruction at `at`. The second is -1 if there is one way only. */
static void successors(uint32_t instruction, int at, int next[2]) {
    enum { JUMP_BIAS = 0xFFFFFF };
    int op = opcode(instruction);
    next[0] = at + 1;
    next[1] = -1;
    if (op == OP_JUMP) next[0] += (int)(instruction >> 7) - JUMP_BIAS;
    if (op == OP_FALSE_SKIP) next[0]++;
    if (op >= OP_EQUAL && op <= OP_LAST_TEST) next[1] = at + 2;
    if (op == OP_FOR_START) next[1] = at + 2 + wide_operand(instruction);
    if (op == OP_FOR_LOOP || op == OP_ITERATOR_LOOP) {
        next[0] -= wide_operand(instruction);
        next[1] = at + 1;
    }
}

/* The nearest constructor into that register which control can reach from `saved` without saving
 * the pc again, or -1. If there are two, as in `if c then x = {} else x = {} end`, it is a guess.
 */
static int find_constructor(const LuaProto *proto, int saved, int into, bool needs_parts) {
    enum { FURTHEST = 128 };
    int queue[FURTHEST + 1], count = 1;
    queue[0] = saved < 0 ? 0 : saved;
    for (int head = 0; head < count && count < FURTHEST; head++) {
        int at = queue[head], next[2];
        uint32_t instruction = proto->code[at];
        if (opcode(instruction) == OP_NEW_TABLE && target(instruction) == into &&
            (!needs_parts || wide_operand(instruction) != 0))
            return at;
        if (at != saved && always_saves_pc(opcode(instruction))) continue;
        successors(instruction, at, next);
        for (int i = 0; i < 2; i++) {
            bool is_new = next[i] >= 0 && next[i] < proto->length;
            for (int seen = 0; is_new && seen < count; seen++) is_new = queue[seen] != next[i];
            if (is_new) queue[count++] = next[i];
        }
    }
    return -1;
}

/* Lua saves its pc before all that can raise an error, which a table constructor cannot. But a
 * constructor puts the top of the stack just above its register, where its table then lies while
 * its array and hash are made. A store that grows a table leaves the top at the frame's end. */
const uint32_t *pc_of_birth(const LuaThread *thread, size_t type) {
    const LuaCall *call = thread->call;
    const LuaProto *proto = proto_of(call->function);
    const LuaValue *top = thread->top - 1;
    int saved = opcode(instruction_before(proto, call->pc, 1));
    bool is_store = saved >= OP_FIRST_STORE && saved <= OP_LAST_STORE && thread->top == call->top;
    bool is_part =
        type == 0 && !is_store && top->tag == TAG_TABLE && !((const LuaTable *)top->pointer)->array;
    if (saved == OP_NEW_TABLE || (type != LUA_TTABLE && !is_part)) return call->pc;
    int at = find_constructor(proto, (int)(call->pc - proto->code) - 1,
                              (int)(top - call->function) - 1, is_part);
    return at < 0 ? call->pc : proto->code + at + 1;
}

/* ---- Other questions ---- */

const LuaProto *closure_before(const LuaProto *proto, const uint32_t *pc) {
    uint32_t instruction = instruction_before(proto, pc, 1);
    return opcode(instruction) == OP_CLOSURE ? proto->inner[wide_operand(instruction)] : NULL;
}

bool is_within_concat(const LuaThread *thread) {
    for (const LuaCall *call = thread->call->previous; call; call = call->previous)
        if (call->function->tag == TAG_LUA_CLOSURE &&
            opcode(instruction_before(proto_of(call->function), call->pc, 1)) == OP_CONCAT)
            return true;
    return false;
}

/* A new table, closure or string is in the highest register that matters, and so is the last result
 * of a call. The hook's own instruction is the one before the pc, and has not run yet. */
int live_registers(const LuaThread *thread) {
    const LuaProto *proto = proto_of(thread->call->function);
    uint32_t last = instruction_before(proto, thread->call->pc, 2);
    uint32_t before_last = instruction_before(proto, thread->call->pc, 3);
    int results = (int)(last >> 24) - 1; /* -1 if they vary */
    if (opcode(before_last) == OP_NEW_TABLE) return target(before_last) + 1;
    if (opcode(last) == OP_CLOSURE || opcode(last) == OP_CONCAT) return target(last) + 1;
    return opcode(last) == OP_CALL && results >= 0 ? target(last) + results : -1;
}

/* The registers are copied first, since what is pushed overwrites them. Nothing allocates until all
 * the locals are on the stack, for no collector would find them before that. */
void push_last_locals(lua_State *L) {
    const LuaThread *thread = layout_of(L);
    const LuaCall *returned = thread->call->next;
    const char *names[MAX_REGISTERS + 1];
    int count = 0;
    if (returned && returned->function == thread->top && thread->top->tag == TAG_LUA_CLOSURE) {
        const LuaProto *proto = proto_of(thread->top);
        LuaValue frame[1 + MAX_REGISTERS] = {*thread->top};
        memcpy(frame + 1, returned->top - proto->registers, proto->registers * sizeof *frame);
        int saved = opcode(instruction_before(proto, returned->pc, 1));
        bool is_return = saved >= OP_TAIL_CALL && saved <= OP_LAST_RETURN;
        LuaCall callee = {.function = frame + 1}; /* so that there are no temporaries */
        LuaCall call = {.function = frame, .next = &callee};
        call.pc = is_return ? returned->pc : proto->code + proto->length;
        lua_Debug record = debug_record_of(&call);
        lua_checkstack(L, proto->registers); /* the frame had that room, so nothing moves */
        while ((names[count] = lua_getlocal(L, &record, count + 1)) != NULL) count++;
    }
    luaL_checkstack(L, 2, NULL);
    lua_newtable(L);
    for (int i = count - 1; i >= 0; i--) {
        bool is_shadowed = lua_getfield(L, -1, names[i]) != LUA_TNIL;
        lua_pop(L, 1);
        lua_insert(L, -2);
        if (is_shadowed)
            lua_rawseti(L, -2, i + 1);
        else
            lua_setfield(L, -2, names[i]);
    }
}

/* The `mem` that a collector written in Lua is given: its words, and five methods.
 *
 * The collector may keep it and use it at any time, from any coroutine. Each function here has it
 * as an upvalue, so none has to trust its arguments. */
#include <stdio.h>

#include "binding/callbacks/mem.h"

enum { UP_MEM = 1, UP_METHODS, UP_POSITION = UP_METHODS };

static Mem *mem_in_use(lua_State *L) {
    Mem *mem = lua_touserdata(L, lua_upvalueindex(UP_MEM));
    if (!mem->box->vm) raise_unusable(L, mem->box);
    mem->L = L;
    return mem;
}

static _Noreturn void raise_failure(lua_State *L) {
    lua_settop(L, 0);
    lua_getiuservalue(L, lua_upvalueindex(UP_MEM), MEM_VM);
    raise_collector_failure(L);
    raise_top(L);
}

static SourceLine line_of_caller(lua_State *L) {
    return locate_use(mem_in_use(L));
}

static _Noreturn void raise_protocol(lua_State *L, const char *format, const char *name) {
    char text[MAX_MESSAGE];
    (void)snprintf(text, sizeof text, format, name, name);
    mirror_reject(mem_in_use(L)->box->vm, line_of_caller(L), text);
    raise_failure(L);
}

/* As a table's key would, 2.0 counts as 2, and "2" does not. */
static int64_t check_word(lua_State *L, int index, const char *rule) {
    int exact = 0;
    lua_Integer word = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &exact) : 0;
    if (exact) return word;
    reject_value(L, mem_in_use(L)->box->vm, line_of_caller(L), rule, index);
    raise_failure(L);
}

static int64_t check_address(lua_State *L, int index) {
    return check_word(L, index, "an address must be an integer");
}

static Vm *check_self(lua_State *L, const char *method) {
    Mem *mem = mem_in_use(L);
    if (lua_touserdata(L, 1) != mem)
        raise_protocol(L, "write mem:%s(...), not mem.%s(...)", method);
    return mem->box->vm;
}

/* ---- The words ---- */

static int index_mem(lua_State *L) {
    if (lua_type(L, 2) == LUA_TSTRING) {
        lua_pushvalue(L, 2);
        if (lua_rawget(L, lua_upvalueindex(UP_METHODS)) != LUA_TNIL) return 1;
        raise_protocol(L, "mem has no method '%.40s'; it has size, slots, roots, move and free",
                       lua_tostring(L, 2));
    }
    int64_t value;
    if (!mirror_read(mem_in_use(L)->box->vm, check_address(L, 2), &value)) raise_failure(L);
    lua_pushinteger(L, value);
    return 1;
}

static int assign_mem(lua_State *L) {
    if (lua_type(L, 2) == LUA_TSTRING)
        raise_protocol(L, "mem holds only words; keep '%.40s' in a variable", lua_tostring(L, 2));
    int64_t address = check_address(L, 2), value = check_word(L, 3, "a word holds an integer");
    if (!mirror_write(mem_in_use(L)->box->vm, address, value)) raise_failure(L);
    return 0;
}

/* ---- The methods ---- */

static int answer(lua_State *L, Vm *vm, bool (*ask)(Vm *, int64_t, int64_t *)) {
    int64_t count;
    if (!ask(vm, check_address(L, 2), &count)) raise_failure(L);
    lua_pushinteger(L, count);
    return 1;
}

static int size(lua_State *L) {
    return answer(L, check_self(L, "size"), mirror_size);
}

static int slots(lua_State *L) {
    return answer(L, check_self(L, "slots"), mirror_slots);
}

static int move(lua_State *L) {
    Vm *vm = check_self(L, "move");
    int64_t from = check_address(L, 2), to = check_address(L, 3);
    if (!mirror_move(vm, from, to)) raise_failure(L);
    return 0;
}

static int free_words(lua_State *L) {
    Vm *vm = check_self(L, "free");
    int64_t first = check_address(L, 2);
    int64_t count = check_word(L, 3, "mem:free needs a count of words after the address");
    if (!mirror_free(vm, first, count)) raise_failure(L);
    return 0;
}

static int next_root(lua_State *L) {
    size_t position = (size_t)lua_tointeger(L, lua_upvalueindex(UP_POSITION));
    int64_t address;
    if (!mirror_next_root(mem_in_use(L)->box->vm, &position, &address)) raise_failure(L);
    lua_pushinteger(L, (lua_Integer)position);
    lua_replace(L, lua_upvalueindex(UP_POSITION));
    address != 0 ? lua_pushinteger(L, address) : lua_pushnil(L);
    return 1;
}

static int roots(lua_State *L) {
    if (!mirror_begin_roots(check_self(L, "roots"))) raise_failure(L);
    lua_pushvalue(L, lua_upvalueindex(UP_MEM));
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_root, 2);
    return 1;
}

Mem *push_mem(lua_State *L) {
    static const luaL_Reg methods[] = {{"size", size}, {"slots", slots},     {"roots", roots},
                                       {"move", move}, {"free", free_words}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__index", index_mem}, {"__newindex", assign_mem}, {NULL, NULL}};
    Mem *mem = lua_newuserdatauv(L, sizeof *mem, MEM_VALUES);
    int self = lua_gettop(L);
    *mem = (Mem){.box = to_box(L)};
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, self, MEM_VM);

    lua_newtable(L);
    set_string(L, "__name", "gcsim.mem");
    set_string(L, "__metatable", "gcsim.mem");
    lua_pushvalue(L, self);
    luaL_newlibtable(L, methods);
    lua_pushvalue(L, self);
    luaL_setfuncs(L, methods, 1);
    luaL_setfuncs(L, metamethods, 2);
    lua_setmetatable(L, self);
    return mem;
}

/* A collector written in Lua: setting it up, and calling its functions for the core. */
#include <ctype.h>
#include <string.h>

#include "binding/callbacks/mem.h"

/* ---- Calls ---- */

static bool starts_with_position(const char *message) {
    for (size_t i = 0; i < LUA_IDSIZE && message[i] != '\0' && message[i] != '\n'; i++) {
        if (message[i] != ':' || !isdigit((unsigned char)message[i + 1])) continue;
        if (message[i + 1 + strspn(message + i + 1, "0123456789")] == ':') return true;
    }
    return false;
}

/* The message handler. A failed `assert` says nothing of where it was. */
static int add_position(lua_State *L) {
    lua_Debug frame;
    if (lua_type(L, 1) == LUA_TSTRING && !starts_with_position(lua_tostring(L, 1)) &&
        find_lua_frame(L, &frame)) {
        lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
        lua_insert(L, 1);
        lua_concat(L, 2);
    }
    return 1;
}

static int refuse_depth(lua_State *L) {
    raise_error(L, "C stack overflow: collectors in Lua nest too deeply");
}

/* Takes alloc's result from the top of the stack. False will do for nil. */
static void take_address(lua_State *L, Vm *vm, Call *call) {
    int exact = 0;
    if (lua_type(L, -1) == LUA_TNUMBER) call->address = lua_tointegerx(L, -1, &exact);
    call->has_address = exact;
    if (!exact && lua_toboolean(L, -1))
        reject_value(L, vm, call->definition, "alloc must return an address or nil", -1);
}

/* This is call_back() without a C function in between, since it runs at every allocation. */
static bool call_function(void *context, Call *call) {
    static const int arities[ROUTINES] = {[ROUTINE_ALLOC] = 1, [ROUTINE_WRITE] = 3};
    Mem *mem = context;
    Box *box = mem->box;
    lua_State *L = box->L;
    int top = lua_gettop(L), self = top + 1, handler = top + 2;
    lua_getiuservalue(L, 1, USER_MEM);
    lua_pushcfunction(L, add_position);
    if (c_stack_is_short())
        lua_pushcfunction(L, refuse_depth);
    else
        lua_getiuservalue(L, self, MEM_ROUTINES + (int)call->routine);
    for (int i = 0; i < arities[call->routine]; i++) lua_pushinteger(L, call->arguments[i]);

    box->in_callback = true;
    bool returned = lua_pcall(L, arities[call->routine], 1, handler) == LUA_OK;
    box->in_callback = false;
    if (returned && call->routine == ROUTINE_ALLOC) take_address(L, box->vm, call);
    if (!returned && !mem->has_worded_fault) lua_setiuservalue(L, self, MEM_FAILURE);
    lua_settop(L, top);
    return returned;
}

static Status report_failure(void *context) {
    return call_back(((Mem *)context)->box, raise_collector_failure, NULL);
}

/* ---- Setting up ---- */

enum { AT_VM = 1, AT_MEM, AT_TABLE };

static SourceLine definition_of(lua_State *L, Mem *mem, int index) {
    lua_Debug function;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">S", &function);
    return source_line_in(mem, function.short_src, function.linedefined);
}

/* The message is on top. It is blamed on the function at `index`, or else on the collector. */
static _Noreturn void refuse_table(lua_State *L, Mem *mem, int index) {
    const char *message = lua_tostring(L, -1);
    lua_getiuservalue(L, AT_VM, USER_COLLECTOR);
    SourceLine source_line = definition_of(L, mem, lua_isfunction(L, index) ? index : -1);
    push_position(L, mem, source_line);
    lua_pushstring(L, message);
    lua_concat(L, 2);
    classify_error(L, ERROR_LOAD, NO_OBJECT);
    raise_top(L);
}

static bool names_a_routine(lua_State *L, int index) {
    for (Routine routine = 0; routine < ROUTINES; routine++) {
        lua_pushstring(L, routine_names[routine]);
        bool equal = lua_rawequal(L, index, -1);
        lua_pop(L, 1);
        if (equal) return true;
    }
    return false;
}

static void check_fields(lua_State *L, Mem *mem) {
    enum { AT_KEY = AT_TABLE + 1, AT_VALUE };
    if (!lua_istable(L, AT_TABLE)) {
        lua_pushfstring(L, "a collector must return a table of its functions, got %s",
                        describe(L, AT_TABLE));
        refuse_table(L, mem, AT_MEM);
    }
    for (lua_pushnil(L); lua_next(L, AT_TABLE); lua_pop(L, 1)) {
        if (names_a_routine(L, AT_KEY)) continue;
        const char *key = describe(L, AT_KEY);
        lua_pushfstring(L, "unknown field %s: a collector has alloc, collect, minor and write%s",
                        key, strstr(key, "read") ? ". gcsim has no read barrier" : "");
        refuse_table(L, mem, AT_VALUE);
    }
}

static void keep_function(lua_State *L, Mem *mem, Routine routine) {
    int type = lua_getfield(L, AT_TABLE, routine_names[routine]);
    if (type != LUA_TFUNCTION && (type != LUA_TNIL || routine == ROUTINE_ALLOC)) {
        lua_pushfstring(L, "a collector's %s must be a function, got %s", routine_names[routine],
                        describe(L, lua_gettop(L)));
        refuse_table(L, mem, AT_MEM);
    }
    if (type == LUA_TFUNCTION) mirror_define(vm_to_read(L), routine, definition_of(L, mem, -1));
    lua_setiuservalue(L, AT_MEM, MEM_ROUTINES + (int)routine);
}

static int set_up(lua_State *L) {
    lua_settop(L, AT_VM);
    Mem *mem = push_mem(L);
    lua_pushvalue(L, AT_MEM);
    lua_setiuservalue(L, AT_VM, USER_MEM);
    MirrorHost host = {mem, call_function, locate_use, report_failure};
    check_status(L, mirror_open(vm_to_read(L), host));

    lua_pushcfunction(L, add_position);
    lua_getiuservalue(L, AT_VM, USER_COLLECTOR);
    lua_pushvalue(L, AT_MEM);
    lua_pushinteger(L, (lua_Integer)mirror_state(vm_to_read(L)).size);
    if (lua_pcall(L, 2, 1, AT_TABLE) != LUA_OK) return lua_error(L);
    lua_replace(L, AT_TABLE);
    if (mirror_failure(vm_to_read(L)) != FAILURE_NONE) return raise_collector_failure(L);
    check_fields(L, mem);
    for (Routine routine = 0; routine < ROUTINES; routine++) keep_function(L, mem, routine);
    return 0;
}

/* A VM that cannot be set up is closed at once, as its words may be many. */
void set_up_lua_collector(lua_State *L) {
    Box *box = box_to_change(L);
    if (call_back(box, set_up, NULL) == STATUS_OK) return;
    vm_close(box->vm);
    box->vm = NULL;
    lua_error(L);
}

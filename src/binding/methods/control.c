/* The methods that steer the collector. */
#include "binding/binding.h"

static const Choice *collection_choice(int index) {
    static const Choice kinds[] = {[PAUSE_FULL] = {"full", NULL}, [PAUSE_MINOR] = {"minor", NULL}};
    return index <= PAUSE_MINOR ? &kinds[index] : NULL;
}

static PauseRecord run_pause(lua_State *L, Box *box, PauseKind kind) {
    PauseRecord record = {0};
    conclude(L, box, vm_pause(box->vm, kind, &record));
    push_record(L, record);
    return record;
}

static int collect(lua_State *L) {
    Box *box = box_to_change(L);
    int kind = lua_isnoneornil(L, 2) ? PAUSE_FULL
                                     : check_choice(L, 2, "kind of collection", collection_choice);
    run_pause(L, box, (PauseKind)kind);
    return 1;
}

static int step(lua_State *L) {
    PauseRecord record = run_pause(L, box_to_change(L), PAUSE_STEP);
    lua_pushboolean(L, record.ends_cycle || record.kind == PAUSE_MINOR);
    return 2;
}

static int threshold(lua_State *L) {
    push_limit(L, vm_config(vm_to_read(L))->threshold);
    return 1;
}

static int set_threshold(lua_State *L) {
    Vm *vm = box_to_change(L)->vm;
    vm_set_threshold(vm, check_limit(L, 2, "threshold", 0));
    return 0;
}

static int next_threshold(lua_State *L) {
    uint64_t next = vm_next_threshold(vm_to_read(L));
    if (next == NO_LIMIT)
        lua_pushnil(L);
    else
        lua_pushinteger(L, (lua_Integer)next);
    return 1;
}

static int strategy(lua_State *L) {
    lua_pushstring(L, strategy_name(vm_config(vm_to_read(L))->strategy));
    return 1;
}

static int set_strategy(lua_State *L) {
    Vm *vm = box_to_change(L)->vm;
    vm_set_strategy(vm, check_strategy(L, 2, vm_config(vm)->collector));
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, USER_STRATEGY);
    return 0;
}

static int collector(lua_State *L) {
    lua_pushstring(L, collector_choice(vm_config(vm_to_read(L))->collector)->name);
    return 1;
}

static int fail_when_thrashing(lua_State *L) {
    Vm *vm = box_to_change(L)->vm;
    vm_limit_thrashing(vm, (uint64_t)check_integer(L, 2, "factor", 1, 1000));
    return 0;
}

const luaL_Reg control_functions[] = {{"fail_when_thrashing", fail_when_thrashing}, {NULL, NULL}};

const luaL_Reg control_methods[] = {
    {"collect", collect},
    {"step", step},
    {"threshold", threshold},
    {"set_threshold", set_threshold},
    {"next_threshold", next_threshold},
    {"strategy", strategy},
    {"set_strategy", set_strategy},
    {"collector", collector},
    {NULL, NULL},
};

/* The calls from the core back into Lua.
 *
 * No Lua error may unwind through the core. So each callback runs protected, its error waits on
 * the Lua stack while the core returns STATUS_HOST, and the method raises it again. */
#include "binding/binding.h"

enum { MONITOR_INTERVAL_NS = 100000000 };

/* ---- During a call into the core ---- */

static int refuse_depth(lua_State *L) {
    raise_error(L, "C stack overflow: listeners, policy or strategy functions nest too deeply");
}

Status call_back(Box *box, lua_CFunction function, const void *detail) {
    lua_State *L = box->L;
    lua_pushcfunction(L, c_stack_is_short() ? refuse_depth : function);
    lua_pushvalue(L, 1);
    lua_pushlightuserdata(L, (void *)detail);
    box->in_callback = true;
    int outcome = lua_pcall(L, 2, 0, 0);
    box->in_callback = false;
    return outcome == LUA_OK ? STATUS_OK : STATUS_HOST;
}

static void call_with_record(lua_State *L, int user_value, int results) {
    lua_getiuservalue(L, 1, user_value);
    push_record(L, *(const PauseRecord *)lua_touserdata(L, 2));
    lua_call(L, 1, results);
}

static int ask_policy(lua_State *L) {
    call_with_record(L, USER_POLICY, 1);
    uint64_t next = check_limit(L, lua_gettop(L), "the policy function's result", 0);
    vm_set_next_threshold(vm_to_read(L), next);
    return 0;
}

static int tell_listener(lua_State *L) {
    call_with_record(L, USER_LISTENER, 0);
    return 0;
}

static int tell_monitor(lua_State *L) {
    call_with_record(L, USER_MONITOR, 0);
    return 0;
}

static int tell_watcher(lua_State *L) {
    lua_getiuservalue(L, 1, USER_WATCHER);
    lua_call(L, 0, 0);
    return 0;
}

int let_hook_run(lua_State *L) {
    (void)L;
    return 0;
}

/* The collection stands whatever the policy does, so the listener hears of it in any case. */
static Status after_pause(void *context, const PauseRecord *record) {
    Box *box = context;
    if (!box->L) return STATUS_OK; /* a replay on a thread of its own */
    Status status = STATUS_OK;
    if (record->ends_cycle && vm_config(box->vm)->policy == POLICY_HOST)
        status = call_back(box, ask_policy, record);
    if (box->has_listener && call_back(box, tell_listener, record) != STATUS_OK) {
        if (status != STATUS_OK) lua_pop(box->L, 1);
        status = STATUS_HOST;
    }
    TRY(status);
    /* The interpreter answers Ctrl-C by setting a hook, and one call can run very many pauses. */
    if (lua_gethookmask(box->L) & LUA_MASKCALL) TRY(call_back(box, let_hook_run, NULL));
    if (!box->has_monitor || record->start_ns - box->monitored_ns < MONITOR_INTERVAL_NS)
        return STATUS_OK;
    box->monitored_ns = record->start_ns;
    return call_back(box, tell_monitor, record);
}

static Status before_pause(void *context) {
    return call_back(context, tell_watcher, NULL);
}

static Status mark(void *context) {
    Box *box = context;
    box->markings++;
    Status status = call_back(box, run_lua_strategy, NULL);
    box->markings++;
    return status;
}

Host host_for(Box *box) {
    return (Host){box, before_pause, after_pause, mark};
}

/* ---- Registering ---- */

static bool replace_callback(lua_State *L, int user_value, const char *name) {
    check_function_or_nil(L, 2, name);
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, 1, user_value);
    return !lua_isnil(L, 2);
}

static int on_collect(lua_State *L) {
    Box *box = box_to_change(L);
    box->has_listener = replace_callback(L, USER_LISTENER, "a listener");
    return 0;
}

static int monitor(lua_State *L) {
    Box *box = box_to_change(L);
    box->has_monitor = replace_callback(L, USER_MONITOR, "a monitor");
    return 0;
}

static int set_finalizer(lua_State *L) {
    if (vm_config(box_to_change(L)->vm)->collector == CHOICE_HOST)
        raise_error(L, "a collector in Lua has no finalizers; use a built-in collector");
    check_object(L, box_to_change(L)->vm, 2);
    check_function_or_nil(L, 3, "a finalizer");
    push_table_to_change(L, USER_FINALIZERS, is_set);
    Vm *vm = box_to_change(L)->vm;
    Ref object = check_object(L, vm, 2);
    lua_isnil(L, 3) ? lua_pushboolean(L, false) : lua_pushvalue(L, 3);
    lua_rawseti(L, -2, (lua_Integer)vm_id(vm, object));
    vm_set_finalizable(vm, object, !lua_isnil(L, 3));
    return 0;
}

const luaL_Reg callback_methods[] = {
    {"on_collect", on_collect}, {"set_finalizer", set_finalizer}, {NULL, NULL}};

const luaL_Reg callback_functions[] = {{"monitor", monitor}, {NULL, NULL}};

#include "profile/hooks.h"

#include <limits.h>

void loan_begin(Loan *loan, LuaThread *thread, lua_Hook ours) {
    *loan = (Loan){
        thread, ours, thread->hook, thread->hook_mask, thread->hook_period, thread->hook_countdown};
    lua_sethook((lua_State *)thread, ours, loan->mask | LUA_MASKCALL | LUA_MASKCOUNT, 1);
}

/* lua_sethook would start the count afresh, and a hook that limits a script's time never run. */
void loan_disinherit(const Loan *loan, LuaThread *heir) {
    if (!loan->ours || heir->hook != loan->ours) return;
    heir->hook = loan->hook;
    heir->hook_mask = loan->mask;
    heir->hook_period = loan->period;
    heir->hook_countdown = heir == loan->thread ? loan->countdown : loan->period;
}

void loan_end(Loan *loan) {
    if (loan->thread) loan_disinherit(loan, loan->thread);
    loan->thread = NULL;
}

bool hook_is_due(LuaThread *thread, int event) {
    int bit = event == LUA_HOOKTAILCALL ? LUA_MASKCALL : 1 << event;
    if (!thread->hook || !(thread->hook_mask & bit)) return false;
    if (event != LUA_HOOKCOUNT) return true;
    if (--thread->hook_countdown > 0) return false;
    thread->hook_countdown = thread->hook_period;
    return true;
}

static void do_nothing(lua_State *L, lua_Debug *event) {
    (void)L;
    (void)event;
}

void keep_saving_pc(LuaThread *thread) {
    if (thread->hook_mask != 0) return;
    lua_sethook((lua_State *)thread, do_nothing, LUA_MASKCOUNT, INT_MAX);
    thread->hook = NULL;
}

void stop_saving_pc(LuaThread *thread) {
    if (!thread->hook) lua_sethook((lua_State *)thread, NULL, 0, 0);
}

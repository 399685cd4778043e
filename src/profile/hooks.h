/* A thread has one hook, and it is the program's. The profiler only borrows it for a few
 * instructions, when it has to run code that the allocator may not. */
#ifndef GCSIM_HOOKS_H
#define GCSIM_HOOKS_H

#include "profile/calls.h"

typedef struct Loan {
    LuaThread *thread; /* NULL if nothing is borrowed */
    lua_Hook ours;

    /* What the thread had */
    lua_Hook hook;
    int mask, period, countdown;
} Loan;

/* `ours` will hear of the next instruction or call, and of all that the program asked for. */
void loan_begin(Loan *loan, LuaThread *thread, lua_Hook ours);
void loan_end(Loan *loan);

/* A new coroutine inherits its maker's hook. This gives it the one that it should have got. */
void loan_disinherit(const Loan *loan, LuaThread *heir);

/* After loan_end: whether the program's hook would have been called for the event that ours got. */
bool hook_is_due(LuaThread *thread, int event);

/* Lua saves its pc at every instruction of a thread that has a count, even with no hook to call.
 * Then every line is known exactly, and debug.gethook still finds nothing. */
void keep_saving_pc(LuaThread *thread);
void stop_saving_pc(LuaThread *thread);

#endif

/* Which coroutine runs. Lua does not tell its allocator, so this keeps a list of them all, and
 * follows the calls of resume down from the first. */
#ifndef GCSIM_COROUTINES_H
#define GCSIM_COROUTINES_H

#include "core/base/map.h"
#include "profile/calls.h"

enum { RECENT_TASKS = 64 };
enum { DEEPEST_NESTING = 200 }; /* Lua's own limit on C calls */

/* All zeros is empty. */
typedef struct Coroutines {
    Buffer list; /* of LuaThread *, with the main thread */
    uint32_t count, last_found;
    uint32_t recent[RECENT_TASKS], finds; /* the places at which searches have found one */
    Map positions;                        /* by block: 1 more than its place in the list */
    Map searches; /* by C function: how searching the list has gone under it */
} Coroutines;

/* Threads that wait for each other, from the outermost to the one that runs. */
typedef struct Nest {
    LuaThread *threads[DEEPEST_NESTING];
    int count;
} Nest;

static inline LuaThread *coroutine_at(const Coroutines *coroutines, uint32_t index) {
    return ((LuaThread **)coroutines->list.data)[index];
}

static inline uintptr_t block_of_thread(const LuaThread *thread) {
    return (uintptr_t)thread - LUA_EXTRASPACE;
}

/* Whether it runs, or waits for one that does. */
static inline bool is_active(const LuaThread *thread) {
    return thread->status == LUA_OK && thread->call && thread->call != &thread->first_call;
}

bool coroutines_add(Coroutines *coroutines, LuaThread *thread); /* false when memory is short */
bool coroutines_have(const Coroutines *coroutines, const LuaThread *thread);
void coroutines_remove(Coroutines *coroutines, uintptr_t block); /* if it is a coroutine's */

void coroutines_follow(Coroutines *coroutines, LuaThread *first, Nest *nest);

void coroutines_free(Coroutines *coroutines);

#endif

#include "profile/coroutines.h"

enum { FEW = 32 }; /* a list this short is searched every time */

#define RESUMES UINT64_MAX /* in `searches`, for a function that was seen to resume one */

bool coroutines_add(Coroutines *coroutines, LuaThread *thread) {
    if (!buffer_reserve(&coroutines->list, (coroutines->count + 1) * sizeof(LuaThread *)) ||
        !map_put(&coroutines->positions, block_of_thread(thread), coroutines->count + 1))
        return false;
    ((LuaThread **)coroutines->list.data)[coroutines->count++] = thread;
    return true;
}

bool coroutines_have(const Coroutines *coroutines, const LuaThread *thread) {
    return map_get(&coroutines->positions, block_of_thread(thread)) != 0;
}

void coroutines_remove(Coroutines *coroutines, uintptr_t block) {
    uint64_t position = map_take(&coroutines->positions, block);
    if (position == 0 || position == coroutines->count--) return;
    LuaThread *last = coroutine_at(coroutines, coroutines->count);
    ((LuaThread **)coroutines->list.data)[position - 1] = last;
    map_put(&coroutines->positions, block_of_thread(last), position); /* it has room */
}

/* Each resume leaves a jump buffer on the C stack, which grows downwards. */
static uintptr_t depth_of(const LuaThread *thread) {
    return 0 - (uintptr_t)thread->error_jump;
}

static bool is_inside(const LuaThread *inner, const LuaThread *outer) {
    return is_active(inner) && depth_of(inner) > depth_of(outer);
}

/* The active thread that is next inside `outer`. */
static LuaThread *search(Coroutines *coroutines, const LuaThread *outer) {
    LuaThread *found = NULL;
    for (uint32_t i = 0; i < coroutines->count; i++) {
        LuaThread *thread = coroutine_at(coroutines, i);
        if (!is_inside(thread, outer) || (found && is_inside(thread, found))) continue;
        found = thread;
        coroutines->last_found = i;
    }
    return found;
}

/* A scheduler mostly stays with its task, or goes on to the next. Most C functions never resume
 * anything, so one that has not yet done so is searched under at growing intervals. */
static LuaThread *search_many(Coroutines *coroutines, const LuaThread *outer, uintptr_t function) {
    for (uint32_t ahead = 0; ahead < 2; ahead++) {
        uint32_t guess = (coroutines->last_found + ahead) % coroutines->count;
        if (!is_inside(coroutine_at(coroutines, guess), outer)) continue;
        coroutines->last_found = guess;
        map_put(&coroutines->searches, function, RESUMES);
        return coroutine_at(coroutines, guess);
    }
    uint64_t times = map_get(&coroutines->searches, function);
    if (times == RESUMES) return search(coroutines, outer);
    uint64_t interval = bit_at(highest_bit(least(times / 8, coroutines->count / 8) | 1));
    LuaThread *found = times % interval == 0 ? search(coroutines, outer) : NULL;
    map_put(&coroutines->searches, function, found ? RESUMES : times + 1);
    return found;
}

/* coroutine.resume has its coroutine as an argument, and what coroutine.wrap makes, as an upvalue.
 */
static LuaThread *resumed_by(Coroutines *coroutines, const LuaThread *thread) {
    uintptr_t function = 0; /* the host itself */
    if (is_active(thread)) {
        const LuaValue *slot = thread->call->function;
        if (is_moving(thread) || slot->tag == TAG_LUA_CLOSURE) return NULL;
        const LuaClosure *closure = slot->tag == TAG_C_CLOSURE ? slot->pointer : NULL;
        const LuaValue *guess = closure ? &closure->first_upvalue : slot + 1;
        if (guess != thread->top && guess->tag == TAG_THREAD && is_inside(guess->pointer, thread))
            return (LuaThread *)guess->pointer;
        function = (uintptr_t)(closure ? closure->code : slot->pointer);
    }
    return coroutines->count <= FEW ? search(coroutines, thread)
                                    : search_many(coroutines, thread, function);
}

void coroutines_follow(Coroutines *coroutines, LuaThread *first, Nest *nest) {
    nest->count = 0;
    for (LuaThread *thread = first; thread && nest->count < DEEPEST_NESTING;
         thread = resumed_by(coroutines, thread))
        nest->threads[nest->count++] = thread;
}

void coroutines_free(Coroutines *coroutines) {
    buffer_free(&coroutines->list);
    map_free(&coroutines->positions);
    map_free(&coroutines->searches);
    coroutines->count = 0;
}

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

static LuaThread *try_place(Coroutines *coroutines, const LuaThread *outer, uint32_t place) {
    if (place >= coroutines->count || !is_inside(coroutine_at(coroutines, place), outer))
        return NULL;
    coroutines->last_found = place;
    return coroutine_at(coroutines, place);
}

/* A scheduler mostly stays with its task, goes on to the next, or returns to one of a busy few. */
static LuaThread *guess_task(Coroutines *coroutines, const LuaThread *outer) {
    LuaThread *task = try_place(coroutines, outer, coroutines->last_found);
    if (!task) task = try_place(coroutines, outer, coroutines->last_found + 1);
    for (size_t i = 0; !task && i < least(coroutines->finds, RECENT_TASKS); i++)
        task = try_place(coroutines, outer, coroutines->recent[i]);
    return task;
}

/* Most C functions never resume anything. Under one that has not done so yet, the list is searched
 * at growing intervals. */
static LuaThread *search_many(Coroutines *coroutines, const LuaThread *outer, uintptr_t function) {
    uint64_t times = map_get(&coroutines->searches, function);
    uint64_t interval = bit_at(highest_bit(least(times / 8, coroutines->count / 8) | 1));
    LuaThread *task = guess_task(coroutines, outer);
    if (!task && (times == RESUMES || times % interval == 0)) {
        task = search(coroutines, outer);
        if (task) coroutines->recent[coroutines->finds++ % RECENT_TASKS] = coroutines->last_found;
    }
    if (times != RESUMES) map_put(&coroutines->searches, function, task ? RESUMES : times + 1);
    return task;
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

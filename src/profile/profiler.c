/* The beginning and the end of a profile, and what can befall its process in between. */
#include "profile/profiler.h"

#include "core/base/machine.h"

static const char profiler_key = 0; /* its address is a key of the registry */

/* ---- Signals and forks ---- */

static void deliver_interruption(Profiler *profiler) {
    lua_Hook hook = atomic_exchange(&profiler->interruption, NULL);
    for (uint32_t i = 0; hook && profiler->tap && i < profiler->coroutines.count; i++) {
        LuaThread *thread = coroutine_at(&profiler->coroutines, i);
        if (is_active(thread))
            lua_sethook((lua_State *)thread, hook, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
    }
}

/* If the signal has come while the lock is held, its holder delivers it. */
void profiler_interrupt(Profiler *profiler, lua_Hook hook) {
    profiler->interruption = hook;
    if (taps_try_lock()) profiler_unlock(profiler);
}

void profiler_unlock(Profiler *profiler) {
    if (profiler && UNLIKELY(profiler->interruption)) deliver_interruption(profiler);
    taps_unlock();
}

/* Or both processes would write what is in the buffer. */
void profiler_before_fork(Profiler *profiler) {
    if (profiler->trace.file) (void)fflush(profiler->trace.file);
}

void profiler_in_child(Profiler *profiler) {
    profiler->is_forked = true;
    profiler->trace.file = NULL;
    profiler->next_period_ns = 0;
    profiler->is_period_over = false;
}

/* ---- Starting and stopping ---- */

Profiler *profiler_of(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &profiler_key);
    Profiler *profiler = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return profiler && profiler->tap ? profiler : NULL;
}

/* The newest object heads the list that has every coroutine. */
static void adopt_earlier(Profiler *profiler, const LuaObject *newest) {
    profiler_adopt(profiler, profiler->main);
    for (const LuaObject *object = newest; object; object = object->next) {
        profiler->earlier_objects++;
        if (object->type == LUA_TTHREAD && (const void *)object != profiler->main)
            profiler_adopt(profiler, (LuaThread *)object);
    }
}

void profiler_start(Profiler *profiler, lua_State *L, const char *host, bool is_one_call) {
    const ProfileSettings *settings = &profiler->settings;
    profiler->lacks_memory =
        !sites_open(&profiler->sites, settings->frames, host) || !stacks_open(&profiler->stacks);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &profiler_key);
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    profiler->main = layout_of(lua_tothread(L, -1));
    profiler->first = is_one_call ? layout_of(L) : profiler->main;
    profiler->floor = is_one_call ? layout_of(L)->call : NULL;
    lua_newtable(L);
    const LuaObject *newest = lua_topointer(L, -1);
    lua_pop(L, 2);

    profiler->until_sample = next_gap(profiler);
    if (settings->after_ns) profiler->begin_ns = now_ns() + settings->after_ns;
    if (settings->every_ns)
        profiler->next_period_ns = now_ns() + settings->after_ns + settings->every_ns;
    profiler->tap = tap_open(L, profiler, is_exact(profiler));
    profiler->lacks_memory |= !profiler->tap;
    if (!profiler->tap) return;
    taps_lock();
    adopt_earlier(profiler, newest);
    plan_collection(profiler, L);
    profiler_unlock(profiler);
}

void profiler_stop(Profiler *profiler, lua_State *L) {
    Tap *tap = profiler->tap;
    if (!tap) return;
    taps_lock();
    profiler_read_tap(profiler);
    loan_end(&profiler->loan);
    for (uint32_t i = 0; i < profiler->coroutines.count; i++)
        stop_saving_pc(coroutine_at(&profiler->coroutines, i));
    taps_unlock();
    tap_close(tap, L);
    profiler->tap = NULL;
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &profiler_key);
}

void profiler_free(Profiler *profiler) {
    coroutines_free(&profiler->coroutines);
    pieces_free(&profiler->pieces);
    sites_close(&profiler->sites);
    stacks_close(&profiler->stacks);
    history_free(&profiler->history);
    map_free(&profiler->ages.counts);
    map_free(&profiler->trace.ids);
    buffer_free(&profiler->leaks.list);
    snapshot_clear(&profiler->at_peak);
    snapshot_clear(&profiler->with_leak);
}

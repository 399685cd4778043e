/* Lua frees a block long after its last use. So the profiler forces full collections: what is left
 * is the true live heap, and what went has died since the last. One comes after each step of bytes,
 * if lifetimes are wanted, and one whenever the count of blocks has grown by a quarter, which is
 * enough to see a leak and costs ever less.
 *
 * The allocator may not collect. It borrows the running thread's hook, and the hook does. */
#include "core/base/machine.h"
#include "profile/holders.h"

enum {
    SHORTEST_STEP = 16000,
    SMALL_HEAP = 1000000,
    TYPICAL_OBJECT = 64,          /* bytes */
    FEWEST_BLOCKS = 200,          /* between collections that are due by blocks */
    SMALLEST_WITH_HISTORY = 1000, /* in live bytes: a lesser site is no leak, and no layer */
    MARGIN = 10,            /* the heap is looked at again once something has grown by a tenth */
    LARGE_PART = 5,         /* a fifth of the heap */
    HEAPS_PER_CAPTURE = 16, /* of allocation, which a capture adds a few percent to */
    PATIENCE = 200,         /* the instructions for which a good moment is awaited */
};

/* A twentieth of a small heap, and a tenth of the rest, which is slower to collect since it does
 * not fit in the cache. */
static uint64_t default_step(uint64_t heap) {
    uint64_t small = least(heap, SMALL_HEAP);
    return most(SHORTEST_STEP, small / 20 + (heap - small) / 10);
}

/* A collection costs what the whole state holds, so both intervals follow that. Without that,
 * a profile that began beside a large heap would collect it thirty times in its first moments. */
void plan_collection(Profiler *profiler, lua_State *L) {
    int kilobytes = lua_gc(L, LUA_GCCOUNT); /* -1 within a finalizer */
    uint64_t heap = most(kilobytes > 0 ? kilobytes * UINT64_C(1024) : 0, profiler->held_bytes);
    uint64_t blocks = profiler->time[IN_BLOCKS];
    profiler->heap_bytes = heap;
    uint64_t earlier = least(profiler->earlier_objects, heap / TYPICAL_OBJECT);
    uint64_t fewest = earlier / (has_steps(profiler) ? 256 : 16);
    profiler->next_collection[IN_BLOCKS] = blocks + most(blocks / 4, most(fewest, FEWEST_BLOCKS));
    profiler->next_collection[IN_BYTES] = NO_LIMIT;
    if (has_steps(profiler)) {
        profiler->step = profiler->settings.fixed_step;
        if (profiler->step == 0) profiler->step = default_step(heap);
        profiler->longest_step = most(profiler->longest_step, profiler->step);
        profiler->next_collection[IN_BYTES] = profiler->time[IN_BYTES] + profiler->step;
    }
    for (Clock clock = 0; profiler->settings.only_counts && clock < CLOCKS; clock++)
        profiler->next_collection[clock] = NO_LIMIT;
    profiler_set_tap(profiler);
}

/* ---- One collection ---- */

/* Lua 5.4.4 crashes if a stack moves while __concat runs, as a collection or a capture can make it.
 */
static bool must_keep_stacks(const Profiler *profiler) {
    for (uint32_t i = 0; IS_LUA_5_4 && i < profiler->coroutines.count; i++) {
        const LuaThread *thread = coroutine_at(&profiler->coroutines, i);
        if (is_active(thread) && is_within_concat(thread)) return true;
    }
    return false;
}

/* When its allocator refuses a block, Lua collects and asks again. That collection runs no
 * finalizer and moves no stack, and leaves a stopped collector stopped. */
static void collect_gently(Profiler *profiler, lua_State *L) {
    profiler->refuses_table = tap_is_ours(profiler->tap);
    profiler_mute(profiler, true);
    profiler->lacks_memory = true; /* should the second request fail too, and raise an error */
    lua_newtable(L);
    lua_pop(L, 1);
    profiler->lacks_memory = profiler->refuses_table = false;
    profiler_mute(profiler, false);
}

static bool note_survivors(Profiler *profiler) {
    Sites *sites = &profiler->sites;
    profiler->collections++;
    profiler->last_collection = profiler->time[IN_BYTES];
    profiler->peak_live_bytes = most(profiler->peak_live_bytes, profiler->held_bytes);
    while (profiler->first_grown != NO_SITE) {
        Site *site = site_at(sites, profiler->first_grown);
        Place *place = place_at(sites, site->place);
        site->peak_live_bytes = most(site->peak_live_bytes, site->held_bytes);
        place->peak_live_bytes = most(place->peak_live_bytes, place_held_bytes(sites, site->place));
        if (site->column == 0 && site->held_bytes >= SMALLEST_WITH_HISTORY &&
            !history_follow(&profiler->history, sites, profiler->first_grown))
            return false;
        site->has_grown = false;
        profiler->first_grown = site->next_grown;
    }
    return history_add(&profiler->history, sites, profiler->time, profiler->held_bytes);
}

/* ---- Looking at what is live ---- */

/* A text that grows is there twice at some points, so half of a leak's bytes may be all of it. */
bool is_still_held(const Profiler *profiler, const Leak *leak) {
    return 3 * place_held_bytes(&profiler->sites, leak->place) >= leak->bytes;
}

/* Whether it is time to look for leaks again. If so, it notes the time. */
static bool is_time_to_judge(Profiler *profiler) {
    bool is_time = false;
    for (Clock clock = 0; clock < CLOCKS; clock++)
        is_time |= profiler->time[clock] - profiler->judged_at[clock] >
                   profiler->judged_at[clock] / MARGIN;
    if (is_time) memcpy(profiler->judged_at, profiler->time, sizeof profiler->time);
    return is_time;
}

/* A program may drop its leak before it ends, so holders are sought during the run too, for leaks
 * that are new or have doubled. That takes a capture, which waits until they are a good part of the
 * heap, or the program has done far more work. A profiler in a host gets its reports in time. */
static bool wants_holders(const Profiler *profiler, bool is_report) {
    uint64_t unexplained = 0;
    for (uint32_t i = 0; i < least(profiler->leaks.count, MOST_HOLDERS); i++) {
        const Leak *leak = leak_at(&profiler->leaks, i);
        uint64_t explained = place_at(&profiler->sites, leak->place)->bytes_of_holder;
        if (is_still_held(profiler, leak) && (is_report || leak->bytes >= 2 * explained))
            unexplained += leak->bytes;
    }
    if (unexplained == 0 || is_report) return unexplained > 0;
    uint64_t work = profiler->time[IN_BYTES] - profiler->last_capture;
    return profiler->floor && (unexplained >= profiler->heap_bytes / LARGE_PART ||
                               work >= HEAPS_PER_CAPTURE * profiler->heap_bytes);
}

/* Which moment is the peak, or the last with the leak, is known only afterwards. With a margin, all
 * the snapshots cost a few times the last. */
static void look_at_heap(Profiler *profiler, lua_State *L, bool is_judged, bool is_report) {
    uint64_t live = profiler->held_bytes, peak = profiler->at_peak.live_bytes;
    bool wants_snapshot = profiler->settings.wants_snapshot;
    bool is_peak = wants_snapshot && (peak == 0 || live > peak + (is_report ? 0 : peak / MARGIN));
    bool has_leak = wants_snapshot && is_judged && profiler->leaks.count > 0 &&
                    is_still_held(profiler, leak_at(&profiler->leaks, 0));
    if (!is_peak && !has_leak && !(is_judged && wants_holders(profiler, is_report))) return;

    Snapshot unwanted = {0}, *snapshot = has_leak ? &profiler->with_leak : &unwanted;
    if (has_leak) snapshot_clear(&profiler->with_leak);
    if (is_peak) snapshot = &profiler->at_peak;
    snapshot_clear(snapshot);
    snapshot->live_bytes = live;
    if (is_judged) profiler->last_capture = profiler->time[IN_BYTES];
    profiler_mute(profiler, true);
    bool has_memory = capture_with_holders(profiler, L, &snapshot->graph);
    profiler_mute(profiler, false);
    if (!has_memory && wants_snapshot) profiler->lacks_memory = true;
    snapshot_clear(&unwanted);
}

static void collect(Profiler *profiler, lua_State *L, bool is_report) {
    int is_running = lua_gc(L, LUA_GCISRUNNING); /* -1 within a finalizer */
    if (is_running < 0 || profiler->is_collecting || profiler->lacks_memory) return;
    bool keeps_stacks = must_keep_stacks(profiler);
    profiler->is_collecting = true;
    if (is_running && !keeps_stacks) {
        profiler->collector = layout_of(L);
        profiler->collecting_call = layout_of(L)->call;
        lua_gc(L, LUA_GCCOLLECT);
        profiler->collector = NULL;
        profiler->shrunk_stack = 0;
    } else {
        collect_gently(profiler, L);
    }

    taps_lock();
    profiler_read_tap(profiler);
    if (!is_running)
        profiler->stopped_bytes += profiler->time[IN_BYTES] - profiler->last_collection;
    bool is_judged = is_report || (!keeps_stacks && is_time_to_judge(profiler));
    profiler->lacks_memory |=
        !note_survivors(profiler) ||
        (is_judged && !leaks_find(&profiler->leaks, &profiler->history, &profiler->sites,
                                  profiler->settings.sample));
    plan_collection(profiler, L);
    profiler_unlock(profiler);
    if (!keeps_stacks) look_at_heap(profiler, L, is_judged, is_report);
    profiler->is_collecting = false;
}

void collect_for_report(Profiler *profiler, lua_State *L) {
    if (profiler->tap && !profiler->settings.only_counts) collect(profiler, L, true);
}

/* ---- The hook ---- */

/* A register that a function no longer needs keeps its last value. Lua's collector skips such
 * registers, but not while a hook runs. So a forced collection could keep a dead object for ever,
 * and a program that waits for its finalizer would hang. A hook has no frame of its own: its stack
 * is the registers of the function that it interrupts. */
static bool clear_dead_registers(lua_State *L) {
    int live = live_registers(layout_of(L));
    for (int dead = lua_gettop(L); live >= 0 && dead > live; dead--) {
        lua_pushnil(L);
        lua_replace(L, dead);
    }
    return live >= 0;
}

/* A C function has no dead registers yet as it is called. It may be debug.gethook, so the hook must
 * be given back by then in any case. */
static bool is_good_moment(lua_State *L, int event) {
    if (layout_of(L)->call->function->tag != TAG_LUA_CLOSURE) return event != LUA_HOOKRET;
    return event == LUA_HOOKCOUNT && clear_dead_registers(L);
}

static void hook(lua_State *L, lua_Debug *event) {
    Profiler *profiler = profiler_of(L);
    LuaThread *thread = layout_of(L);
    if (!profiler || profiler->loan.thread != thread) { /* a library has copied the hook */
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    taps_lock();
    loan_end(&profiler->loan);
    lua_Hook programs = hook_is_due(thread, event->event) ? thread->hook : NULL;
    bool is_now = is_good_moment(L, event->event) || --profiler->patience < 0;
    if (!is_now && !programs) loan_begin(&profiler->loan, thread, hook);
    profiler_unlock(profiler);
    if (is_now) {
        bool is_period_over = profiler->is_period_over;
        profiler->patience = PATIENCE;
        collect(profiler, L, is_period_over);
        if (is_period_over) {
            profiler->settings.on_period();
            profiler->is_period_over = false;
            profiler->next_period_ns = now_ns() + profiler->settings.every_ns;
        }
    }
    if (programs) programs(L, event);
}

void collect_soon_if_due(Profiler *profiler) {
    if (UNLIKELY(profiler->next_period_ns) && profiler->time[IN_BYTES] >= profiler->next_look) {
        profiler->next_look = profiler->time[IN_BYTES] + BYTES_BETWEEN_LOOKS;
        profiler->is_period_over = now_ns() >= profiler->next_period_ns;
    }
    if (LIKELY(profiler->time[IN_BYTES] < profiler->next_collection[IN_BYTES] &&
               profiler->time[IN_BLOCKS] < profiler->next_collection[IN_BLOCKS] &&
               !profiler->is_period_over) ||
        profiler->is_collecting)
        return;
    Nest nest;
    coroutines_follow(&profiler->coroutines, profiler->first, &nest);
    LuaThread *running = nest.threads[nest.count - 1];
    if (running->hook == hook || !running->allows_hook ||
        !coroutines_have(&profiler->coroutines, running))
        return;
    loan_end(&profiler->loan);
    loan_begin(&profiler->loan, running, hook);
}

/* ---- The end of a function ---- */

int call_and_collect(Profiler *profiler, lua_State *L, int arguments, int handler) {
    profiler->patience = PATIENCE;
    int outcome = lua_pcall(L, arguments, 0, handler);
    if (outcome != LUA_OK) return outcome;
    profiler_mute(profiler, true);
    push_last_locals(L);
    lua_setfield(L, LUA_REGISTRYINDEX, "(locals)");
    collect_for_report(profiler, L);
    lua_pushnil(L);
    lua_setfield(L, LUA_REGISTRYINDEX, "(locals)");
    profiler_mute(profiler, false);
    return LUA_OK;
}

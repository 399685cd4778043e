/* The allocator sees every birth and death, and asks Lua which line is running. But Lua frees a
 * block long after its last use. So each time a step of bytes has been allocated, the hook forces a
 * full collection: what is left is the true live heap, and what went died within that step.
 *
 * The hook has two more jobs. Its calls and returns tell which coroutine runs. And with a count,
 * however large, Lua saves its program counter at every instruction, which a table constructor
 * alone would not. */
#include "profile/profiler.h"

#include <lauxlib.h>
#include <limits.h>
#include <lualib.h>

#include "binding/import/capture.h"

enum {
    SHORTEST_STEP = 16000,
    STEPS_PER_HEAP = 20,
    SNAPSHOT_MARGIN = 10, /* a new snapshot once the live heap is a tenth above the last */
    EVENTS = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT,
};

static void hook(lua_State *L, lua_Debug *event);

bool profiler_has_hook(lua_State *thread) {
    return lua_gethook(thread) == hook;
}

void profiler_set_hook(lua_State *thread) {
    lua_sethook(thread, hook, EVENTS, INT_MAX);
}

static void hook_next_instruction(lua_State *thread) {
    lua_sethook(thread, hook, EVENTS, 1);
}

static void need_memory(Profiler *profiler, bool enough) {
    if (UNLIKELY(!enough)) profiler->lacks_memory = true;
}

/* ---- Births and deaths ---- */

static BlockType type_of(size_t tag) {
    switch (tag) {
    case LUA_TSTRING: return BLOCK_STRING;
    case LUA_TTABLE: return BLOCK_TABLE;
    case LUA_TFUNCTION: return BLOCK_FUNCTION;
    case LUA_TUSERDATA: return BLOCK_USERDATA;
    case LUA_TTHREAD: return BLOCK_THREAD;
    default: return BLOCK_OTHER;
    }
}

/* Only for a new block. During a resize the block may be the very stack that this reads. */
static uint32_t present_place(Profiler *profiler) {
    lua_State *thread = profiler->running;
    if (UNLIKELY(!profiler_has_hook(thread))) {
        profiler->hooked_allocations++;
        if (!lua_gethook(thread)) profiler_set_hook(thread);
    }
    if (UNLIKELY(!profiler->outermost)) return PLACE_NO_LINE;
    uint32_t place = NO_PLACE;
    if (lua_status(thread) == LUA_OK) /* or it has just yielded, or failed */
        place = sites_locate(&profiler->sites, thread, profiler->frames, profiler->outermost);
    if (place == NO_PLACE)
        place =
            sites_locate(&profiler->sites, profiler->root, profiler->frames, profiler->outermost);
    return place == NO_PLACE ? PLACE_NO_LINE : place;
}

static void grow(Profiler *profiler, uint32_t number, uint64_t bytes) {
    Site *site = site_at(&profiler->sites, number);
    site->bytes += bytes;
    site->held_bytes += bytes;
    if (!site->has_grown) {
        site->has_grown = true;
        site->next_grown = profiler->first_grown;
        profiler->first_grown = number;
    }
    bool was_due = profiler->clock >= profiler->next_collection;
    profiler->held_bytes += bytes;
    profiler->clock += bytes;
    if (!was_due && profiler->clock >= profiler->next_collection &&
        profiler_has_hook(profiler->running))
        hook_next_instruction(profiler->running);
}

static void shrink(Profiler *profiler, uint32_t site, uint64_t bytes) {
    site_at(&profiler->sites, site)->held_bytes -= bytes;
    profiler->held_bytes -= bytes;
}

static void track(Profiler *profiler, uintptr_t block, uint64_t stamp, uint64_t bytes) {
    need_memory(profiler, map_put(&profiler->blocks, block, stamp));
    if (profiler->trace.file && bytes > 0)
        need_memory(profiler,
                    trace_birth(&profiler->trace, &profiler->sites, site_in(stamp), block, bytes));
}

/* Returns its stamp, or 0 if it is none of the program's. */
static uint64_t untrack(Profiler *profiler, uintptr_t block) {
    if (profiler->trace.file) trace_death(&profiler->trace, block);
    return map_take(&profiler->blocks, block);
}

/* A block from before the profile counts only with what it has gained since. Its stamp holds its
 * first size in place of a birth. */
static uint64_t counted_bytes(uint64_t stamp, uint64_t size) {
    return site_in(stamp) == SITE_EARLIER ? size - least(size, stamp & TIME_MASK) : size;
}

static uint64_t age_of(const Profiler *profiler, uint64_t stamp) {
    return (profiler->clock - stamp) & TIME_MASK;
}

/* Once in each step, from its middle on. */
static void clear_dead_registers_soon(Profiler *profiler, uintptr_t block, size_t tag) {
    lua_State *thread = profiler->running;
    if (profiler->is_collecting || !profiler_has_hook(thread)) return;
    if (!newborn_note(&profiler->newborn, thread, (const void *)block, tag)) return;
    profiler->next_clearing = NO_LIMIT;
    hook_next_instruction(thread);
}

static void note_birth(Profiler *profiler, uintptr_t block, size_t tag, size_t size) {
    uint32_t site = sites_find(&profiler->sites, present_place(profiler), type_of(tag));
    need_memory(profiler, site != NO_SITE);
    if (site == NO_SITE) return;
    profiler->allocations++;
    site_at(&profiler->sites, site)->objects++;
    grow(profiler, site, size);
    track(profiler, block, stamp_of(site, profiler->clock), size);
    if (profiler->clock >= profiler->next_clearing) clear_dead_registers_soon(profiler, block, tag);
}

static void note_resize(Profiler *profiler, uintptr_t from, uintptr_t to, size_t old_size,
                        size_t size) {
    uint64_t stamp = untrack(profiler, from);
    if (stamp == 0 && (size <= old_size || profiler->is_muted)) return;
    if (stamp == 0) stamp = stamp_of(SITE_EARLIER, old_size);
    uint64_t before = counted_bytes(stamp, old_size), after = counted_bytes(stamp, size);
    if (after > before)
        grow(profiler, site_in(stamp), after - before);
    else
        shrink(profiler, site_in(stamp), before - after);
    track(profiler, to, stamp, after);
}

/* A block that survived the last collection died since, so take the middle of the step. One large
 * allocation can run far past the step's end, but a dead block's last use came before it. A block
 * that has survived no collection gets a lifetime of 0. */
static void note_death(Profiler *profiler, uintptr_t block, size_t size) {
    uint64_t stamp = untrack(profiler, block);
    if (stamp == 0) return;
    uint32_t site = site_in(stamp);
    uint64_t bytes = counted_bytes(stamp, size), age = age_of(profiler, stamp);
    uint64_t unobserved = profiler->clock - profiler->last_collection;
    shrink(profiler, site, bytes);
    if (site == SITE_EARLIER) return;
    if (age < unobserved) {
        site_at(&profiler->sites, site)->died_young++;
        profiler->ages.dead_bytes[0] += bytes;
        return;
    }
    uint64_t lifetime = age - unobserved + least(unobserved, profiler->step) / 2;
    profiler->ages.dead_bytes[highest_bit(lifetime | 1) + 1] += bytes;
    need_memory(profiler, ages_count(&profiler->ages, site, lifetime, profiler->step));
}

/* For a new block, Lua passes its type as `old_size`. */
static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    Profiler *profiler = data;
    uintptr_t from = (uintptr_t)block;
    if (UNLIKELY(block == lua_getextraspace(profiler->running))) profiler->running = profiler->root;
    uintptr_t to = (uintptr_t)profiler->allocator(profiler->allocator_data, block, old_size, size);
    if (UNLIKELY(profiler->lacks_memory)) return (void *)to;
    if (from && size == 0)
        note_death(profiler, from, old_size);
    else if (from && to)
        note_resize(profiler, from, to, old_size, size);
    else if (to && !profiler->is_muted)
        note_birth(profiler, to, old_size, size);
    return (void *)to;
}

Profiler *profiler_of(lua_State *L) {
    void *data;
    return lua_getallocf(L, &data) == allocate ? data : NULL;
}

/* ---- Snapshots ---- */

typedef struct Naming {
    const Profiler *profiler;
    uint32_t place;
    char name[LONGEST_PLACE_NAME]; /* of that place */
} Naming;

static const char *name_of_block(void *context, const void *block) {
    Naming *naming = context;
    uint32_t site = site_in(map_get(&naming->profiler->blocks, (uintptr_t)block));
    if (site == NO_SITE) return NULL;
    uint32_t place = site_at(&naming->profiler->sites, site)->place;
    if (place != naming->place) sites_name(&naming->profiler->sites, place, naming->name);
    naming->place = place;
    return naming->name;
}

/* The peak is known only afterwards. With a margin, all snapshots cost a few times the last. */
static void snapshot_if_higher(Profiler *profiler, lua_State *L, bool is_last) {
    uint64_t live = profiler->held_bytes, before = profiler->snapshot_live_bytes;
    uint64_t margin = is_last ? 0 : before / SNAPSHOT_MARGIN;
    if (profiler->snapshot.nodes > 0 && live <= before + margin) return;
    Naming naming = {.profiler = profiler};
    graph_free(&profiler->snapshot);
    profiler->is_muted = true;
    need_memory(profiler,
                capture_state(L, (Labeller){name_of_block, &naming}, &profiler->snapshot));
    profiler->is_muted = false;
    profiler->snapshot_live_bytes = live;
}

/* ---- Collections ---- */

/* A collection costs what the whole state holds, so the step follows that. */
static void plan_collection(Profiler *profiler, lua_State *L) {
    int kilobytes = lua_gc(L, LUA_GCCOUNT); /* -1 within a finalizer */
    uint64_t step =
        most(SHORTEST_STEP, kilobytes > 0 ? kilobytes * UINT64_C(1024) / STEPS_PER_HEAP : 0);
    profiler->step = profiler->fixed_step ? profiler->fixed_step : step;
    profiler->longest_step = most(profiler->longest_step, profiler->step);
    profiler->next_collection = profiler->clock + profiler->step;
    profiler->next_clearing = profiler->clock + profiler->step / 2;
}

static void note_survivors(Profiler *profiler, bool is_last) {
    uint64_t live = profiler->held_bytes;
    profiler->collections++;
    profiler->last_collection = profiler->clock;
    profiler->peak_live_bytes = most(profiler->peak_live_bytes, live);
    while (profiler->first_grown != NO_SITE) {
        Site *site = site_at(&profiler->sites, profiler->first_grown);
        site->peak_live_bytes = most(site->peak_live_bytes, site->held_bytes);
        site->has_grown = false;
        profiler->first_grown = site->next_grown;
    }
    need_memory(profiler, (is_last ? history_end : history_add)(
                              &profiler->history, &profiler->sites, profiler->clock, live));
}

static void collect(Profiler *profiler, lua_State *L, bool is_last) {
    if (profiler->is_collecting || profiler->lacks_memory) return;
    int is_running = lua_gc(L, LUA_GCISRUNNING);
    if (is_running != 1) {
        uint64_t planned_at = profiler->next_collection - profiler->step;
        if (is_running == 0) profiler->stopped_bytes += profiler->clock - planned_at;
        profiler->next_collection = profiler->clock + profiler->step;
        return;
    }
    profiler->is_collecting = true;
    lua_gc(L, LUA_GCCOLLECT);
    profiler->running = L; /* a finalizer may have resumed another */
    note_survivors(profiler, is_last);
    plan_collection(profiler, L);
    if (profiler->wants_snapshot) snapshot_if_higher(profiler, L, is_last);
    profiler->is_collecting = false;
}

void profiler_end(Profiler *profiler, lua_State *L) {
    collect(profiler, L, true);
    profiler->has_ended = true;
}

/* ---- The hook ---- */

/* A new coroutine inherits the hook. An older one gets it when it is about to be resumed. */
static void hook_if_resumed(const Profiler *profiler, lua_State *L, lua_Debug *call) {
    int top = lua_gettop(L);
    lua_getinfo(L, "f", call);
    lua_CFunction called = lua_tocfunction(L, -1);
    if (called == profiler->resume) lua_getlocal(L, call, 1);
    if (called == profiler->wrapped) lua_getupvalue(L, -1, 1);
    lua_State *thread = lua_tothread(L, -1);
    if (thread && !lua_gethook(thread)) profiler_set_hook(thread);
    lua_settop(L, top);
}

static void hook(lua_State *L, lua_Debug *event) {
    Profiler *profiler = profiler_of(L);
    if (UNLIKELY(!profiler)) { /* a coroutine has outlived the profile */
        lua_sethook(L, NULL, 0, 0);
        return;
    }
    profiler->running = L;
    if (UNLIKELY(profiler->newborn.object)) newborn_clear_above(&profiler->newborn, L, event);
    if (event->event == LUA_HOOKCOUNT) {
        profiler_set_hook(L);
    } else if (event->event == LUA_HOOKRET) {
        if (UNLIKELY(event->i_ci == profiler->outermost)) profiler_end(profiler, L);
    } else {
        if (UNLIKELY(!profiler->outermost)) profiler->outermost = event->i_ci;
        if (profiler->resume) hook_if_resumed(profiler, L, event);
    }
    if (UNLIKELY(profiler->clock >= profiler->next_collection)) collect(profiler, L, false);
    if (UNLIKELY(profiler->is_signalled) && !profiler->is_collecting) profiler->on_signal(L);
}

void profiler_signal(Profiler *profiler) {
    profiler->is_signalled = true;
    hook_next_instruction(profiler->running);
    hook_next_instruction(profiler->root);
}

/* ---- Starting and stopping ---- */

/* From a fresh copy of the library, since the program may have replaced its functions. */
void profiler_expect_coroutines(Profiler *profiler, lua_State *L) {
    int top = lua_gettop(L);
    luaopen_coroutine(L);
    lua_getfield(L, top + 1, "resume");
    profiler->resume = lua_tocfunction(L, -1);
    lua_getfield(L, top + 1, "wrap");
    lua_insert(L, -2);
    lua_call(L, 1, 1);
    profiler->wrapped = lua_tocfunction(L, -1);
    lua_settop(L, top);
}

void profiler_start(Profiler *profiler, lua_State *L, const char *script) {
    need_memory(profiler, sites_open(&profiler->sites, script));
    profiler->root = profiler->running = L;
    profiler->earlier_hook = (Hook){lua_gethook(L), lua_gethookmask(L), lua_gethookcount(L)};
    profiler->allocator = lua_getallocf(L, &profiler->allocator_data);
    plan_collection(profiler, L);
    lua_setallocf(L, allocate, profiler);
    profiler_set_hook(L);
}

/* What is still there has lived until now, at least. */
static void count_survivors(Profiler *profiler) {
    const MapEntry *blocks = profiler->blocks.entries.data;
    for (size_t i = 0; i < map_capacity(&profiler->blocks); i++) {
        uint32_t site = site_in(blocks[i].value);
        if (site == NO_SITE || site == SITE_EARLIER) continue;
        uint64_t age = age_of(profiler, blocks[i].value);
        need_memory(profiler, ages_count(&profiler->ages, site, age, profiler->step));
    }
}

void profiler_stop(Profiler *profiler) {
    lua_State *L = profiler->root;
    if (!L) return;
    profiler->root = NULL;
    lua_setallocf(L, profiler->allocator, profiler->allocator_data);
    Hook earlier = profiler->earlier_hook;
    if (profiler_has_hook(L)) lua_sethook(L, earlier.function, earlier.mask, earlier.count);
    count_survivors(profiler);
    map_free(&profiler->blocks);
    map_free(&profiler->trace.ids);
    need_memory(profiler, ages_set_medians(&profiler->ages, &profiler->sites));
    map_free(&profiler->ages.counts);
}

void profiler_free(Profiler *profiler) {
    profiler_stop(profiler);
    sites_close(&profiler->sites);
    history_free(&profiler->history);
    graph_free(&profiler->snapshot);
}

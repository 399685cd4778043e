/* PauseRecords, totals and the timeline, as Lua values. */
#include "binding/binding.h"

static void set_effort(lua_State *L, Effort effort) {
    set_integer(L, "marked", effort.marked);
    set_integer(L, "edges", effort.edges);
    set_integer(L, "worklist_peak", effort.worklist_peak);
    set_integer(L, "scratch_bytes", effort.scratch_bytes);
}

static void set_times(lua_State *L, uint64_t mark_ns, uint64_t sweep_ns) {
    set_integer(L, "mark_ns", mark_ns);
    set_integer(L, "sweep_ns", sweep_ns);
}

static void set_next_threshold(lua_State *L, uint64_t threshold) {
    if (threshold != NO_LIMIT) set_integer(L, "next_threshold", threshold);
}

static void set_space(lua_State *L, SpaceFigures space) {
    if (space.is_simulated) set_integer(L, "occupied_bytes", space.occupied_bytes);
    if (space.has_holes) set_integer(L, "largest_hole", space.largest_block);
}

void set_kind_and_cause(lua_State *L, PauseKind kind, Cause cause) {
    static const char *const kinds[] = {"full", "minor", "step"};
    static const char *const causes[] = {"explicit", "threshold", "heap-full", "stress"};
    set_string(L, "kind", kinds[kind]);
    set_string(L, "cause", causes[cause]);
}

void push_record(lua_State *L, PauseRecord record) {
    lua_createtable(L, 0, 32);
    set_integer(L, "index", record.index);
    set_kind_and_cause(L, record.kind, record.cause);
    set_string(L, "strategy", strategy_name(record.strategy));
    set_integer(L, "before", record.before);
    set_integer(L, "live", record.live);
    set_integer(L, "freed", record.before - record.live);
    set_integer(L, "live_bytes", record.live_bytes);
    set_integer(L, "moved", record.moved);
    set_integer(L, "marked_bytes", record.marked_bytes);
    set_integer(L, "moved_bytes", record.moved_bytes);
    set_integer(L, "promoted_bytes", record.promoted_bytes);
    set_integer(L, "work", record.work);
    set_integer(L, "reads", record.reads);
    set_integer(L, "writes", record.writes);
    set_effort(L, record.effort);
    set_space(L, record.space);
    set_integer(L, "start_ns", record.start_ns);
    set_times(L, record.mark_ns, record.sweep_ns);
    set_integer(L, "pause_ns", record.mark_ns + record.sweep_ns);
}

static int stats(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    Stats totals = vm_stats(vm);
    SpaceFigures space = vm_space_figures(vm);
    uint64_t next_threshold = vm_next_threshold(vm);
    bool is_built_in = vm_config(vm)->collector != CHOICE_HOST;
    lua_createtable(L, 0, 32);
    set_integer(L, "collections", totals.collections);
    set_integer(L, "minor_collections", totals.minor_collections);
    set_integer(L, "pauses", totals.pauses);
    set_integer(L, "allocated", totals.allocated);
    set_integer(L, "freed", totals.freed);
    set_integer(L, "objects", totals.objects);
    set_integer(L, "bytes", totals.bytes);
    set_integer(L, "peak_objects", totals.peak_objects);
    set_integer(L, "peak_bytes", totals.peak_bytes);
    set_integer(L, "peak_live_bytes", totals.peak_live_bytes);
    set_integer(L, "height", totals.height);
    set_integer(L, "peak_height", totals.peak_height);
    set_next_threshold(L, next_threshold);
    set_integer(L, "moved", totals.moved);
    set_integer(L, "allocated_bytes", totals.allocated_bytes);
    set_integer(L, "marked_bytes", totals.marked_bytes);
    set_integer(L, "moved_bytes", totals.moved_bytes);
    set_integer(L, "promoted_bytes", totals.promoted_bytes);
    set_integer(L, "revisited", totals.revisited);
    set_integer(L, "remembered", totals.remembered);
    if (is_built_in) set_integer(L, "tracing_cost", tracing_cost(&totals));
    set_integer(L, "count_changes", totals.count_changes);
    set_integer(L, "fallbacks", totals.fallbacks);
    set_integer(L, "barrier_hits", totals.barrier_hits);
    set_integer(L, "remembered_peak", totals.remembered_peak);
    set_integer(L, "reads", totals.reads);
    set_integer(L, "writes", totals.writes);
    set_effort(L, totals.effort);
    set_space(L, space);
    set_times(L, totals.mark_ns, totals.sweep_ns);
    set_integer(L, "pause_ns", totals.mark_ns + totals.sweep_ns);
    set_integer(L, "pause_max_ns", totals.pause_max_ns);
    set_integer(L, "pause_p50_ns", totals.pause_p50_ns);
    set_integer(L, "pause_p95_ns", totals.pause_p95_ns);
    set_integer(L, "pause_p99_ns", totals.pause_p99_ns);
    set_integer(L, "elapsed_ns", totals.elapsed_ns);
    return 1;
}

static int started_ns(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)vm_stats(vm_to_read(L)).start_ns);
    return 1;
}

static int reset_stats(lua_State *L) {
    vm_reset_stats(box_to_change(L)->vm);
    return 0;
}

static int history(lua_State *L) {
    to_box(L);
    lua_newtable(L);
    const PauseRecord *record;
    for (size_t i = 0; (record = vm_history(vm_to_read(L), i)) != NULL; i++) {
        push_record(L, *record);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void push_bucket(lua_State *L, Bucket bucket) {
    lua_createtable(L, 0, 12);
    set_integer(L, "start_ns", bucket.start_ns);
    set_integer(L, "stop_ns", bucket.stop_ns);
    set_integer(L, "pauses", bucket.pauses);
    set_times(L, bucket.mark_ns, bucket.sweep_ns);
    set_integer(L, "longest_ns", bucket.longest_ns);
    set_integer(L, "longest_start_ns", bucket.longest_start_ns);
    set_integer(L, "objects_min", bucket.objects_min);
    set_integer(L, "objects_max", bucket.objects_max);
    set_integer(L, "bytes_min", bucket.bytes_min);
    set_integer(L, "bytes_max", bucket.bytes_max);
    set_next_threshold(L, bucket.next_threshold);
}

static int timeline(lua_State *L) {
    to_box(L);
    lua_newtable(L);
    const Bucket *bucket;
    for (size_t i = 0; (bucket = vm_timeline(vm_to_read(L), i)) != NULL; i++) {
        push_bucket(L, *bucket);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg figure_methods[] = {
    {"stats", stats}, {"reset_stats", reset_stats}, {"history", history}, {"timeline", timeline},
    {NULL, NULL},
};

const luaL_Reg figure_functions[] = {{"started_ns", started_ns}, {NULL, NULL}};

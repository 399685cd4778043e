/* What there is to choose from: strategies, collectors, policies and the rest. */
#include "binding/binding.h"
#include "core/base/bits.h"
#include "core/mark/traits.h"
#include "core/space/spaces.h"
#include "core/vm/traits.h"

static void append_name(lua_State *L, const char *name) {
    lua_pushstring(L, name);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

void push_names(lua_State *L, Choices *choices) {
    lua_newtable(L);
    for (int i = 0; choices(i); i++) append_name(L, choices(i)->name);
}

static int strategies(lua_State *L) {
    push_names(L, strategy_choice);
    return 1;
}

static int collectors(lua_State *L) {
    push_names(L, collector_choice);
    return 1;
}

static void set_strategies(lua_State *L, int collector) {
    int first = collector_default_strategy(collector);
    lua_newtable(L);
    append_name(L, strategy_name(first));
    for (int i = 0; strategy_choice(i); i++)
        if (i != first && collector_can_use(collector, i)) append_name(L, strategy_name(i));
    lua_setfield(L, -2, "strategies");
    set_boolean(L, "scripted", collector_can_use(collector, STRATEGY_HOST));
}

static void describe_collector(lua_State *L, int collector) {
    const Traits *traits = collector_traits(collector);
    set_strategies(L, collector);
    set_boolean(L, "moves", traits->moves);
    set_boolean(L, "compacts", traits->compacts);
    set_integer(L, "generations", traits->generations ? 2 : 1);
    set_boolean(L, "slices", traits->slices);
    set_boolean(L, "counts", traits->counts);

    lua_newtable(L);
    for (int i = 0; barrier_choice(i); i++)
        if (traits->barriers >> i & 1) append_name(L, barrier_choice(i)->name);
    lua_setfield(L, -2, "barriers");

    lua_newtable(L);
    for (size_t i = 0; i < COUNT_OF(traits->options) && traits->options[i]; i++)
        append_name(L, traits->options[i]);
    lua_setfield(L, -2, "options");
}

static void describe_strategy(lua_State *L, int strategy) {
    const StrategyTraits *traits = strategy_traits(strategy);
    lua_newtable(L);
    set_string(L, "name", traits->worklist.name);
    set_string(L, "kind", traits->worklist.kind);
    lua_setfield(L, -2, "worklist");

    lua_newtable(L);
    if (traits->option) append_name(L, traits->option);
    lua_setfield(L, -2, "options");
}

static void set_list(lua_State *L, const char *field, Choices *choices) {
    lua_newtable(L);
    for (int i = 0; choices(i); i++) {
        lua_newtable(L);
        set_string(L, "name", choices(i)->name);
        set_string(L, "summary", choices(i)->summary);
        if (choices == collector_choice) describe_collector(L, i);
        if (choices == strategy_choice) describe_strategy(L, i);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, field);
}

static int catalog(lua_State *L) {
    lua_newtable(L);
    set_list(L, "strategies", strategy_choice);
    set_list(L, "collectors", collector_choice);
    set_list(L, "policies", policy_choice);
    set_list(L, "barriers", barrier_choice);
    set_list(L, "allocators", allocator_choice);
    set_list(L, "units", unit_choice);
    set_list(L, "shapes", shape_choice);
    return 1;
}

const luaL_Reg catalog_functions[] = {
    {"strategies", strategies},
    {"collectors", collectors},
    {"catalog", catalog},
    {NULL, NULL},
};

/* The options of gcsim.new. */
#include <math.h>

#include "binding/binding.h"

#define MAX_SETTING 1000000000000 /* for counts that have no use for math.huge */

typedef enum Option {
    MAX_HEAP,
    THRESHOLD,
    POLICY,
    GROWTH,
    UNIT,
    COLLECTOR,
    STRATEGY,
    MAX_DEPTH,
    WORKLIST,
    THREADS,
    NURSERY,
    STEP,
    BARRIER,
    STRESS,
    VERIFY,
    OPTIONS,
} Option;

static const Choice *option_choice(int index) {
    static const Choice options[OPTIONS] = {
        [MAX_HEAP] = {.name = "max_heap"}, [THRESHOLD] = {.name = "threshold"},
        [POLICY] = {.name = "policy"},     [GROWTH] = {.name = "growth"},
        [UNIT] = {.name = "unit"},         [COLLECTOR] = {.name = "collector"},
        [STRATEGY] = {.name = "strategy"}, [MAX_DEPTH] = {.name = "max_depth"},
        [WORKLIST] = {.name = "worklist"}, [THREADS] = {.name = "threads"},
        [NURSERY] = {.name = "nursery"},   [STEP] = {.name = "step"},
        [BARRIER] = {.name = "barrier"},   [STRESS] = {.name = "stress"},
        [VERIFY] = {.name = "verify"},
    };
    return index < OPTIONS ? &options[index] : NULL;
}

const char *strategy_name(int strategy) {
    return strategy == STRATEGY_HOST ? "lua" : strategy_choice(strategy)->name;
}

int check_strategy(lua_State *L, int index, int collector) {
    int strategy = lua_isfunction(L, index) ? STRATEGY_HOST
                                            : check_choice(L, index, "strategy", strategy_choice);
    if (!collector_can_use(collector, strategy))
        raise_error(L, "the %s collector cannot use the strategy '%s' (it can use: %s)",
                    collector_choice(collector)->name, strategy_name(strategy),
                    strategy_name(collector_default_strategy(collector)));
    return strategy;
}

static bool check_boolean(lua_State *L, int index, const char *name) {
    if (!lua_isboolean(L, index))
        raise_error(L, "%s must be true or false, got %s", name, describe(L, index));
    return lua_toboolean(L, index);
}

static double check_growth(lua_State *L, int index) {
    double growth = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : 0;
    if (!(growth > 1 && isfinite(growth)))
        raise_error(L, "growth must be a finite number above 1, got %s", describe(L, index));
    return growth;
}

static uint64_t check_count(lua_State *L, int index, const char *name, lua_Integer high) {
    return (uint64_t)check_integer(L, index, name, 1, high);
}

static void read_option(lua_State *L, Option option, Config *config) {
    const char *name = option_choice((int)option)->name;
    int at = lua_gettop(L);
    switch (option) {
    case MAX_HEAP: config->max_heap = check_limit(L, at, name, 1); break;
    case THRESHOLD: config->threshold = check_limit(L, at, name, 0); break;
    case POLICY:
        config->policy =
            lua_isfunction(L, at) ? POLICY_HOST : (Policy)check_choice(L, at, name, policy_choice);
        break;
    case GROWTH: config->growth = check_growth(L, at); break;
    case UNIT: config->unit = (Unit)check_choice(L, at, name, unit_choice); break;
    case COLLECTOR:
        config->collector = check_choice(L, at, name, collector_choice);
        config->strategy = collector_default_strategy(config->collector);
        break;
    case STRATEGY: config->strategy = check_strategy(L, at, config->collector); break;
    case MAX_DEPTH: config->max_depth = check_count(L, at, name, LUA_MAXINTEGER); break;
    case WORKLIST: config->worklist = check_count(L, at, name, MAX_SETTING); break;
    case THREADS: config->threads = check_count(L, at, name, MAX_THREADS); break;
    case NURSERY: config->nursery = check_count(L, at, name, MAX_SETTING); break;
    case STEP: config->step = check_count(L, at, name, MAX_SETTING); break;
    case BARRIER: config->barrier = (Barrier)check_choice(L, at, name, barrier_choice); break;
    case STRESS: config->stress = check_boolean(L, at, name); break;
    default: config->verify = check_boolean(L, at, name); break;
    }
}

/* Options are read in their own order, so the collector is known before its strategy. */
Config check_options(lua_State *L, int index, int box_index) {
    Config config = default_config();
    if (lua_isnil(L, index)) return config;
    if (!lua_istable(L, index))
        raise_error(L, "options must be a table, got %s", describe(L, index));
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        check_choice(L, lua_gettop(L) - 1, "option", option_choice);

    for (Option option = 0; option < OPTIONS; option++) {
        if (lua_getfield(L, index, option_choice((int)option)->name) != LUA_TNIL)
            read_option(L, option, &config);
        if (option == POLICY || option == STRATEGY)
            lua_setiuservalue(L, box_index, option == POLICY ? USER_POLICY : USER_STRATEGY);
        else
            lua_pop(L, 1);
    }
    return config;
}

static void push_option(lua_State *L, Option option, const Config *config) {
    switch (option) {
    case MAX_HEAP: push_limit(L, config->max_heap); break;
    case THRESHOLD: push_limit(L, config->threshold); break;
    case POLICY:
        if (config->policy == POLICY_HOST)
            lua_getiuservalue(L, 1, USER_POLICY);
        else
            lua_pushstring(L, policy_choice((int)config->policy)->name);
        break;
    case GROWTH: lua_pushnumber(L, config->growth); break;
    case UNIT: lua_pushstring(L, unit_choice((int)config->unit)->name); break;
    case COLLECTOR: lua_pushstring(L, collector_choice(config->collector)->name); break;
    case STRATEGY:
        if (config->strategy == STRATEGY_HOST)
            lua_getiuservalue(L, 1, USER_STRATEGY);
        else
            lua_pushstring(L, strategy_name(config->strategy));
        break;
    case MAX_DEPTH: push_limit(L, config->max_depth); break;
    case WORKLIST: push_limit(L, config->worklist); break;
    case THREADS: push_limit(L, config->threads); break;
    case NURSERY: push_limit(L, config->nursery); break;
    case STEP: push_limit(L, config->step); break;
    case BARRIER: lua_pushstring(L, barrier_choice((int)config->barrier)->name); break;
    case STRESS: lua_pushboolean(L, config->stress); break;
    default: lua_pushboolean(L, config->verify); break;
    }
}

static int options(lua_State *L) {
    Config config = *vm_config(vm_to_read(L));
    lua_createtable(L, 0, OPTIONS);
    for (Option option = 0; option < OPTIONS; option++) {
        push_option(L, option, &config);
        lua_setfield(L, -2, option_choice((int)option)->name);
    }
    return 1;
}

const luaL_Reg option_functions[] = {{"options", options}, {NULL, NULL}};

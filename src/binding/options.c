/* The options of gcsim.new, read and reported by the core's table of them. */
#include <math.h>

#include "binding/binding.h"

const char *strategy_name(int strategy) {
    return strategy == STRATEGY_HOST ? "lua" : strategy_choice(strategy)->name;
}

static void check_pairing(lua_State *L, int collector, int strategy) {
    if (collector == CHOICE_HOST)
        raise_error(L,
                    "a collector in Lua does its own marking, so it cannot use the strategy '%s'",
                    strategy_name(strategy));
    if (!collector_can_use(collector, strategy))
        raise_error(L, "the %s collector cannot use the strategy '%s' (it can use: %s)",
                    collector_choice(collector)->name, strategy_name(strategy),
                    strategy_name(collector_default_strategy(collector)));
}

int check_strategy(lua_State *L, int index, int collector) {
    int strategy = lua_isfunction(L, index) ? STRATEGY_HOST
                                            : check_choice(L, index, "strategy", strategy_choice);
    check_pairing(L, collector, strategy);
    return strategy;
}

/* ---- From Lua ---- */

static bool check_boolean(lua_State *L, int index, const char *name) {
    if (!lua_isboolean(L, index))
        raise_error(L, "%s must be true or false, got %s", name, describe(L, index));
    return lua_toboolean(L, index);
}

static double check_factor(lua_State *L, int index, const char *name, lua_Integer low) {
    double factor = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
    if (!(factor > (double)low && isfinite(factor)))
        raise_error(L, "%s must be a finite number above %I, got %s", name, low,
                    describe(L, index));
    return factor;
}

static uint64_t check_count(lua_State *L, int index, const Option *option) {
    const char *name = option->choice.name;
    uint64_t count = (uint64_t)check_integer(L, index, name, option->low, option->high);
    if (option->is_power_of_two && count_bits(count) != 1)
        raise_error(L, "%s must be a power of two from %I to %I, got %s", name,
                    (lua_Integer)option->low, (lua_Integer)option->high, describe(L, index));
    return count;
}

static OptionValue check_option(lua_State *L, int index, const Option *option) {
    const char *name = option->choice.name;
    switch (option->type) {
    case OPTION_CHOICE:
        if (option->host_job && lua_isfunction(L, index)) return (OptionValue){CHOICE_HOST};
        return (OptionValue){.choice = check_choice(L, index, name, option->choices)};
    case OPTION_LIMIT: return (OptionValue){.count = check_limit(L, index, name, option->low)};
    case OPTION_FACTOR: return (OptionValue){.factor = check_factor(L, index, name, option->low)};
    case OPTION_SWITCH: return (OptionValue){.is_on = check_boolean(L, index, name)};
    default: return (OptionValue){.count = check_count(L, index, option)};
    }
}

Config check_options(lua_State *L, int index, int box_index) {
    Config config = default_config();
    if (lua_isnil(L, index)) return config;
    if (!lua_istable(L, index))
        raise_error(L, "options must be a table, got %s", describe(L, index));
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
        check_choice(L, lua_gettop(L) - 1, "option", vm_option_choice);

    const Option *option;
    for (int i = 0; (option = option_at(i)) != NULL; i++) {
        if (lua_getfield(L, index, option->choice.name) != LUA_TNIL)
            config_set(&config, option, check_option(L, lua_gettop(L), option));
        if (option->host_job)
            lua_setiuservalue(L, box_index, (int)option->host_job);
        else
            lua_pop(L, 1);
    }
    if (lua_getiuservalue(L, box_index, USER_STRATEGY) != LUA_TNIL)
        check_pairing(L, config.collector, config.strategy);
    lua_pop(L, 1);
    return config;
}

/* ---- To Lua ---- */

static void push_option(lua_State *L, const Option *option, const Config *config) {
    OptionValue value = config_get(config, option);
    switch (option->type) {
    case OPTION_CHOICE:
        if (value.choice == CHOICE_HOST)
            lua_getiuservalue(L, 1, (int)option->host_job);
        else
            lua_pushstring(L, option->choices(value.choice)->name);
        break;
    case OPTION_COUNT:
    case OPTION_BYTES: value.count > 0 ? push_limit(L, value.count) : lua_pushnil(L); break;
    case OPTION_FACTOR: lua_pushnumber(L, value.factor); break;
    case OPTION_SWITCH: lua_pushboolean(L, value.is_on); break;
    default: push_limit(L, value.count); break;
    }
}

static int options(lua_State *L) {
    Config config = *vm_config(vm_to_read(L));
    lua_newtable(L);
    for (int i = 0; option_at(i); i++) {
        push_option(L, option_at(i), &config);
        lua_setfield(L, -2, vm_option_choice(i)->name);
    }
    return 1;
}

static void push_description(lua_State *L, const Option *option) {
    static const char *const kinds[] = {
        [OPTION_CHOICE] = "NAME", [OPTION_COUNT] = "N",  [OPTION_BYTES] = "BYTES",
        [OPTION_LIMIT] = "SIZE",  [OPTION_FACTOR] = "N", [OPTION_SWITCH] = "BOOL"};
    lua_newtable(L);
    set_string(L, "name", option->choice.name);
    set_string(L, "help", option->choice.summary);
    set_string(L, "kind", kinds[option->type]);
    if (!option->choices) return;
    push_names(L, option->choices);
    lua_setfield(L, -2, "choices");
}

static int option_list(lua_State *L) {
    lua_newtable(L);
    for (int i = 0; option_at(i); i++) {
        push_description(L, option_at(i));
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

const luaL_Reg option_functions[] = {
    {"options", options}, {"option_list", option_list}, {NULL, NULL}};

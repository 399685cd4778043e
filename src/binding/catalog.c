/* What there is to choose from: strategies, collectors, policies and the rest. */
#include "binding/binding.h"

static void append_name(lua_State *L, const char *name) {
    lua_pushstring(L, name);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static int push_names(lua_State *L, const Choice *(*choices)(int)) {
    lua_newtable(L);
    for (int i = 0; choices(i); i++) append_name(L, choices(i)->name);
    return 1;
}

static int strategies(lua_State *L) {
    return push_names(L, strategy_choice);
}

static int collectors(lua_State *L) {
    return push_names(L, collector_choice);
}

static void describe_collector(lua_State *L, int collector) {
    int first = collector_default_strategy(collector);
    lua_newtable(L);
    append_name(L, strategy_name(first));
    for (int i = 0; strategy_choice(i); i++)
        if (i != first && collector_can_use(collector, i)) append_name(L, strategy_name(i));
    lua_setfield(L, -2, "strategies");
    lua_pushboolean(L, collector_can_use(collector, STRATEGY_HOST));
    lua_setfield(L, -2, "scripted");
}

static void set_list(lua_State *L, const char *field, const Choice *(*choices)(int)) {
    lua_newtable(L);
    for (int i = 0; choices(i); i++) {
        lua_newtable(L);
        set_string(L, "name", choices(i)->name);
        set_string(L, "summary", choices(i)->summary);
        if (choices == collector_choice) describe_collector(L, i);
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

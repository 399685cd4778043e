/* Puts a trial's setting where a user would: at the top of the script or, if the script sets the
 * collector itself, in place of its first such line. Its other such lines then do nothing. */
#include <string.h>

#include "binding/binding.h"
#include "binding/lua_layout.h"
#include "profile/trial.h"

enum { LONGEST_CALL = 200, LONGEST_PLACE = 4200 };

static const Trial *trial; /* its address is the registry's key for the compiled setting */
static lua_CFunction collectgarbage;
static bool is_in_setting;

static bool is_option(lua_State *L, const char *option) {
    return lua_type(L, 1) == LUA_TSTRING && strcmp(lua_tostring(L, 1), option) == 0;
}

static bool sets_mode(lua_State *L) {
    return is_option(L, "incremental") || is_option(L, "generational");
}

/* An option of another version of Lua is an error, which a script may be testing for. */
static bool sets_parameter(lua_State *L) {
    if (IS_LUA_5_4) return is_option(L, "setpause") || is_option(L, "setstepmul");
    return is_option(L, "param") && !lua_isnoneornil(L, 3);
}

/* A run with no setting notes each stop, since only its end shows whether they count. */
static bool sets_collector(lua_State *L) {
    if (is_option(L, "stop")) return trial->replaces_stop || !trial->setting;
    return sets_mode(L) || sets_parameter(L);
}

/* The nearest line of Lua, since the call may come through pcall. */
static void find_place(lua_State *L, char *place) {
    lua_Debug caller = {.source = "?", .short_src = "?"};
    for (int level = 1; lua_getstack(L, level, &caller); level++)
        if (lua_getinfo(L, "Sl", &caller) && caller.what[0] != 'C') break;
    const char *file = caller.source[0] == '@' ? caller.source + 1 : caller.short_src;
    (void)snprintf(place, LONGEST_PLACE, "%s:%d", file, caller.currentline);
}

static void append(char *text, size_t size, const char *more) {
    size_t length = strlen(text);
    (void)snprintf(text + length, size - length, "%s", more);
}

/* It makes no Lua string, which would add to the script's memory. */
static void describe_call(lua_State *L, char *call) {
    append(call, LONGEST_CALL, "collectgarbage(");
    for (int i = 1; i <= lua_gettop(L); i++) {
        char argument[32] = "nil";
        if (lua_type(L, i) == LUA_TSTRING)
            (void)snprintf(argument, sizeof argument, "\"%.20s\"", lua_tostring(L, i));
        else if (lua_isnumber(L, i))
            (void)snprintf(argument, sizeof argument, "%.14g", lua_tonumber(L, i));
        append(call, LONGEST_CALL, argument);
        append(call, LONGEST_CALL, i < lua_gettop(L) ? ", " : ")");
    }
}

/* Calls that differ only in their numbers set the same thing, as in a loop that adapts the pause.
 */
static bool is_noted(const char *calls, const char *call, const char *ending) {
    size_t option_length = (size_t)(strrchr(call, '"') - call);
    for (const char *tab; (tab = strchr(calls, '\t')) != NULL; calls = tab + strcspn(tab, "\n")) {
        calls += *calls == '\n';
        if (strncmp(calls, call, option_length) == 0 && strncmp(tab, ending, strlen(ending)) == 0)
            return true;
    }
    return false;
}

static void note_call(lua_State *L, const char *place) {
    char call[LONGEST_CALL] = "", ending[LONGEST_PLACE + 2], *calls = trial->outcome->own_calls;
    (void)snprintf(ending, sizeof ending, "\t%s\n", place);
    describe_call(L, call);
    if (is_noted(calls, call, ending)) return;
    append(calls, sizeof trial->outcome->own_calls, call);
    append(calls, sizeof trial->outcome->own_calls, ending);
}

static void run_setting(lua_State *L) {
    is_in_setting = true;
    lua_rawgetp(L, LUA_REGISTRYINDEX, (const void *)&trial);
    int status = lua_pcall(L, 0, 0, 0);
    is_in_setting = false;
    if (status != LUA_OK) lua_error(L);
}

/* Lua answers with the earlier mode or value, which a script may keep to put it back later. What
 * the script asked for is an answer of the same kind. */
static int answer_in_kind(lua_State *L) {
    if (sets_mode(L))
        lua_pushvalue(L, 1);
    else
        lua_pushinteger(L, lua_tointeger(L, -1));
    return 1;
}

static int intercept(lua_State *L) {
    if (is_option(L, "stop") || is_option(L, "restart"))
        trial->outcome->is_stopped = is_option(L, "stop");
    if (is_in_setting || !sets_collector(L)) return collectgarbage(L);
    char place[LONGEST_PLACE];
    find_place(L, place);
    if (!trial->setting) note_call(L, place);
    if (!trial->own_place) return collectgarbage(L);
    if (strcmp(place, trial->own_place) == 0) run_setting(L);
    return answer_in_kind(L);
}

void trial_apply_setting(lua_State *L, const Trial *present) {
    trial = present;
    collectgarbage = script_replace(L, "_G", "collectgarbage", intercept);
    if (!trial->setting) return;
    if (luaL_loadbuffer(L, trial->setting, strlen(trial->setting), "=setting") != LUA_OK)
        lua_error(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, (const void *)&trial);
    if (!trial->own_place) run_setting(L);
}

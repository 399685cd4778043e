/* vm:load(). The core reads the arrays, and gcsim.snapshot decodes the header and the strings. */
#include <string.h>

#include "binding/binding.h"

enum { OPTIONS = 3, CUT }; /* on the Lua stack, after the VM and the file */

static void call_decoder(lua_State *L, const char *function, int results) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "gcsim.snapshot");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, function);
    lua_remove(L, -2);
    lua_insert(L, -2);
    lua_call(L, 1, results);
}

void push_json_string(lua_State *L, Text escaped) {
    bool has_escapes = memchr(escaped.bytes, '\\', escaped.length) != NULL;
    lua_pushlstring(L, escaped.bytes, escaped.length);
    if (has_escapes) call_decoder(L, "unescape", 1);
}

static void check_reading(lua_State *L, const Snapshot *snapshot, Status status) {
    if (status == STATUS_REFUSED) raise_error(L, "%s", snapshot_message(snapshot));
    check_status(L, status);
}

/* ---- The header ---- */

/* Of the table at `index`; NO_LIMIT if it is absent. */
static uint64_t get_count(lua_State *L, int index, const char *field) {
    bool present = lua_getfield(L, index, field) == LUA_TNUMBER;
    uint64_t count = (uint64_t)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return present ? count : NO_LIMIT;
}

/* The names of the types last as long as the table does. */
static void get_layout(lua_State *L, int index, Layout *layout) {
    *layout = (Layout){
        .fields = (unsigned)get_count(L, index, "fields"),
        .type = (unsigned)get_count(L, index, "type"),
        .name = (unsigned)get_count(L, index, "name"),
        .id = (unsigned)get_count(L, index, "id"),
        .self_size = (unsigned)get_count(L, index, "self_size"),
        .edge_count = (unsigned)get_count(L, index, "edge_count"),
        .name_or_index = (unsigned)get_count(L, index, "name_or_index"),
        .to_node = (unsigned)get_count(L, index, "to_node"),
        .count = get_count(L, index, "count"),
    };
    lua_getfield(L, index, "types");
    for (int type = 0; type < MAX_TYPES; type++, lua_pop(L, 1))
        if (lua_rawgeti(L, -1, type + 1) == LUA_TSTRING) layout->types[type] = lua_tostring(L, -1);
    lua_pop(L, 1);
}

static void read_snapshot(lua_State *L, Snapshot *snapshot) {
    Text header = {0};
    check_reading(L, snapshot, snapshot_read_header(snapshot, &header));
    lua_pushlstring(L, header.bytes, header.length);
    call_decoder(L, "layout", 2);
    if (lua_isnil(L, -2))
        check_reading(L, snapshot, snapshot_refuse_header(snapshot, lua_tostring(L, -1)));
    Layout nodes, edges;
    get_layout(L, -2, &nodes);
    get_layout(L, -1, &edges);
    check_reading(L, snapshot, snapshot_read_rest(snapshot, &nodes, &edges));
}

/* ---- The method ---- */

static bool is_cut(void *context, Text name) {
    enum { LONGEST_ESCAPE = 6 };
    lua_State *L = context;
    size_t length = lua_rawlen(L, CUT);
    if (name.length < length || name.length > LONGEST_ESCAPE * length) return false;
    push_json_string(L, name);
    bool equal = lua_rawequal(L, -1, CUT);
    lua_pop(L, 1);
    return equal;
}

static const Choice *option_choice(int index) {
    static const Choice only = {"cut", NULL};
    return index == 0 ? &only : NULL;
}

static void push_cut_option(lua_State *L) {
    if (lua_isnil(L, OPTIONS)) {
        lua_pushnil(L);
        return;
    }
    if (!lua_istable(L, OPTIONS))
        raise_error(L, "options must be a table, such as { cut = \"cache\" }, got %s",
                    describe(L, OPTIONS));
    for (lua_pushnil(L); lua_next(L, OPTIONS); lua_pop(L, 1))
        check_choice(L, OPTIONS + 1, "option", option_choice);
    if (lua_getfield(L, OPTIONS, "cut") != LUA_TNIL) check_string(L, CUT, "cut");
}

static int release_snapshot(lua_State *L) {
    Snapshot **snapshot = luaL_checkudata(L, 1, "gcsim.snapshot");
    if (*snapshot) snapshot_close(*snapshot);
    *snapshot = NULL;
    return 0;
}

static int load(lua_State *L) {
    /* What earlier files left goes before this one takes its memory. */
    vm_prune_imports(box_to_change(L)->vm);
    lua_settop(L, OPTIONS);
    push_cut_option(L);
    Snapshot **owner = push_scoped(L, sizeof(Snapshot *), "gcsim.snapshot", release_snapshot);
    Snapshot *snapshot = *owner = snapshot_open(open_input(L));
    if (!snapshot) check_status(L, STATUS_NO_MEMORY);
    read_snapshot(L, snapshot);
    if (!lua_isnil(L, CUT)) check_status(L, snapshot_cut(snapshot, is_cut, L));
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    Box *box = box_to_change(L);
    return return_top(L, box, vm_import(box->vm, snapshot_graph(snapshot)));
}

const luaL_Reg snapshot_methods[] = {{"load", load}, {NULL, NULL}};

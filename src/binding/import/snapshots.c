/* vm:load() and vm:save(). */
#include "binding/import/files.h"

static Text to_text(lua_State *L, int index) {
    Text text;
    text.bytes = lua_tolstring(L, index, &text.length);
    return text;
}

/* ---- Loading ---- */

enum { OPTIONS = 3, CUT_LIST }; /* on the Lua stack, after the VM and the file */

static const Choice *option_choice(int index) {
    static const Choice only = {.name = "cut"};
    return index == 0 ? &only : NULL;
}

/* Pushes a list of our own, so that the names in it outlast whatever a __gc function does. */
static void push_cut_list(lua_State *L) {
    lua_newtable(L);
    if (lua_isnil(L, OPTIONS)) return;
    if (!lua_istable(L, OPTIONS))
        raise_error(L, "options must be a table, such as { cut = \"cache\" }, got %s",
                    describe(L, OPTIONS));
    for (lua_pushnil(L); lua_next(L, OPTIONS); lua_pop(L, 1))
        check_choice(L, CUT_LIST + 1, "option", option_choice);

    int cut = CUT_LIST + 1, type = lua_getfield(L, OPTIONS, "cut");
    if (type == LUA_TSTRING) {
        lua_rawseti(L, CUT_LIST, 1);
    } else if (type == LUA_TTABLE) {
        lua_Integer count = 0;
        for (lua_pushnil(L); lua_next(L, cut); lua_rawseti(L, CUT_LIST, ++count)) {
            if (!lua_isinteger(L, -2))
                raise_error(L, "cut must be a list, but has the key %s", describe(L, cut + 1));
            check_string(L, cut + 2, "each name to cut");
        }
    } else if (type != LUA_TNIL) {
        raise_error(L, "cut must be a string or a list of strings, got %s", describe(L, cut));
    }
    lua_settop(L, CUT_LIST);
}

static int load(lua_State *L) {
    finalize_in_advance(L);
    lua_settop(L, OPTIONS);
    push_cut_list(L);
    size_t count = lua_rawlen(L, CUT_LIST);
    Text *cuts = lua_newuserdatauv(L, count * sizeof *cuts, 0);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, CUT_LIST, (lua_Integer)i + 1);
        cuts[i] = to_text(L, -1);
    }
    Input input = open_file_to_read(L);
    Box *box = box_to_change(L);
    return return_top(L, box, vm_load(box->vm, input, cuts, count));
}

/* ---- Saving ---- */

/* The core asks for names in the middle of its work, so this must not make Lua allocate. */
static bool look_up_name(lua_State *L, int user_value, uint64_t key, Text *name) {
    int top = lua_gettop(L), type = LUA_TNIL;
    if (lua_getiuservalue(L, 1, user_value) == LUA_TTABLE)
        type = lua_rawgeti(L, -1, (lua_Integer)key);
    *name = type == LUA_TSTRING ? to_text(L, -1) : (Text){0};
    lua_settop(L, top);
    return type != LUA_TNIL;
}

static bool own_label(void *context, uint64_t id, Text *label) {
    return look_up_name(context, USER_LABELS, id, label);
}

static Text root_name(void *context, RootId root) {
    Text name;
    look_up_name(context, USER_ROOTS, root, &name);
    return name.bytes ? name : (Text){"", 0};
}

static int save(lua_State *L) {
    vm_to_read(L);
    lua_settop(L, 2);
    Output output = open_file_to_write(L);
    check_status(L, vm_save(vm_to_read(L), (HostNames){L, own_label, root_name}, output.file));
    finish_writing(L, output);
    return 0;
}

const luaL_Reg snapshot_methods[] = {{"load", load}, {"save", save}, {NULL, NULL}};

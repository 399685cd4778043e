/* vm:why(): the chain from a root to an object, as a list and as text. */
#include <string.h>

#include "binding/binding.h"

enum {
    LINKS_AT_EACH_END = 20, /* the text of a longer chain leaves out its middle */
    LONGEST_NAME = 100,
};

void push_root_name(lua_State *L, Root root) {
    if (root.kind == ROOT_NAMED) {
        push_user_table(L, USER_ROOTS);
        lua_rawgeti(L, -1, (lua_Integer)root.first);
        lua_remove(L, -2);
    } else if (root.kind == ROOT_STACK) {
        lua_pushinteger(L, (lua_Integer)root.first);
    } else {
        Caption name;
        root_caption(root, &name);
        lua_pushlstring(L, name.text.bytes, name.text.length);
    }
}

/* `owner` is from push_buffer, so an error cannot leak the links. */
static Chain take_chain(lua_State *L, Buffer *owner) {
    Chain chain = vm_take_chain(vm_to_read(L));
    *owner = chain.links;
    return chain;
}

/* Appends the string on top of the stack, if it is one, to the text below it. A name can be any
 * text, and a chain is one line, so a long name is cut and control characters become spaces. */
static void append_if_any(lua_State *L, const char *format) {
    size_t length;
    const char *name = lua_tolstring(L, -1, &length);
    if (!name) {
        lua_pop(L, 1);
        return;
    }
    size_t kept = length < LONGEST_NAME ? length : LONGEST_NAME;
    while (kept > 0 && kept < length && (name[kept] & 0xC0) == 0x80) kept--; /* whole UTF-8 */
    char line[LONGEST_NAME + sizeof "..."] = {0};
    for (size_t i = 0; i < kept; i++)
        line[i] = (char)((unsigned char)name[i] < ' ' ? ' ' : name[i]);
    if (kept < length) memset(line + kept, '.', 3);
    lua_pop(L, 1);
    lua_pushfstring(L, format, line);
    lua_concat(L, 2);
}

/* An object from a file goes by its id there, which vm:find and `gcsim inspect --why` take. */
static void append_object(lua_State *L, const Link *link) {
    uint64_t id = link->id;
    vm_file_id(vm_to_read(L), link->id, &id);
    lua_pushfstring(L, " -> %s %I", kind_names[link->kind], (lua_Integer)id);
    lua_concat(L, 2);
    push_label(L, link->id);
    append_if_any(L, " (%s)");
}

static void append_slot(lua_State *L, const Link *owner, uint32_t slot) {
    push_edge_name(L, owner->id, slot);
    if (!lua_isnil(L, -1)) {
        char first = *lua_tostring(L, -1);
        append_if_any(L, first == '[' || first == '(' ? " %s" : " .%s");
        return;
    }
    lua_pop(L, 1);
    if (owner->kind == KIND_PAIR)
        lua_pushstring(L, slot == 0 ? " .left" : " .right");
    else
        lua_pushfstring(L, " [%d]", (int)slot + 1);
    lua_concat(L, 2);
}

static void push_text(lua_State *L, const Chain *chain) {
    const Link *links = chain->links.data;
    lua_pushliteral(L, "");
    push_root_name(L, chain->root);
    RootKind kind = chain->root.kind;
    append_if_any(L, kind == ROOT_NAMED ? "root '%s'" : kind == ROOT_STACK ? "stack[%s]" : "%s");
    for (size_t i = 0; i < chain->length; i++) {
        if (i == LINKS_AT_EACH_END && chain->length - i > LINKS_AT_EACH_END + 1) {
            i = chain->length - LINKS_AT_EACH_END;
            lua_pushfstring(L, " -> ... %I more ...", (lua_Integer)i - LINKS_AT_EACH_END);
            lua_concat(L, 2);
        }
        append_object(L, &links[i]);
        if (i + 1 < chain->length) append_slot(L, &links[i], links[i + 1].slot);
    }
}

void push_chain_text(lua_State *L) {
    Chain chain = take_chain(L, push_buffer(L));
    push_text(L, &chain);
    lua_remove(L, -2);
}

static int chain_to_string(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    return 1;
}

static int why(lua_State *L) {
    uint64_t id = check_id(L, vm_to_read(L), 2);
    Buffer *owner = push_buffer(L); /* first, as a __gc function may ask for a chain too */
    Vm *vm = vm_to_read(L);
    Ref object = vm_find(vm, id);
    if (object != NIL) check_status(L, vm_why(vm, object));
    Chain chain = take_chain(L, owner);
    if (object == NIL || chain.length == 0) {
        lua_pushnil(L);
        return 1;
    }
    const Link *links = chain.links.data;
    lua_createtable(L, (int)chain.length, 0);
    for (size_t i = 0; i < chain.length; i++) {
        lua_createtable(L, 0, 2);
        push_handle(L, vm_handle_of_id(vm_to_read(L), links[i].id));
        lua_setfield(L, -2, "object");
        if (i == 0)
            push_root_name(L, chain.root);
        else
            lua_pushinteger(L, (lua_Integer)links[i].slot + 1);
        lua_setfield(L, -2, "via");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_createtable(L, 0, 1);
    push_text(L, &chain);
    lua_pushcclosure(L, chain_to_string, 1);
    lua_setfield(L, -2, "__tostring");
    lua_setmetatable(L, -2);
    buffer_free(owner);
    return 1;
}

const luaL_Reg chain_methods[] = {{"why", why}, {NULL, NULL}};

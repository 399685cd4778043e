/* The faults of a collector written in Lua, as messages that name its line and the objects. */
#include <stdio.h>
#include <string.h>

#include "binding/callbacks/mem.h"

/* ---- Lines ---- */

enum { LINE_BITS = 24 };

SourceLine source_line_in(Mem *mem, const char *file, int line) {
    int index = 0;
    while (index < mem->file_count && strcmp(mem->files[index], file) != 0) index++;
    if (index == MAX_FILES || line <= 0 || line >> LINE_BITS != 0) return 0;
    if (index == mem->file_count)
        (void)snprintf(mem->files[mem->file_count++], LUA_IDSIZE, "%s", file);
    return (SourceLine)index << LINE_BITS | (SourceLine)line;
}

const char *file_of(const Mem *mem, SourceLine source_line) {
    return mem->files[source_line >> LINE_BITS];
}

int line_of(SourceLine source_line) {
    return (int)(source_line & ((1U << LINE_BITS) - 1));
}

SourceLine locate_use(void *mem) {
    lua_Debug frame;
    if (!find_lua_frame(((Mem *)mem)->L, &frame)) return 0;
    return source_line_in(mem, frame.short_src, frame.currentline);
}

void push_position(lua_State *L, const Mem *mem, SourceLine source_line) {
    if (source_line != 0)
        lua_pushfstring(L, "%s:%d: ", file_of(mem, source_line), line_of(source_line));
    else
        push_error(L, "");
}

/* ---- Values of the wrong type ---- */

/* It makes no Lua string, as it may run outside any protected call. */
void reject_value(lua_State *L, Vm *vm, SourceLine source_line, const char *rule, int index) {
    char text[MAX_MESSAGE];
    if (lua_type(L, index) == LUA_TNUMBER)
        (void)snprintf(text, sizeof text, "%s, not %.14g", rule, lua_tonumber(L, index));
    else if (lua_isnoneornil(L, index))
        (void)snprintf(text, sizeof text, "%s, not nil", rule);
    else
        (void)snprintf(text, sizeof text, "%s, not a %s", rule, luaL_typename(L, index));
    mirror_reject(vm, source_line, text);
}

/* ---- Messages ---- */

static void push_subject(lua_State *L, Subject subject) {
    lua_pushfstring(L, "%s %I", kind_names[subject.kind], (lua_Integer)subject.id);
    push_label(L, subject.id);
    if (!lua_isnil(L, -1))
        lua_pushfstring(L, "%s (%s)", lua_tostring(L, -2), lua_tostring(L, -1));
    else
        lua_pop(L, 1);
}

static void push_root(lua_State *L, Root root) {
    const char *format = root.kind == ROOT_NAMED   ? "root '%s'"
                         : root.kind == ROOT_STACK ? "stack[%s]"
                                                   : "the root %s";
    push_root_name(L, root);
    lua_pushfstring(L, format, lua_isstring(L, -1) ? lua_tostring(L, -1) : "?");
}

/* Each of these leaves its text on top, and perhaps more below. */
static void push_name(lua_State *L, const Fault *fault, char place) {
    if (place == NAME_OBJECT[0]) push_subject(L, fault->object);
    if (place == NAME_OTHER[0]) push_subject(L, fault->other);
    if (place == NAME_ROOT[0]) push_root(L, fault->root);
    if (place == NAME_CHAIN[0]) push_chain_text(L);
}

static void push_message(lua_State *L, const Mem *mem, const Fault *fault) {
    push_position(L, mem, fault->source_line);
    int message = lua_gettop(L);
    for (const char *text = fault->text; *text;) {
        size_t plain = strcspn(text, NAME_OBJECT NAME_OTHER NAME_ROOT NAME_CHAIN);
        if (plain > 0)
            lua_pushlstring(L, text, plain);
        else
            push_name(L, fault, *text);
        text += most(plain, 1);
        lua_copy(L, -1, message + 1);
        lua_settop(L, message + 1);
        lua_concat(L, 2);
    }
}

/* A fault is put into words once, while its objects still have their labels. */
int raise_collector_failure(lua_State *L) {
    Vm *vm = vm_to_read(L);
    if (mirror_failure(vm) == FAILURE_NO_MEMORY) check_status(L, STATUS_NO_MEMORY);
    lua_settop(L, 1);
    lua_getiuservalue(L, 1, USER_MEM);
    Mem *mem = lua_touserdata(L, 2);
    lua_getiuservalue(L, 2, MEM_FAILURE);
    if (mirror_failure(vm) == FAILURE_ERROR) return lua_error(L);

    Fault fault = mirror_take_fault(vm);
    if (!mem->has_worded_fault) {
        push_message(L, mem, &fault);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, 2, MEM_FAILURE);
        mem->has_worded_fault = true;
    }
    classify_error(L, fault.kind, fault.object.id);
    return lua_error(L);
}

/* Errors. A user gets a string that points at their line. The library can ask for the kind and
 * the object of the latest one, so it never has to read a message. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "binding/binding.h"

static const char latest_error_key = 0; /* its address is a key of the registry */

bool find_lua_frame(lua_State *L, lua_Debug *frame) {
    for (int level = 1; lua_getstack(L, level, frame); level++)
        if (lua_getinfo(L, "Sl", frame) && frame->currentline > 0) return true;
    return false;
}

void push_error(lua_State *L, const char *format, ...) {
    lua_Debug frame;
    if (find_lua_frame(L, &frame))
        lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
    else
        lua_pushliteral(L, "");
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
}

void raise_top(lua_State *L) {
    lua_error(L);
    abort(); /* lua_error does not return, but is not declared so */
}

void classify_error(lua_State *L, ErrorKind kind, uint64_t object) {
    luaL_checkstack(L, 2, NULL);
    lua_createtable(L, 0, 3);
    lua_pushvalue(L, -2);
    lua_setfield(L, -2, "message");
    set_string(L, "kind", error_kind_names[kind]);
    if (object != NO_OBJECT) set_integer(L, "id", object);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &latest_error_key);
}

void push_failure(lua_State *L, Status status) {
    if (status == STATUS_HOST) return;
    if (status == STATUS_NO_MEMORY) {
        push_error(L, "out of memory: the machine has no more to give");
        classify_error(L, ERROR_MACHINE, NO_OBJECT);
        return;
    }
    Error error = *vm_error(vm_to_read(L)); /* a copy: making a Lua string may close the VM */
    if (status == STATUS_LOST) {
        push_chain_text(L);
        push_error(L, "%s: %s", error.message, lua_tostring(L, -1));
    } else {
        push_error(L, "%s", error.message);
    }
    classify_error(L, error.kind, error.object);
    if (error.kind != ERROR_OUT_OF_MEMORY) return;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &latest_error_key);
    set_integer(L, "bytes", error.wanted_bytes);
    lua_pop(L, 1);
}

void check_status(lua_State *L, Status status) {
    if (status == STATUS_OK) return;
    push_failure(L, status);
    lua_error(L);
}

/* On its way up, an error may have gained a position or a traceback. */
static int error_details(lua_State *L) {
    if (lua_type(L, 1) != LUA_TSTRING) return 0;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &latest_error_key) != LUA_TTABLE) return 0;
    lua_getfield(L, -1, "message");
    bool is_latest = strstr(lua_tostring(L, 1), lua_tostring(L, -1)) != NULL;
    lua_pop(L, 1);
    return is_latest ? 1 : 0;
}

static int latest_error(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &latest_error_key);
    return 1;
}

const luaL_Reg error_functions[] = {
    {"error_details", error_details}, {"latest_error", latest_error}, {NULL, NULL}};

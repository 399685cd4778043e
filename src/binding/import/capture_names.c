/* The labels of captured objects, and the names of their slots. */
#include <stdarg.h>
#include <string.h>

#include "binding/import/capture.h"

enum { LONGEST_NAME = 100 };

static uint32_t intern(Capture *capture, const char *bytes, size_t length) {
    uint32_t string;
    check_status(capture->L,
                 strings_intern(&capture->graph.names.strings, (Text){bytes, length}, &string));
    return string;
}

uint32_t word(Capture *capture, const char *text) {
    return intern(capture, text, strlen(text));
}

uint32_t phrase(Capture *capture, const char *format, ...) {
    char text[2 * LONGEST_NAME];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return word(capture, text);
}

/* The Lua string at `index` between two quotes, cut between characters if it is long. */
static uint32_t excerpt(Capture *capture, int index, const char *quote) {
    size_t length;
    const char *bytes = lua_tolstring(capture->L, index, &length);
    size_t kept = least(strlen(bytes), LONGEST_NAME);
    while (kept > 0 && (bytes[kept] & 0xC0) == 0x80) kept--;
    if (kept == length && !*quote) return intern(capture, bytes, length);
    return phrase(capture, "%s%.*s%s%s", quote, (int)kept, bytes, kept < length ? "..." : "",
                  quote);
}

static Name property(uint32_t string) {
    return (Name){EDGE_PROPERTY, string};
}

Name name_of_key(Capture *capture, int key) {
    lua_State *L = capture->L;
    if (lua_isinteger(L, key)) {
        lua_Integer index = lua_tointeger(L, key);
        if (index >= 0 && index <= UINT32_MAX) return (Name){EDGE_ELEMENT, (uint32_t)index};
        return property(phrase(capture, "[%lld]", (long long)index));
    }
    switch (lua_type(L, key)) {
    case LUA_TSTRING: return property(excerpt(capture, key, ""));
    case LUA_TNUMBER: return property(phrase(capture, "[%.14g]", (double)lua_tonumber(L, key)));
    case LUA_TBOOLEAN: return property(word(capture, lua_toboolean(L, key) ? "[true]" : "[false]"));
    default: return property(phrase(capture, "[%s]", luaL_typename(L, key)));
    }
}

static uint32_t label_of_function(Capture *capture, int index) {
    lua_State *L = capture->L;
    if (lua_iscfunction(L, index)) return word(capture, "C function");
    lua_Debug function;
    lua_pushvalue(L, index);
    lua_getinfo(L, ">S", &function);
    return phrase(capture, "function %s:%d", function.short_src, function.linedefined);
}

uint32_t label_of_object(Capture *capture, int index) {
    lua_State *L = capture->L;
    if (lua_type(L, index) == LUA_TSTRING) return excerpt(capture, index, "\"");
    if (lua_isfunction(L, index)) return label_of_function(capture, index);
    if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING) return excerpt(capture, -1, "");
    return word(capture, luaL_typename(L, index));
}

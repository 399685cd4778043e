/* When memory is short, a new line is LINE_FURTHER, as it is beyond the limit. */
#include "profile/lines.h"

#include <stdio.h>

enum { NO_FUNCTION, LONGEST_EXCERPT = 400 };

static uint64_t pair(uint32_t first, int second) {
    return (uint64_t)first << 32 | (uint32_t)second;
}

static bool add_function(Lines *lines, Function function) {
    if (!buffer_reserve(&lines->functions, (lines->function_count + 1) * sizeof function))
        return false;
    ((Function *)lines->functions.data)[lines->function_count++] = function;
    return true;
}

static bool add_line(Lines *lines, Line line) {
    if (!buffer_reserve(&lines->lines, (lines->line_count + 1) * sizeof line)) return false;
    ((Line *)lines->lines.data)[lines->line_count++] = line;
    return true;
}

/* As Lua names a chunk, but not cut to 60 bytes, which would make different files look like one. */
static Status intern_source(Lines *lines, const char *source, uint32_t *string) {
    if (*source == '@' || *source == '=')
        return strings_intern(&lines->strings, text_of(source + 1), string);
    char name[LONGEST_EXCERPT + sizeof "[string \"...\"]"];
    size_t length = least(strcspn(source, "\r\n"), LONGEST_EXCERPT);
    (void)snprintf(name, sizeof name, "[string \"%.*s%s\"]", (int)length, source,
                   source[length] ? "..." : "");
    return strings_intern(&lines->strings, text_of(name), string);
}

/* Lua finds a name in the caller's frame, which it cannot read while the stack moves. */
static const char *name_of_call(const Frame *frame) {
    lua_Debug call = debug_record_of(frame->call);
    if (!is_moving(frame->thread)) lua_getinfo((lua_State *)frame->thread, "n", &call);
    return call.name && strcmp(call.name, "?") != 0 ? call.name : "";
}

/* A chunk that is loaded again has new code, but the same functions. */
static uint32_t function_from(Lines *lines, const Frame *frame, const lua_Debug *about) {
    Function function = {.first_line = about->linedefined};
    if (lines->line_count == MAX_LINES ||
        intern_source(lines, about->source, &function.source) != STATUS_OK)
        return NO_FUNCTION;
    uint64_t origin = pair(function.source, function.first_line);
    uint32_t known = (uint32_t)map_get(&lines->function_by_origin, origin);
    if (known != NO_FUNCTION) return known;
    bool is_added = strings_intern(&lines->strings, text_of(name_of_call(frame)), &function.name) ==
                        STATUS_OK &&
                    add_function(lines, function) &&
                    map_put(&lines->function_by_origin, origin, lines->function_count - 1);
    return is_added ? lines->function_count - 1 : NO_FUNCTION;
}

static uint32_t line_in(Lines *lines, uint32_t function, int number) {
    uint32_t line = (uint32_t)map_get(&lines->line_by_function, pair(function, number));
    if (line != NO_LINE) return line;
    line = lines->line_count;
    uint64_t name = pair(function_at(lines, function)->source, number);
    uint32_t namesake = (uint32_t)map_get(&lines->line_by_source, name);
    if (namesake == NO_LINE) namesake = line;
    bool is_added = line < MAX_LINES && add_line(lines, (Line){function, number, namesake}) &&
                    map_put(&lines->line_by_source, name, namesake) &&
                    map_put(&lines->line_by_function, pair(function, number), line);
    return is_added ? line : LINE_FURTHER;
}

/* A call that is made up lets Lua give the line of any pc, and without reading a stack. Lua puts
 * the making of a closure on the function's last line, but a reader looks for it on the first. */
static uint32_t look_up(Lines *lines, const Frame *frame, const LuaProto **new_code) {
    LuaCall call = {.function = function_of(frame->call, base_of_calls(frame->thread)),
                    .pc = frame->pc};
    const LuaProto *proto = proto_of(call.function), *made = closure_before(proto, frame->pc);
    uint32_t function = (uint32_t)map_get(&lines->function_by_proto, (uintptr_t)proto);
    lua_Debug about = debug_record_of(&call);
    lua_getinfo((lua_State *)frame->thread, function == NO_FUNCTION ? "Sl" : "l", &about);
    if (function == NO_FUNCTION) {
        function = function_from(lines, frame, &about);
        if (function == NO_FUNCTION ||
            !map_put(&lines->function_by_proto, (uintptr_t)proto, function))
            return LINE_FURTHER;
        *new_code = proto;
    }
    if (about.currentline < 0) return line_in(lines, function, 0);
    return line_in(lines, function, made ? made->first_line : about.currentline);
}

uint32_t lines_find(Lines *lines, const Frame *frame, const LuaProto **new_code) {
    RecentLine *recent = &lines->recent[scramble((uintptr_t)frame->pc) >> (64 - RECENT_LINE_BITS)];
    if (recent->pc != frame->pc || recent->epoch != lines->epoch)
        *recent = (RecentLine){frame->pc, look_up(lines, frame, new_code), lines->epoch};
    return recent->line;
}

void lines_forget(Lines *lines, uintptr_t block) {
    if (map_take(&lines->function_by_proto, block) != NO_FUNCTION) lines->epoch++;
}

bool lines_open(Lines *lines, const char *host) {
    const char *names[] = {[NO_LINE] = "",
                           [LINE_OF_HOST] = host,
                           [LINE_FURTHER] = "(further lines)",
                           [LINE_OUTER] = "(outer calls)"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        Function function = {0}; /* its name is the first string, which is empty */
        if (strings_intern(&lines->strings, text_of(names[i]), &function.source) != STATUS_OK ||
            !add_function(lines, function) || !add_line(lines, (Line){i, 0, i}))
            return false;
    }
    return true;
}

void lines_close(Lines *lines) {
    strings_free(&lines->strings);
    buffer_free(&lines->functions);
    buffer_free(&lines->lines);
    map_free(&lines->function_by_proto);
    map_free(&lines->function_by_origin);
    map_free(&lines->line_by_function);
    map_free(&lines->line_by_source);
}

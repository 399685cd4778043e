/* The lines of the program, each by a number. They outlive their code. */
#ifndef GCSIM_LINES_H
#define GCSIM_LINES_H

#include "core/base/string_table.h"
#include "profile/calls.h"

enum { MAX_LINES = 100000, RECENT_LINE_BITS = 12 };

/* What stands in for a line. */
enum {
    NO_LINE,
    LINE_OF_HOST, /* no Lua function was running, as when the script is compiled */
    LINE_FURTHER, /* all that came after a limit was reached */
    LINE_OUTER,   /* the calls that were cut from a stack */
};

typedef struct Function {
    uint32_t source, name; /* strings. The name is the one that it was first called by. */
    int first_line;
} Function;

typedef struct Line {
    uint32_t function;
    int number;        /* 0 in stripped code */
    uint32_t namesake; /* the first with this source and number: functions may share a line */
} Line;

/* A call of a Lua function, and where it stands. */
typedef struct Frame {
    const uint32_t *pc;
    const LuaCall *call;
    const LuaThread *thread;
} Frame;

typedef struct RecentLine {
    const uint32_t *pc;
    uint32_t line, epoch;
} RecentLine;

typedef struct Lines {
    Strings strings;
    Buffer functions, lines;
    uint32_t function_count, line_count;
    Map function_by_proto, function_by_origin, line_by_function, line_by_source;
    uint32_t epoch; /* rises when code is freed, since other code may then take its address */
    RecentLine recent[1 << RECENT_LINE_BITS];
} Lines;

bool lines_open(Lines *lines, const char *host); /* the name of LINE_OF_HOST */
void lines_close(Lines *lines);

/* If it meets the frame's code for the first time, it sets `new_code`. The caller must then call
 * lines_forget when that block is freed. */
uint32_t lines_find(Lines *lines, const Frame *frame, const LuaProto **new_code);
void lines_forget(Lines *lines, uintptr_t block);

static inline const Line *line_at(const Lines *lines, uint32_t line) {
    return (const Line *)lines->lines.data + line;
}

static inline const Function *function_at(const Lines *lines, uint32_t function) {
    return (const Function *)lines->functions.data + function;
}

static inline Text source_of(const Lines *lines, uint32_t line) {
    return strings_at(&lines->strings, function_at(lines, line_at(lines, line)->function)->source);
}

#endif

/* The state of vm:capture(). */
#ifndef GCSIM_CAPTURE_H
#define GCSIM_CAPTURE_H

#include "binding/binding.h"

typedef struct Capture {
    lua_State *L;
    Graph *graph;
    Target found, scanned;
    Map targets;  /* by address */
    Map upvalues; /* the addresses of those already counted */
} Capture;

typedef struct Name {
    EdgeKind kind;
    uint32_t number;
} Name;

static inline Name named(uint32_t string) {
    return (Name){EDGE_NAMED, string};
}

/* capture_names.c: a string goes by its number in the graph. */
uint32_t word(Capture *capture, const char *text);
uint32_t phrase(Capture *capture, const char *format, ...) __attribute__((format(printf, 2, 3)));
uint32_t label_of_object(Capture *capture, int index); /* may leave a value on the stack */
Name name_of_key(Capture *capture, int key);

#endif

/* Capturing the graph of the running Lua program. */
#ifndef GCSIM_CAPTURE_H
#define GCSIM_CAPTURE_H

#include "binding/binding.h"
#include "core/formats/graph.h"

/* Hears of each object as it becomes a node, and may give it another label than its own. The label
 * is copied at once, and NULL leaves the object its own. */
typedef struct Labeller {
    const char *(*label)(void *context, lua_State *L, int index, uint32_t node);
    void *context;
} Labeller;

/* Fills an empty graph with all that the state holds. It raises no error: false means that memory
 * was short. A hook may call it. */
bool capture_state(lua_State *L, Labeller labeller, Graph *graph);

/* ---- Within a capture ---- */

typedef struct Capture {
    lua_State *L;
    const Box *box; /* of the VM that it is for, if any */
    int own_frames; /* the calls on top of the running thread that are the capture's */
    Labeller labeller;
    Text library; /* how the source of each function of gcsim's own begins; may be empty */
    Graph graph;
    uint64_t bytes, external_bytes; /* the second is the part that Lua does not count */
    Target found;
    Map targets;  /* by address */
    Map upvalues; /* the addresses of those already counted */
} Capture;

typedef struct Name {
    EdgeType type;
    uint32_t number;
} Name;

/* capture_names.c: a string goes by its number in the graph. */
uint32_t word(Capture *capture, const char *text);
uint32_t phrase(Capture *capture, const char *format, ...) __attribute__((format(printf, 2, 3)));
uint32_t label_of_object(Capture *capture, int index); /* may leave a value on the stack */
Name name_of_key(Capture *capture, int key);

#endif

/* A graph that waits outside the heap until it is whole, so that a failure leaves no trace. */
#ifndef GCSIM_GRAPH_H
#define GCSIM_GRAPH_H

#include "core/base/bits.h"
#include "core/formats/formats.h"

#define MAX_STRINGS UINT32_MAX

/* Numbered strings, end to end. */
typedef struct Strings {
    Block text, ends;
    size_t length;
    uint32_t count;
    bool is_json; /* they still have JSON's escapes */
} Strings;

bool strings_extend(Strings *strings, Text text); /* the one that has not been ended yet */
bool strings_end_one(Strings *strings);
Text strings_at(const Strings *strings, uint32_t index);

/* What people call the nodes and edges. This outlives the graph. */
typedef struct Names {
    Strings strings;
    Block labels, edge_ends; /* for each node, in 32 bits: a string, and where its edges end */
    Block file_ids;          /* for each node, in 64 bits; empty if there was no file */
    Block edge_names;        /* for each edge, in 32 bits */
    Block edge_kinds;        /* for each edge, in a byte */
} Names;

static inline uint32_t first_edge(const Names *names, size_t node) {
    return node == 0 ? 0 : ((const uint32_t *)names->edge_ends.data)[node - 1];
}

size_t names_bytes(const Names *names);
void names_free(Names *names);

/* The size and kind of a node, and a byte that is the importer's own. */
typedef struct Shape {
    uint64_t bytes : 48, kind : 8, tag : 8;
} Shape;

struct Graph {
    Block shapes, targets;
    uint32_t nodes, edges;
    Names names;
    Map interned; /* by hash: a string's number plus 1 */
    Block self;   /* empty in a graph that is part of something else */
};

/* These make room for that many in all. The caller keeps within the limits above. */
bool graph_reserve_nodes(Graph *graph, size_t nodes);
bool graph_reserve_edges(Graph *graph, size_t edges);

static inline void graph_add_node(Graph *graph, Shape shape, uint32_t label, uint32_t edge_end) {
    ((Shape *)graph->shapes.data)[graph->nodes] = shape;
    ((uint32_t *)graph->names.labels.data)[graph->nodes] = label;
    ((uint32_t *)graph->names.edge_ends.data)[graph->nodes++] = edge_end;
}

static inline void graph_add_edge(Graph *graph, Target target, EdgeKind kind, uint32_t name) {
    ((Target *)graph->targets.data)[graph->edges] = target;
    ((uint8_t *)graph->names.edge_kinds.data)[graph->edges] = (uint8_t)kind;
    ((uint32_t *)graph->names.edge_names.data)[graph->edges++] = name;
}

#endif

/* A graph outside the heap. An import waits in one until it is whole, so that a failure leaves no
 * trace, and an export is written from one. Node 0 is the root. */
#ifndef GCSIM_GRAPH_H
#define GCSIM_GRAPH_H

#include "core/base/bits.h"
#include "core/formats/formats.h"

#define MAX_NODES (MAX_CELLS - 1)
#define MAX_EDGES (2 * MAX_CELLS)

/* Nodes and edges have V8's types, under V8's numbers. */
typedef enum NodeType {
    NODE_STRING = 2,
    NODE_OBJECT = 3,
    NODE_SYNTHETIC = 9, /* a root that stands for no object */
    NODE_TYPES = 16,
} NodeType;

typedef enum EdgeType {
    EDGE_CONTEXT, /* a variable */
    EDGE_ELEMENT,
    EDGE_PROPERTY,
    EDGE_INTERNAL,
    EDGE_HIDDEN,
    EDGE_SHORTCUT,
    EDGE_WEAK,
    EDGE_TYPES,
    EDGE_UNNAMED = EDGE_TYPES, /* not one of V8's */
} EdgeType;

/* The name of such an edge is a number. Any other's is the number of a string. */
static inline bool is_numbered(EdgeType type) {
    return type == EDGE_ELEMENT || type == EDGE_HIDDEN;
}

typedef uint32_t Target; /* a node's index plus 1 */
#define NO_TARGET ((Target)0)

typedef struct Edge {
    Target target;
    EdgeType type;
    uint32_t name;
} Edge;

/* What people call the nodes and edges. This outlives the graph. */
typedef struct Names {
    Strings strings;
    Buffer labels, edge_ends; /* for each node, in 32 bits: a string, and where its edges end */
    Buffer node_types;        /* for each node, in a byte */
    Buffer file_ids;          /* for each node, in 64 bits; empty if there was no file */
    Buffer edge_names;        /* for each edge, in 32 bits */
    Buffer edge_types;        /* for each edge, in a byte */
} Names;

size_t names_bytes(const Names *names);
void names_free(Names *names);

static inline uint32_t first_edge(const Names *names, size_t node) {
    return node == 0 ? 0 : ((const uint32_t *)names->edge_ends.data)[node - 1];
}

#define FOR_EACH_EDGE(edge, names, node) \
    for (size_t edge = first_edge(names, node); (edge) < first_edge(names, (node) + 1); (edge)++)

static inline uint32_t *node_label(const Names *names, size_t node) {
    return (uint32_t *)names->labels.data + node;
}

static inline uint8_t *node_type(const Names *names, size_t node) {
    return (uint8_t *)names->node_types.data + node;
}

static inline uint64_t *node_file_id(const Names *names, size_t node) {
    return (uint64_t *)names->file_ids.data + node;
}

static inline uint32_t edge_name(const Names *names, size_t edge) {
    return ((const uint32_t *)names->edge_names.data)[edge];
}

static inline EdgeType edge_type(const Names *names, size_t edge) {
    return (EdgeType)((const uint8_t *)names->edge_types.data)[edge];
}

/* The object that a node will be. */
typedef struct Shape {
    uint64_t bytes : 56, kind : 8;
} Shape;

/* All zeros is empty. */
typedef struct Graph {
    Buffer shapes, targets;
    uint32_t nodes, edges;
    Names names;
} Graph;

void graph_free(Graph *graph);

static inline Shape node_shape(const Graph *graph, size_t node) {
    return ((const Shape *)graph->shapes.data)[node];
}

static inline Target *edge_target(const Graph *graph, size_t edge) {
    return (Target *)graph->targets.data + edge;
}

/* A node owns the edges since the node before it. An edge is refused, with no message, beyond
 * MAX_SLOTS or MAX_EDGES. The caller keeps within MAX_NODES. */
Status graph_append_edge(Graph *graph, Edge edge);
Status graph_append_node(Graph *graph, Shape shape, NodeType type, uint32_t label);

/* Allocates the nodes in order, all at once, and pushes the first. It uses up the graph. */
Status vm_import(Vm *vm, Graph *graph);

/* Fills an empty graph with every object of the VM. */
Status vm_export(Vm *vm, HostNames names, Graph *graph);

/* ---- For a reader that checks the limits itself, and gets nodes and edges apart ---- */

/* These make room for that many in all. */
bool graph_reserve_nodes(Graph *graph, size_t nodes);
bool graph_reserve_edges(Graph *graph, size_t edges);

static inline void graph_add_node(Graph *graph, Shape shape, uint8_t type, uint32_t label,
                                  uint32_t edge_end) {
    ((Shape *)graph->shapes.data)[graph->nodes] = shape;
    *node_type(&graph->names, graph->nodes) = type;
    *node_label(&graph->names, graph->nodes) = label;
    ((uint32_t *)graph->names.edge_ends.data)[graph->nodes++] = edge_end;
}

static inline void graph_add_edge(Graph *graph, Edge edge) {
    *edge_target(graph, graph->edges) = edge.target;
    ((uint8_t *)graph->names.edge_types.data)[graph->edges] = (uint8_t)edge.type;
    ((uint32_t *)graph->names.edge_names.data)[graph->edges++] = edge.name;
}

#endif

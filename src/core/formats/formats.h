/* Heaps and traces from files: the header that a host includes to read them. */
#ifndef GCSIM_FORMATS_H
#define GCSIM_FORMATS_H

#include "core/gcsim.h"

#define MAX_NODES (MAX_CELLS - 1)
#define MAX_EDGES (2 * MAX_CELLS)

/* ---- Importing a graph ---- */

typedef struct Text {
    const char *bytes;
    size_t length;
} Text;

typedef enum EdgeKind {
    EDGE_UNNAMED,
    EDGE_NUMBERED, /* its name is a number */
    EDGE_NAMED,    /* its name is the number of a string */
    EDGE_PROPERTY, /* likewise, and it can be cut */
} EdgeKind;

typedef uint32_t Target; /* a node's index plus 1 */
#define NO_TARGET ((Target)0)

/* It waits outside the heap until it is whole. Node 0 is the root. */
typedef struct Graph Graph;

Graph *graph_open(void); /* NULL when memory is short */
void graph_close(Graph *graph);

/* Gives the number of a string, which is kept once. */
Status graph_intern(Graph *graph, Text text, uint32_t *string);

/* A node owns the edges since the node before it. An edge is refused beyond MAX_SLOTS or MAX_EDGES,
 * and the host keeps within MAX_NODES. */
Status graph_append_edge(Graph *graph, Target target, EdgeKind kind, uint32_t name);
Status graph_append_node(Graph *graph, Kind kind, uint64_t bytes, uint32_t label);

/* Allocates the nodes in order, as one batch, and pushes the first. It uses up the graph. */
Status vm_import(Vm *vm, Graph *graph);

/* ---- Importing a file ---- */

typedef struct Input {
    /* Fills `buffer` as fread does. After a failure, `*error` is an errno. */
    size_t (*read)(void *context, char *buffer, size_t size, int *error);
    void *context;
    const char *name; /* for messages; may be NULL */
} Input;

/* A GarCoSim trace. After a failure, the lines before it have had their effect. */
Status vm_replay(Vm *vm, Input input);

/* A V8 heap snapshot. The host has a JSON library, so it decodes the header between the two halves
 * of the reading. No VM takes part, and snapshot_message() has the reason for STATUS_REFUSED. */
typedef struct Snapshot Snapshot;

enum { MAX_FIELDS = 64, MAX_TYPES = 255 };

/* What the header says of one array. A field is given by its place among the `fields`. */
typedef struct Layout {
    unsigned fields, type;
    unsigned name, id, self_size, edge_count; /* of nodes */
    unsigned name_or_index, to_node;          /* of edges */
    uint64_t count;                           /* NO_LIMIT if it does not say */
    const char *types[MAX_TYPES];             /* NULL where it names none */
} Layout;

Snapshot *snapshot_open(Input input); /* NULL when memory is short */
void snapshot_close(Snapshot *snapshot);
const char *snapshot_message(const Snapshot *snapshot);

Status snapshot_read_header(Snapshot *snapshot, Text *header);
Status snapshot_refuse_header(Snapshot *snapshot, const char *problem);
Status snapshot_read_rest(Snapshot *snapshot, const Layout *nodes, const Layout *edges);

/* Clears the properties whose name `is_cut` accepts. It is asked once about each name, which still
 * has JSON's escapes, and it need not return. */
Status snapshot_cut(Snapshot *snapshot, bool (*is_cut)(void *context, Text name), void *context);
Graph *snapshot_graph(Snapshot *snapshot); /* closed with the snapshot */

/* ---- What imported objects are called ---- */

typedef struct Caption {
    Text text;    /* good until the VM changes; `bytes` is NULL if there is none */
    bool is_json; /* it still has JSON's escapes */
    char spare[48];
} Caption;

void vm_imported_label(const Vm *vm, uint64_t id, Caption *label);
void vm_imported_slot_name(const Vm *vm, uint64_t id, uint32_t slot, Caption *name);
bool vm_file_id(const Vm *vm, uint64_t id, uint64_t *file_id); /* false if it came from no file */

/* The latest object with that id in its file that has not been freed, or NIL. */
Status vm_find_imported(Vm *vm, uint64_t file_id, Ref *object);

/* Drops the names of the imports whose objects are all freed, as often as that is cheap. */
void vm_prune_imports(Vm *vm);

#endif

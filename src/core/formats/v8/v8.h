/* V8's .heapsnapshot: one JSON object, nearly all of it two flat arrays of integers.
 *
 *   "snapshot"  the header, which names the fields of a node and of an edge
 *   "nodes"     each node's fields; it owns the next `edge_count` edges
 *   "edges"     each edge's fields; `to_node` is an offset into "nodes"
 *   "strings"   the names, which both arrays give by number */
#ifndef GCSIM_V8_H
#define GCSIM_V8_H

#include "core/formats/graph.h"

/* ---- header.c ---- */

enum { MAX_FIELDS = 64, MAX_TYPES = 255 };

/* The fields that we read. Nodes and edges both begin with a type and a name. */
enum { FIELD_TYPE, FIELD_NAME, FIELD_ID, FIELD_SELF_SIZE, FIELD_EDGE_COUNT, NODE_FIELDS };
enum { FIELD_TO_NODE = FIELD_NAME + 1, EDGE_FIELDS };

extern const char *const node_type_names[NODE_TYPES], *const edge_type_names[EDGE_TYPES];

/* What the header says of one array. */
typedef struct Layout {
    unsigned fields;              /* how many numbers make a node, or an edge */
    unsigned places[NODE_FIELDS]; /* where each field that we read stands among them */
    uint64_t count;               /* NO_LIMIT if it does not say */
    Strings type_names;
    uint8_t types[MAX_TYPES + 1]; /* our type for each of the file's; the last is for all later */
} Layout;

/* Start from zeros, and free it afterwards. */
typedef struct Header {
    Layout nodes, edges;
    char problem[160]; /* the reason for STATUS_REFUSED */
} Header;

Status header_decode(Header *header, Buffer *text, size_t length); /* takes over the text */
void header_free(Header *header);

size_t position_among(const char *const *names, size_t count, Text name); /* `count` if absent */

/* ---- edges.c ---- */

/* Whether an internal edge of this name leads from a WeakMap's table, with this id, to a value. */
bool is_weak_map_edge(Text name, uint64_t owner_id);

Status clear_weak_map_edges(Graph *graph);
Status cut_properties(Graph *graph, const Text *names, size_t count);

#endif

/* V8's .heapsnapshot: one JSON object, nearly all of it two flat arrays of integers.
 *
 *   "snapshot"  the header, which names the fields of a node and of an edge
 *   "nodes"     each node's fields; it owns the next `edge_count` edges
 *   "edges"     each edge's fields; `to_node` is an offset into "nodes"
 *   "strings"   the names, which both arrays give by number
 *
 * The arrays stream into a Graph. Memory follows what the file holds, never what it claims. The
 * keys may come in any order: an array that comes before the header waits as text. */
#include <inttypes.h>
#include <string.h>

#include "core/formats/graph.h"
#include "core/formats/json.h"

#define REFUSE_AT(snapshot, offset, format, ...) \
    source_refuse(&(snapshot)->source, "byte %" PRIu64 ": " format, offset, __VA_ARGS__)

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef enum Part { PART_HEADER, PART_NODES, PART_EDGES, PART_STRINGS, PARTS } Part;
static const char *const part_names[PARTS] = {"snapshot", "nodes", "edges", "strings"};

typedef enum EdgeRole { ROLE_OTHER, ROLE_PROPERTY, ROLE_NUMBERED, ROLE_WEAK } EdgeRole;

/* A number that must lie below a bound which comes later in the file. */
typedef struct Claim {
    uint64_t needs, offset; /* the least bound that will do, and the byte that asks for it */
} Claim;

struct Snapshot {
    Source source;
    Layout node, edge;
    uint8_t edge_roles[MAX_TYPES + 1]; /* by type; the last is for all later ones */
    Graph graph;                       /* a node's tag is its type, likewise */
    struct {
        uint64_t offset; /* 0 until it is met */
        Block tape;      /* its text, if it was met before the layout was known */
        size_t length;
    } parts[PARTS];
    Block key, answers;
    uint64_t owned_edges;
    Claim strings, nodes;
    Block self;
};

/* ---- The two arrays ---- */

/* One node or edge. */
typedef struct Row {
    uint64_t values[MAX_FIELDS], offsets[MAX_FIELDS];
} Row;

static void claim(Claim *claim, uint64_t index, uint64_t offset) {
    if (index >= claim->needs) *claim = (Claim){index + 1, offset};
}

static Status refuse_field(Snapshot *snapshot, const Row *row, unsigned field, const char *name,
                           uint64_t limit) {
    return REFUSE_AT(snapshot, row->offsets[field],
                     "%s %" PRIu64 " is out of range: the limit is %" PRIu64, name,
                     row->values[field], limit);
}

HOT_INLINE Status add_node(Snapshot *snapshot, const Row *row) {
    Graph *graph = &snapshot->graph;
    uint64_t bytes = row->values[snapshot->node.self_size], name = row->values[snapshot->node.name];
    uint64_t edges = row->values[snapshot->node.edge_count];
    size_t nodes = (size_t)graph->nodes + 1;
    if (bytes > MAX_RECORD_BYTES)
        return refuse_field(snapshot, row, snapshot->node.self_size, "self_size", MAX_RECORD_BYTES);
    if (edges > MAX_SLOTS)
        return refuse_field(snapshot, row, snapshot->node.edge_count, "edge_count", MAX_SLOTS);
    if (nodes > MAX_NODES)
        return REFUSE_AT(snapshot, row->offsets[0], "a heap holds at most %" PRIu64 " nodes",
                         MAX_NODES);
    if (nodes * sizeof(uint64_t) > graph->names.file_ids.size &&
        !(block_grow(&graph->names.file_ids, nodes * sizeof(uint64_t)) &&
          graph_reserve_nodes(graph, graph->names.file_ids.size / sizeof(uint64_t))))
        return STATUS_NO_MEMORY;

    claim(&snapshot->strings, name, row->offsets[snapshot->node.name]);
    snapshot->owned_edges += edges;
    ((uint64_t *)graph->names.file_ids.data)[graph->nodes] = row->values[snapshot->node.id];
    Shape shape = {bytes, KIND_RECORD, least(row->values[snapshot->node.type], MAX_TYPES)};
    graph_add_node(graph, shape, (uint32_t)name, (uint32_t)snapshot->owned_edges);
    return STATUS_OK;
}

HOT_INLINE Status add_edge(Snapshot *snapshot, const Row *row) {
    Graph *graph = &snapshot->graph;
    uint64_t name = row->values[snapshot->edge.name_or_index],
             to = row->values[snapshot->edge.to_node];
    uint64_t node = to / snapshot->node.fields;
    if (to % snapshot->node.fields != 0)
        return REFUSE_AT(snapshot, row->offsets[snapshot->edge.to_node],
                         "the to_node offset %" PRIu64 " starts no node: each has %u fields", to,
                         snapshot->node.fields);
    if (graph->edges == MAX_EDGES)
        return REFUSE_AT(snapshot, row->offsets[0], "a heap holds at most %" PRIu64 " edges",
                         MAX_EDGES);
    if (!graph_reserve_edges(graph, (size_t)graph->edges + 1)) return STATUS_NO_MEMORY;

    EdgeRole role = snapshot->edge_roles[least(row->values[snapshot->edge.type], MAX_TYPES)];
    EdgeKind kind = role == ROLE_PROPERTY ? EDGE_PROPERTY : EDGE_NAMED;
    if (role == ROLE_NUMBERED)
        kind = name <= UINT32_MAX ? EDGE_NUMBERED : EDGE_UNNAMED;
    else if (role == ROLE_WEAK) /* older files number some of these, and no chain shows one */
        kind = EDGE_UNNAMED;
    else
        claim(&snapshot->strings, name, row->offsets[snapshot->edge.name_or_index]);
    claim(&snapshot->nodes, node, row->offsets[snapshot->edge.to_node]);
    graph_add_edge(graph, role == ROLE_WEAK ? NO_TARGET : (Target)(node + 1), kind, (uint32_t)name);
    return STATUS_OK;
}

HOT_INLINE Status read_rows(Snapshot *snapshot, Part part, unsigned fields) {
    Source *source = &snapshot->source;
    if (!json_take(source, '[')) return json_refuse(source, "an array of integers");
    if (json_take(source, ']')) return STATUS_OK;
    Row row = {0};
    unsigned field = 0;
    do {
        json_peek(source);
        row.offsets[field] = source_offset(source);
        if (!source_number(source, &row.values[field]) || source->at == source->end)
            return json_refuse(source, "an integer from 0 to 2^63 - 1");
        if (++field < fields) continue;
        TRY(part == PART_NODES ? add_node(snapshot, &row) : add_edge(snapshot, &row));
        field = 0;
    } while (json_take(source, ','));
    if (!json_take(source, ']')) return json_refuse(source, "',' or ']' after an integer");
    if (field == 0) return STATUS_OK;
    return REFUSE_AT(snapshot, row.offsets[0], "the last of \"%s\" has only %u of its %u fields",
                     part_names[part], field, fields);
}

static Status read_array(Snapshot *snapshot, Part part) {
    if (part == PART_NODES) return read_rows(snapshot, PART_NODES, snapshot->node.fields);
    return read_rows(snapshot, PART_EDGES, snapshot->edge.fields);
}

/* ---- The object around them ---- */

static Status read_strings(Source *source, Strings *strings) {
    strings->is_json = true;
    if (!json_take(source, '[')) return json_refuse(source, "an array of strings");
    if (json_take(source, ']')) return STATUS_OK;
    do {
        TRY(json_copy_string(source, &strings->text, &strings->length));
        if (!strings_end_one(strings)) return STATUS_NO_MEMORY;
    } while (json_take(source, ','));
    return json_take(source, ']') ? STATUS_OK : json_refuse(source, "',' or ']' after a string");
}

static Status tape_part(Snapshot *snapshot, Part part) {
    Source *source = &snapshot->source;
    source_start_tape(source, &snapshot->parts[part].tape, 0);
    TRY(json_skip_value(source));
    TRY(source_stop_tape(source));
    snapshot->parts[part].length = source->taped;
    return STATUS_OK;
}

static Status read_member(Snapshot *snapshot) {
    Source *source = &snapshot->source;
    size_t length = 0;
    TRY(json_copy_string(source, &snapshot->key, &length));
    if (!json_take(source, ':')) return json_refuse(source, "':' after a key");
    Part part = PART_HEADER;
    while (part < PARTS && strcmp(snapshot->key.data, part_names[part]) != 0) part++;
    if (part == PARTS) return json_skip_value(source);

    json_peek(source);
    if (snapshot->parts[part].offset != 0)
        return REFUSE_AT(snapshot, source_offset(source), "\"%s\" comes twice", part_names[part]);
    snapshot->parts[part].offset = source_offset(source);
    if (part == PART_STRINGS) return read_strings(source, &snapshot->graph.names.strings);
    bool has_layout = snapshot->node.fields > 0;
    return has_layout ? read_array(snapshot, part) : tape_part(snapshot, part);
}

static Status need_part(Snapshot *snapshot, Part part) {
    if (snapshot->parts[part].offset != 0) return STATUS_OK;
    return REFUSE_AT(snapshot, source_offset(&snapshot->source),
                     "this JSON is not a V8 heap snapshot: it ends without \"%s\"",
                     part_names[part]);
}

static Status read_closing_brace(Source *source) {
    return json_take(source, '}') ? STATUS_OK : json_refuse(source, "',' or '}' after a value");
}

Status snapshot_read_header(Snapshot *snapshot, Text *header) {
    Source *source = &snapshot->source;
    TRY(source_begin(source));
    if (!json_take(source, '{'))
        return json_refuse(source, "'{': this is not a V8 heap snapshot, which is a JSON object");
    if (json_peek(source) != '}') {
        do TRY(read_member(snapshot));
        while (snapshot->parts[PART_HEADER].offset == 0 && json_take(source, ','));
    }
    if (snapshot->parts[PART_HEADER].offset == 0) TRY(read_closing_brace(source));
    TRY(need_part(snapshot, PART_HEADER));
    *header = (Text){snapshot->parts[PART_HEADER].tape.data, snapshot->parts[PART_HEADER].length};
    if (header->length <= MAX_HEADER_BYTES) return STATUS_OK;
    return snapshot_refuse_header(snapshot, "is longer than 1 MiB");
}

Status snapshot_refuse_header(Snapshot *snapshot, const char *problem) {
    return REFUSE_AT(snapshot, snapshot->parts[PART_HEADER].offset, "the header %s", problem);
}

static Status check_limit(Snapshot *snapshot, const char *field, uint64_t claimed, uint64_t limit) {
    if (claimed == NO_LIMIT || claimed <= limit) return STATUS_OK;
    return REFUSE_AT(snapshot, snapshot->parts[PART_HEADER].offset,
                     "the header's %s is %" PRIu64 ", and a heap holds at most %" PRIu64, field,
                     claimed, limit);
}

static Status check_count(Snapshot *snapshot, Part part, uint64_t found, const char *claimant,
                          uint64_t claimed) {
    if (claimed == NO_LIMIT || claimed == found) return STATUS_OK;
    return REFUSE_AT(snapshot, snapshot->parts[part].offset,
                     "this array holds %" PRIu64 " %s, but %s %" PRIu64, found, part_names[part],
                     claimant, claimed);
}

static Status check_agreement(Snapshot *snapshot) {
    const Graph *graph = &snapshot->graph;
    TRY(check_count(snapshot, PART_NODES, graph->nodes, "the header's node_count is",
                    snapshot->node.count));
    TRY(check_count(snapshot, PART_EDGES, graph->edges, "the header's edge_count is",
                    snapshot->edge.count));
    TRY(check_count(snapshot, PART_EDGES, graph->edges, "the nodes' edge_count fields add up to",
                    snapshot->owned_edges));
    if (graph->nodes == 0)
        return REFUSE_AT(snapshot, snapshot->parts[PART_NODES].offset,
                         "\"%s\" is empty, so there is no root", part_names[PART_NODES]);
    if (snapshot->nodes.needs > graph->nodes)
        return REFUSE_AT(snapshot, snapshot->nodes.offset,
                         "the to_node offset %" PRIu64
                         " is out of range: the last node is at %" PRIu64,
                         (snapshot->nodes.needs - 1) * snapshot->node.fields,
                         (uint64_t)(graph->nodes - 1) * snapshot->node.fields);
    if (snapshot->strings.needs > graph->names.strings.count)
        return REFUSE_AT(snapshot, snapshot->strings.offset,
                         "the name %" PRIu64 " is out of range: there are %" PRIu32 " strings",
                         snapshot->strings.needs - 1, graph->names.strings.count);
    return STATUS_OK;
}

static EdgeRole role_of(const char *type) {
    if (!type) return ROLE_OTHER;
    if (strcmp(type, "property") == 0) return ROLE_PROPERTY;
    if (strcmp(type, "weak") == 0) return ROLE_WEAK;
    return strcmp(type, "element") == 0 || strcmp(type, "hidden") == 0 ? ROLE_NUMBERED : ROLE_OTHER;
}

/* A node whose name is empty is labelled with its type. */
static Status label_unnamed(Snapshot *snapshot) {
    Graph *graph = &snapshot->graph;
    Strings *strings = &graph->names.strings;
    uint32_t first = strings->count;
    for (size_t type = 0; type <= MAX_TYPES; type++) {
        const char *name = type < MAX_TYPES ? snapshot->node.types[type] : NULL;
        if (!name) name = "unnamed";
        if (!strings_extend(strings, (Text){"(", 1}) ||
            !strings_extend(strings, (Text){name, strlen(name)}) ||
            !strings_extend(strings, (Text){")", 1}) || !strings_end_one(strings))
            return STATUS_NO_MEMORY;
    }
    const Shape *shapes = graph->shapes.data;
    uint32_t *labels = graph->names.labels.data;
    for (size_t node = 0; node < graph->nodes; node++)
        if (strings_at(strings, labels[node]).length == 0)
            labels[node] = first + (uint32_t)shapes[node].tag;
    return STATUS_OK;
}

Status snapshot_read_rest(Snapshot *snapshot, const Layout *nodes, const Layout *edges) {
    Source *source = &snapshot->source;
    snapshot->node = *nodes;
    snapshot->edge = *edges;
    for (size_t type = 0; type < MAX_TYPES; type++)
        snapshot->edge_roles[type] = (uint8_t)role_of(edges->types[type]);
    TRY(check_limit(snapshot, "node_count", snapshot->node.count, MAX_NODES));
    TRY(check_limit(snapshot, "edge_count", snapshot->edge.count, MAX_EDGES));
    while (json_take(source, ',')) TRY(read_member(snapshot));
    TRY(read_closing_brace(source));
    if (json_peek(source) != END_OF_FILE) return json_refuse(source, "the end of the file");
    TRY(source_check(source));
    for (Part part = PART_NODES; part < PARTS; part++) TRY(need_part(snapshot, part));
    for (Part part = PART_NODES; part <= PART_EDGES; part++) {
        if (!snapshot->parts[part].tape.data) continue;
        source_play_tape(source, &snapshot->parts[part].tape, snapshot->parts[part].length,
                         snapshot->parts[part].offset);
        TRY(read_array(snapshot, part));
    }
    source_free(source);
    TRY(check_agreement(snapshot));
    return label_unnamed(snapshot);
}

Status snapshot_cut(Snapshot *snapshot, bool (*is_cut)(void *context, Text name), void *context) {
    enum { UNASKED, KEPT, CUT };
    const Graph *graph = &snapshot->graph;
    if (!block_resize(&snapshot->answers, graph->names.strings.count)) return STATUS_NO_MEMORY;
    const uint8_t *kinds = graph->names.edge_kinds.data;
    const uint32_t *names = graph->names.edge_names.data;
    for (size_t edge = 0; edge < graph->edges; edge++) {
        if (kinds[edge] != EDGE_PROPERTY) continue;
        uint8_t *answer = (uint8_t *)snapshot->answers.data + names[edge];
        if (*answer == UNASKED)
            *answer = is_cut(context, strings_at(&graph->names.strings, names[edge])) ? CUT : KEPT;
        if (*answer == CUT) ((Target *)graph->targets.data)[edge] = NO_TARGET;
    }
    block_free(&snapshot->answers);
    return STATUS_OK;
}

/* ---- A snapshot's life ---- */

Snapshot *snapshot_open(Input input) {
    Block self = {0};
    if (!block_resize(&self, sizeof(Snapshot))) return NULL;
    Snapshot *snapshot = self.data;
    snapshot->self = self;
    snapshot->source.input = input;
    return snapshot;
}

void snapshot_close(Snapshot *snapshot) {
    source_free(&snapshot->source);
    graph_close(&snapshot->graph);
    block_free(&snapshot->key);
    block_free(&snapshot->answers);
    for (Part part = PART_HEADER; part < PARTS; part++) block_free(&snapshot->parts[part].tape);
    Block self = snapshot->self;
    block_free(&self);
}

const char *snapshot_message(const Snapshot *snapshot) {
    return snapshot->source.message;
}

Graph *snapshot_graph(Snapshot *snapshot) {
    return &snapshot->graph;
}

/* Reading a V8 heap snapshot.
 *
 * The arrays stream into a Graph. Memory follows what the file holds, never what it claims. The
 * keys may come in any order: an array that comes before the header waits as text. */
#include <inttypes.h>

#include "core/formats/json.h"
#include "core/formats/origins.h"
#include "core/formats/v8/v8.h"
#include "core/vm/vm.h"

#define REFUSE_AT(snapshot, offset, format, ...) \
    source_refuse(&(snapshot)->source, "byte %" PRIu64 ": " format, offset, __VA_ARGS__)

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef enum Part { PART_HEADER, PART_NODES, PART_EDGES, PART_STRINGS, PARTS } Part;
static const char *const part_names[PARTS] = {"snapshot", "nodes", "edges", "strings"};

/* A number that must lie below a bound which comes later in the file. */
typedef struct Claim {
    uint64_t highest, offset; /* `offset` is the byte where it stands, or 0 if there is none */
} Claim;

typedef struct Snapshot {
    Source source;
    Header header;
    Graph graph;
    struct {
        uint64_t offset; /* 0 until it is met */
        Buffer copy;     /* its text, if it was met before the header was known */
        size_t length;
    } parts[PARTS];
    Buffer key;
    uint64_t owned_edges;
    Claim strings, nodes;
} Snapshot;

/* ---- The two arrays ---- */

/* One node or edge. */
typedef struct Row {
    uint64_t values[MAX_FIELDS], offsets[MAX_FIELDS];
} Row;

static void claim(Claim *claim, uint64_t index, uint64_t offset) {
    if (index > claim->highest || claim->offset == 0) *claim = (Claim){index, offset};
}

static Status refuse_field(Snapshot *snapshot, const Row *row, unsigned field, const char *name,
                           uint64_t limit) {
    return REFUSE_AT(snapshot, row->offsets[field],
                     "%s %" PRIu64 " is out of range: the limit is %" PRIu64, name,
                     row->values[field], limit);
}

HOT_INLINE Status add_node(Snapshot *snapshot, const Row *row) {
    Graph *graph = &snapshot->graph;
    const unsigned *place = snapshot->header.nodes.places;
    uint64_t bytes = row->values[place[FIELD_SELF_SIZE]], name = row->values[place[FIELD_NAME]];
    uint64_t edges = row->values[place[FIELD_EDGE_COUNT]], id = row->values[place[FIELD_ID]];
    size_t nodes = (size_t)graph->nodes + 1;
    if (bytes > MAX_RECORD_BYTES)
        return refuse_field(snapshot, row, place[FIELD_SELF_SIZE], "self_size", MAX_RECORD_BYTES);
    if (id > INT64_MAX) return refuse_field(snapshot, row, place[FIELD_ID], "id", INT64_MAX);
    if (edges > MAX_SLOTS)
        return refuse_field(snapshot, row, place[FIELD_EDGE_COUNT], "edge_count", MAX_SLOTS);
    if (nodes > MAX_NODES)
        return REFUSE_AT(snapshot, row->offsets[0], "a heap holds at most %" PRIu64 " nodes",
                         MAX_NODES);
    if (nodes * sizeof(uint64_t) > graph->names.file_ids.size &&
        !(buffer_grow(&graph->names.file_ids, nodes * sizeof(uint64_t)) &&
          graph_reserve_nodes(graph, graph->names.file_ids.size / sizeof(uint64_t))))
        return STATUS_NO_MEMORY;

    claim(&snapshot->strings, name, row->offsets[place[FIELD_NAME]]);
    snapshot->owned_edges += edges;
    *node_file_id(&graph->names, graph->nodes) = id;
    uint8_t type_in_file = (uint8_t)least(row->values[place[FIELD_TYPE]], MAX_TYPES);
    graph_add_node(graph, (Shape){bytes, KIND_RECORD}, type_in_file, (uint32_t)name,
                   (uint32_t)snapshot->owned_edges);
    return STATUS_OK;
}

HOT_INLINE Status add_edge(Snapshot *snapshot, const Row *row) {
    Graph *graph = &snapshot->graph;
    const unsigned *place = snapshot->header.edges.places;
    unsigned node_fields = snapshot->header.nodes.fields;
    uint64_t name = row->values[place[FIELD_NAME]], to = row->values[place[FIELD_TO_NODE]];
    uint64_t node = to / node_fields;
    if (to % node_fields != 0)
        return REFUSE_AT(snapshot, row->offsets[place[FIELD_TO_NODE]],
                         "the to_node offset %" PRIu64 " starts no node: each has %u fields", to,
                         node_fields);
    if (graph->edges == MAX_EDGES)
        return REFUSE_AT(snapshot, row->offsets[0], "a heap holds at most %" PRIu64 " edges",
                         MAX_EDGES);
    if (!graph_reserve_edges(graph, (size_t)graph->edges + 1)) return STATUS_NO_MEMORY;

    EdgeType type = snapshot->header.edges.types[least(row->values[place[FIELD_TYPE]], MAX_TYPES)];
    Edge edge = {(Target)(node + 1), type, (uint32_t)name};
    if (type == EDGE_WEAK) /* older files number some of these, and no chain shows one */
        edge = (Edge){NO_TARGET, EDGE_UNNAMED, 0};
    else if (!is_numbered(type))
        claim(&snapshot->strings, name, row->offsets[place[FIELD_NAME]]);
    else if (name > UINT32_MAX) /* Julia writes 2^64 - 1 for an index that it does not know */
        edge.type = EDGE_UNNAMED;
    claim(&snapshot->nodes, node, row->offsets[place[FIELD_TO_NODE]]);
    graph_add_edge(graph, edge);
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
            return json_refuse(source, "an integer from 0 to 2^64 - 1");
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
    if (part == PART_NODES) return read_rows(snapshot, PART_NODES, snapshot->header.nodes.fields);
    return read_rows(snapshot, PART_EDGES, snapshot->header.edges.fields);
}

/* ---- The object around them ---- */

static Status read_strings(Source *source, Strings *strings) {
    if (!json_take(source, '[')) return json_refuse(source, "an array of strings");
    if (json_take(source, ']')) return STATUS_OK;
    do {
        TRY(json_read_string(source, &strings->text, &strings->length));
        if (!strings_end_one(strings)) return STATUS_NO_MEMORY;
    } while (json_take(source, ','));
    return json_take(source, ']') ? STATUS_OK : json_refuse(source, "',' or ']' after a string");
}

static Status copy_part(Snapshot *snapshot, Part part) {
    Source *source = &snapshot->source;
    source_start_copy(source, &snapshot->parts[part].copy, 0);
    TRY(json_skip_value(source));
    TRY(source_stop_copy(source));
    snapshot->parts[part].length = source->copied;
    return STATUS_OK;
}

static Status read_header(Snapshot *snapshot) {
    uint64_t offset = snapshot->parts[PART_HEADER].offset;
    TRY(copy_part(snapshot, PART_HEADER));
    if (snapshot->parts[PART_HEADER].length > MAX_HEADER_BYTES)
        return REFUSE_AT(snapshot, offset, "the header is longer than %d MiB",
                         MAX_HEADER_BYTES >> 20);
    Header *header = &snapshot->header;
    Status status = header_decode(header, &snapshot->parts[PART_HEADER].copy,
                                  snapshot->parts[PART_HEADER].length);
    return status == STATUS_REFUSED ? REFUSE_AT(snapshot, offset, "%s", header->problem) : status;
}

static Status read_member(Snapshot *snapshot) {
    Source *source = &snapshot->source;
    Text key;
    TRY(json_read_key(source, &snapshot->key, &key));
    Part part = (Part)position_among(part_names, PARTS, key);
    if (part == PARTS) return json_skip_value(source);

    json_peek(source);
    if (snapshot->parts[part].offset != 0)
        return REFUSE_AT(snapshot, source_offset(source), "\"%s\" comes twice", part_names[part]);
    snapshot->parts[part].offset = source_offset(source);
    if (part == PART_HEADER) return read_header(snapshot);
    if (part == PART_STRINGS) return read_strings(source, &snapshot->graph.names.strings);
    bool has_header = snapshot->parts[PART_HEADER].offset != 0;
    return has_header ? read_array(snapshot, part) : copy_part(snapshot, part);
}

static Status read_object(Snapshot *snapshot) {
    Source *source = &snapshot->source;
    TRY(source_begin(source));
    if (!json_take(source, '{'))
        return json_refuse(source, "'{': this is not a V8 heap snapshot, which is a JSON object");
    if (json_peek(source) != '}') {
        do TRY(read_member(snapshot));
        while (json_take(source, ','));
    }
    if (!json_take(source, '}')) return json_refuse(source, "',' or '}' after a value");
    for (Part part = PART_HEADER; part < PARTS; part++) {
        if (snapshot->parts[part].offset != 0) continue;
        return REFUSE_AT(snapshot, source_offset(source),
                         "this JSON is not a V8 heap snapshot: it ends without \"%s\"",
                         part_names[part]);
    }
    if (json_peek(source) != END_OF_FILE) return json_refuse(source, "the end of the file");
    return source_check(source);
}

static Status read_waiting_arrays(Snapshot *snapshot) {
    for (Part part = PART_NODES; part <= PART_EDGES; part++) {
        if (!snapshot->parts[part].copy.data) continue;
        source_read_copy(&snapshot->source, &snapshot->parts[part].copy,
                         snapshot->parts[part].length, snapshot->parts[part].offset);
        TRY(read_array(snapshot, part));
    }
    return STATUS_OK;
}

/* ---- Once all is read ---- */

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
                    snapshot->header.nodes.count));
    TRY(check_count(snapshot, PART_EDGES, graph->edges, "the header's edge_count is",
                    snapshot->header.edges.count));
    TRY(check_count(snapshot, PART_EDGES, graph->edges, "the nodes' edge_count fields add up to",
                    snapshot->owned_edges));
    if (graph->nodes == 0)
        return REFUSE_AT(snapshot, snapshot->parts[PART_NODES].offset,
                         "\"%s\" is empty, so there is no root", part_names[PART_NODES]);
    if (snapshot->nodes.highest >= graph->nodes)
        return REFUSE_AT(snapshot, snapshot->nodes.offset,
                         "the to_node offset %" PRIu64
                         " is out of range: the last node is at %" PRIu64,
                         snapshot->nodes.highest * snapshot->header.nodes.fields,
                         (uint64_t)(graph->nodes - 1) * snapshot->header.nodes.fields);
    if (snapshot->strings.highest >= graph->names.strings.count)
        return REFUSE_AT(snapshot, snapshot->strings.offset,
                         "the name %" PRIu64 " is out of range: there are %" PRIu32 " strings",
                         snapshot->strings.highest, graph->names.strings.count);
    return STATUS_OK;
}

/* Labels each node that has no name with its type, and gives the types our numbers. */
static Status apply_node_types(Snapshot *snapshot) {
    const Layout *layout = &snapshot->header.nodes;
    Names *names = &snapshot->graph.names;
    Strings *strings = &names->strings;
    uint32_t first_type_label = strings->count;
    for (uint32_t type = 0; type <= MAX_TYPES; type++) {
        bool is_declared = type < layout->type_names.count;
        Text name = is_declared ? strings_at(&layout->type_names, type) : text_of("unnamed");
        if (!strings_extend(strings, text_of("(")) || !strings_extend(strings, name) ||
            !strings_extend(strings, text_of(")")) || !strings_end_one(strings))
            return STATUS_NO_MEMORY;
    }
    for (size_t node = 0; node < snapshot->graph.nodes; node++) {
        uint8_t type = *node_type(names, node);
        uint32_t *label = node_label(names, node);
        if (strings_at(strings, *label).length == 0) *label = first_type_label + type;
        *node_type(names, node) = layout->types[type];
    }
    return STATUS_OK;
}

static Status read_graph(Snapshot *snapshot, const Text *cuts, size_t cut_count) {
    TRY(read_object(snapshot));
    TRY(read_waiting_arrays(snapshot));
    TRY(check_agreement(snapshot));
    TRY(apply_node_types(snapshot));
    TRY(clear_weak_map_edges(&snapshot->graph));
    return cut_properties(&snapshot->graph, cuts, cut_count);
}

Status vm_load(Vm *vm, Input input, const Text *cuts, size_t cut_count) {
    origins_prune(vm); /* what earlier files left goes before this one takes its memory */
    Snapshot snapshot = {.source = {.input = input, .error = &vm->error}};
    Status status = read_graph(&snapshot, cuts, cut_count);
    source_free(&snapshot.source);
    header_free(&snapshot.header);
    buffer_free(&snapshot.key);
    for (Part part = PART_HEADER; part < PARTS; part++) buffer_free(&snapshot.parts[part].copy);

    if (status == STATUS_OK) status = vm_import(vm, &snapshot.graph);
    graph_free(&snapshot.graph);
    return status;
}

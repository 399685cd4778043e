/* Growing a graph, and moving it into the heap. */
#include "core/formats/graph.h"

#include "core/vm/vm.h"

/* ---- Strings ---- */

bool strings_end_one(Strings *strings) {
    if (strings->count == MAX_STRINGS ||
        !block_reserve(&strings->ends, ((size_t)strings->count + 1) * sizeof(size_t)))
        return false;
    ((size_t *)strings->ends.data)[strings->count++] = strings->length;
    return true;
}

bool strings_extend(Strings *strings, Text text) {
    if (!block_reserve(&strings->text, strings->length + text.length + 1)) return false;
    memcpy((char *)strings->text.data + strings->length, text.bytes, text.length);
    strings->length += text.length;
    return true;
}

Text strings_at(const Strings *strings, uint32_t index) {
    const size_t *ends = strings->ends.data;
    size_t start = index == 0 ? 0 : ends[index - 1];
    return (Text){(const char *)strings->text.data + start, ends[index] - start};
}

Status graph_intern(Graph *graph, Text text, uint32_t *string) {
    Strings *strings = &graph->names.strings;
    uint64_t hash = text.length;
    for (size_t i = 0; i < text.length; i++)
        hash = scramble(hash ^ (unsigned char)text.bytes[i]) + 1;
    uint32_t known = (uint32_t)map_get(&graph->interned, hash);
    Text kept = known ? strings_at(strings, known - 1) : (Text){0};
    *string = known - 1;
    if (known && kept.length == text.length && memcmp(kept.bytes, text.bytes, text.length) == 0)
        return STATUS_OK;
    *string = strings->count;
    bool added = strings_extend(strings, text) && strings_end_one(strings) &&
                 map_put(&graph->interned, hash, strings->count);
    return added ? STATUS_OK : STATUS_NO_MEMORY;
}

/* ---- Nodes and edges ---- */

size_t names_bytes(const Names *names) {
    return names->strings.text.size + names->strings.ends.size + names->labels.size +
           names->edge_ends.size + names->file_ids.size + names->edge_names.size +
           names->edge_kinds.size;
}

void names_free(Names *names) {
    Block *blocks[] = {&names->strings.text, &names->strings.ends, &names->labels,
                       &names->edge_ends,    &names->file_ids,     &names->edge_names,
                       &names->edge_kinds};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) block_free(blocks[i]);
}

bool graph_reserve_nodes(Graph *graph, size_t nodes) {
    return block_reserve(&graph->shapes, nodes * sizeof(Shape)) &&
           block_reserve(&graph->names.labels, nodes * sizeof(uint32_t)) &&
           block_reserve(&graph->names.edge_ends, nodes * sizeof(uint32_t));
}

bool graph_reserve_edges(Graph *graph, size_t edges) {
    return block_reserve(&graph->targets, edges * sizeof(Target)) &&
           block_reserve(&graph->names.edge_kinds, edges) &&
           block_reserve(&graph->names.edge_names, edges * sizeof(uint32_t));
}

Status graph_append_edge(Graph *graph, Target target, EdgeKind kind, uint32_t name) {
    if (graph->edges == MAX_EDGES ||
        graph->edges - first_edge(&graph->names, graph->nodes) == MAX_SLOTS)
        return STATUS_REFUSED;
    if (!graph_reserve_edges(graph, (size_t)graph->edges + 1)) return STATUS_NO_MEMORY;
    graph_add_edge(graph, target, kind, name);
    return STATUS_OK;
}

Status graph_append_node(Graph *graph, Kind kind, uint64_t bytes, uint32_t label) {
    if (!graph_reserve_nodes(graph, (size_t)graph->nodes + 1)) return STATUS_NO_MEMORY;
    graph_add_node(graph, (Shape){.bytes = bytes, .kind = kind}, label, graph->edges);
    return STATUS_OK;
}

Graph *graph_open(void) {
    Block self = {0};
    if (!block_resize(&self, sizeof(Graph))) return NULL;
    Graph *graph = self.data;
    graph->self = self;
    return graph;
}

void graph_close(Graph *graph) {
    block_free(&graph->shapes);
    block_free(&graph->targets);
    names_free(&graph->names);
    map_free(&graph->interned);
    Block self = graph->self;
    block_free(&self);
}

/* ---- Into the heap ---- */

static Shape shape_of(const Graph *graph, size_t node) {
    return ((const Shape *)graph->shapes.data)[node];
}

static uint32_t slots_of(const Graph *graph, size_t node) {
    return first_edge(&graph->names, node + 1) - first_edge(&graph->names, node);
}

/* Gives back what doubling left over. */
static void trim(Graph *graph) {
    Names *names = &graph->names;
    map_free(&graph->interned);
    block_resize(&names->strings.text, names->strings.length + 1);
    block_resize(&names->strings.ends, names->strings.count * sizeof(size_t));
    block_resize(&names->labels, graph->nodes * sizeof(uint32_t));
    block_resize(&names->edge_ends, graph->nodes * sizeof(uint32_t));
    block_resize(&names->file_ids, least(names->file_ids.size, graph->nodes * sizeof(uint64_t)));
    block_resize(&names->edge_names, graph->edges * sizeof(uint32_t));
    block_resize(&names->edge_kinds, graph->edges);
    block_resize(&graph->shapes, graph->nodes * sizeof(Shape));
    block_resize(&graph->targets, graph->edges * sizeof(Target));
}

/* Adds up the graph, and turns each target into the Ref it would have in a batch at cell 1. */
static Status lay_out(Graph *graph, Tally *size, uint64_t *cells) {
    Block places = {0};
    if (!block_resize(&places, ((size_t)graph->nodes + 1) * sizeof(Ref))) return STATUS_NO_MEMORY;
    Ref *refs = places.data;
    for (size_t node = 0; node < graph->nodes; node++) {
        Shape shape = shape_of(graph, node);
        refs[node + 1] = make_ref(1 + *cells, shape.kind);
        *cells += cells_for(shape.kind, slots_of(graph, node));
        size->bytes = least(size->bytes + shape.bytes, INT64_MAX);
    }
    Target *targets = graph->targets.data;
    for (size_t edge = 0; edge < graph->edges; edge++) targets[edge] = refs[targets[edge]];
    block_free(&places);
    return STATUS_OK;
}

/* The graph's memory goes back as the heap's is touched, so the two are never whole at once. */
static void place(Vm *vm, Reservation *batch, const Graph *graph, bool with_handles) {
    enum { NODES_BETWEEN_RELEASES = 1 << 14 };
    const Target *targets = graph->targets.data;
    Ref shift = make_ref(batch->first - 1, 0);
    size_t edge = 0;
    for (size_t node = 0; node < graph->nodes; node++) {
        Shape shape = shape_of(graph, node);
        uint32_t count = slots_of(graph, node);
        Ref object = reservation_add(vm, batch, shape.kind, count, shape.bytes);
        Ref *slots = heap_slots(&vm->heap, object).at;
        for (uint32_t i = 0; i < count; i++, edge++)
            slots[i] = targets[edge] == NO_TARGET ? NIL : targets[edge] + shift;
        if (with_handles) handles_track(&vm->heap, object);
        if ((node + 1) % NODES_BETWEEN_RELEASES != 0) continue;
        block_release(&graph->shapes, 0, node * sizeof(Shape));
        block_release(&graph->targets, 0, edge * sizeof(Target));
    }
}

static ObjectSize size_of_node(const void *graph, size_t node) {
    Shape shape = shape_of(graph, node);
    return (ObjectSize){shape.kind, slots_of(graph, node), shape.bytes};
}

Status vm_import(Vm *vm, Graph *graph) {
    Tally size = {.objects = graph->nodes};
    uint64_t cells = 0;
    Reservation batch;
    Kind root_kind = shape_of(graph, 0).kind;
    trim(graph);
    TRY(lay_out(graph, &size, &cells));
    TRY(origins_reserve(vm));
    Request request = {.total = size, .size_at = size_of_node, .context = graph};
    TRY(reservation_begin(vm, &request, cells, &batch));

    /* Otherwise the first search for a file's id gives the handles, in a pass over the heap. */
    bool with_handles = graph->names.file_ids.data && graph->nodes < vm_count(vm) / 8;
    uint64_t first_id = vm->last_id + 1;
    place(vm, &batch, graph, with_handles);
    Origin *origin = origins_add(&vm->origins, first_id, &graph->names);
    origin->count = graph->nodes;
    origin->has_handles = with_handles;
    reservation_end(vm, &batch, make_ref(batch.first, root_kind));
    return STATUS_OK;
}

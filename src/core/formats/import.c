/* Moving a graph into the heap. */
#include "core/formats/graph.h"
#include "core/formats/origins.h"
#include "core/vm/vm.h"

static uint32_t slots_of(const Graph *graph, size_t node) {
    return first_edge(&graph->names, node + 1) - first_edge(&graph->names, node);
}

/* Gives back what doubling left over. */
static void trim(Graph *graph) {
    Names *names = &graph->names;
    strings_trim(&names->strings);
    buffer_resize(&names->node_types, graph->nodes);
    buffer_resize(&names->labels, graph->nodes * sizeof(uint32_t));
    buffer_resize(&names->edge_ends, graph->nodes * sizeof(uint32_t));
    buffer_resize(&names->file_ids, least(names->file_ids.size, graph->nodes * sizeof(uint64_t)));
    buffer_resize(&names->edge_names, graph->edges * sizeof(uint32_t));
    buffer_resize(&names->edge_types, graph->edges);
    buffer_resize(&graph->shapes, graph->nodes * sizeof(Shape));
    buffer_resize(&graph->targets, graph->edges * sizeof(Target));
}

/* Adds up the graph, and turns each target into the Ref it would have if the first node were at
 * cell 1. */
static Status lay_out(Graph *graph, Tally *size, uint64_t *cells) {
    Buffer places = {0};
    if (!buffer_resize(&places, ((size_t)graph->nodes + 1) * sizeof(Ref))) return STATUS_NO_MEMORY;
    Ref *refs = places.data;
    for (size_t node = 0; node < graph->nodes; node++) {
        Shape shape = node_shape(graph, node);
        refs[node + 1] = make_ref(1 + *cells, shape.kind);
        *cells += cells_for(shape.kind, slots_of(graph, node));
        size->bytes = least(size->bytes + shape.bytes, INT64_MAX);
    }
    Target *targets = graph->targets.data;
    for (size_t edge = 0; edge < graph->edges; edge++) targets[edge] = refs[targets[edge]];
    buffer_free(&places);
    return STATUS_OK;
}

/* The graph's memory goes back as the heap's is touched, so the two are never whole at once. */
static void place(Vm *vm, Reservation *reservation, const Graph *graph, bool with_handles) {
    enum { NODES_BETWEEN_RELEASES = 1 << 14 };
    const Target *targets = graph->targets.data;
    Ref shift = make_ref(reservation->first - 1, 0);
    size_t edge = 0;
    for (size_t node = 0; node < graph->nodes; node++) {
        Shape shape = node_shape(graph, node);
        uint32_t count = slots_of(graph, node);
        Ref object = reservation_add(vm, reservation, shape.kind, count, shape.bytes);
        Ref *slots = heap_slots(&vm->heap, object).at;
        for (uint32_t i = 0; i < count; i++, edge++)
            slots[i] = targets[edge] == NO_TARGET ? NIL : targets[edge] + shift;
        if (with_handles) handles_track(&vm->heap, object);
        if ((node + 1) % NODES_BETWEEN_RELEASES != 0) continue;
        buffer_release(&graph->shapes, 0, node * sizeof(Shape));
        buffer_release(&graph->targets, 0, edge * sizeof(Target));
    }
}

static ObjectSize size_of_node(const void *graph, size_t node) {
    Shape shape = node_shape(graph, node);
    return (ObjectSize){shape.kind, slots_of(graph, node), shape.bytes};
}

Status vm_import(Vm *vm, Graph *graph) {
    Tally size = {.objects = graph->nodes};
    uint64_t cells = 0;
    Reservation reservation;
    Kind root_kind = node_shape(graph, 0).kind;
    trim(graph);
    TRY(lay_out(graph, &size, &cells));
    TRY(origins_reserve(vm));
    Request request = {.total = size, .cells = cells, .size_at = size_of_node, .context = graph};
    TRY(reservation_begin(vm, &request, &reservation));

    /* Otherwise the first search for a file's id gives the handles, in a pass over the heap. */
    bool with_handles = graph->names.file_ids.data && graph->nodes < vm_count(vm) / 8;
    uint64_t first_id = vm->last_id + 1;
    place(vm, &reservation, graph, with_handles);
    Origin *origin = origins_add(origins_of(vm), first_id, &graph->names);
    origin->count = graph->nodes;
    origin->has_handles = with_handles;
    return reservation_end(vm, &reservation, make_ref(reservation.first, root_kind));
}

#include "core/formats/graph.h"

size_t names_bytes(const Names *names) {
    return names->strings.text.size + names->strings.ends.size + names->labels.size +
           names->edge_ends.size + names->node_types.size + names->file_ids.size +
           names->edge_names.size + names->edge_types.size;
}

void names_free(Names *names) {
    Buffer *buffers[] = {&names->labels,   &names->edge_ends,  &names->node_types,
                         &names->file_ids, &names->edge_names, &names->edge_types};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    strings_free(&names->strings);
}

void graph_free(Graph *graph) {
    buffer_free(&graph->shapes);
    buffer_free(&graph->targets);
    names_free(&graph->names);
}

bool graph_reserve_nodes(Graph *graph, size_t nodes) {
    return buffer_reserve(&graph->shapes, nodes * sizeof(Shape)) &&
           buffer_reserve(&graph->names.node_types, nodes) &&
           buffer_reserve(&graph->names.labels, nodes * sizeof(uint32_t)) &&
           buffer_reserve(&graph->names.edge_ends, nodes * sizeof(uint32_t));
}

bool graph_reserve_edges(Graph *graph, size_t edges) {
    return buffer_reserve(&graph->targets, edges * sizeof(Target)) &&
           buffer_reserve(&graph->names.edge_types, edges) &&
           buffer_reserve(&graph->names.edge_names, edges * sizeof(uint32_t));
}

Status graph_append_edge(Graph *graph, Edge edge) {
    if (graph->edges == MAX_EDGES ||
        graph->edges - first_edge(&graph->names, graph->nodes) == MAX_SLOTS)
        return STATUS_REFUSED;
    if (!graph_reserve_edges(graph, (size_t)graph->edges + 1)) return STATUS_NO_MEMORY;
    graph_add_edge(graph, edge);
    return STATUS_OK;
}

Status graph_append_node(Graph *graph, Shape shape, NodeType type, uint32_t label) {
    if (!graph_reserve_nodes(graph, (size_t)graph->nodes + 1)) return STATUS_NO_MEMORY;
    graph_add_node(graph, shape, (uint8_t)type, label, graph->edges);
    return STATUS_OK;
}

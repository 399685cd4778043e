/* Writing a V8 heap snapshot. The layout and the order of the keys are Node's, since some readers
 * know no other. */
#include <inttypes.h>

#include "core/formats/json.h"
#include "core/formats/v8/v8.h"

enum { WRITTEN_NODE_FIELDS = NODE_FIELDS + 2, MOST_DIGITS = 20 };

static void write_names(FILE *file, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) (void)fprintf(file, "%s\"%s\"", i ? "," : "", names[i]);
}

static void write_header(FILE *file, const Graph *graph) {
    (void)fputs("{\"meta\":{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\","
                "\"trace_node_id\",\"detachedness\"],\"node_types\":[[",
                file);
    write_names(file, node_type_names, NODE_TYPES);
    (void)fputs("],\"string\",\"number\",\"number\",\"number\",\"number\",\"number\"],"
                "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],\"edge_types\":[[",
                file);
    write_names(file, edge_type_names, EDGE_TYPES);
    (void)fprintf(file,
                  "],\"string_or_number\",\"node\"],\"trace_function_info_fields\":[],"
                  "\"trace_node_fields\":[],\"sample_fields\":[\"timestamp_us\","
                  "\"last_assigned_id\"],\"location_fields\":[\"object_index\",\"script_id\","
                  "\"line\",\"column\"]},\"node_count\":%" PRIu32 ",\"edge_count\":%" PRIu32
                  ",\"trace_function_count\":0}",
                  graph->nodes, graph->edges);
}

/* One line, filled from its end. Most of the time goes here, and fprintf would multiply it. */
static void write_row(FILE *file, const uint64_t *values, size_t count, bool is_first) {
    char line[WRITTEN_NODE_FIELDS * (MOST_DIGITS + 1) + 1];
    char *end = line + sizeof line, *at = end;
    *--at = '\n';
    while (count-- > 0) {
        uint64_t value = values[count];
        do *--at = (char)('0' + value % 10);
        while ((value /= 10) > 0);
        *--at = ',';
    }
    if (is_first) at++;
    (void)fwrite(at, 1, (size_t)(end - at), file);
}

static void write_nodes(FILE *file, const Graph *graph) {
    const Names *names = &graph->names;
    for (size_t node = 0; node < graph->nodes; node++) {
        uint64_t row[WRITTEN_NODE_FIELDS] = {
            [FIELD_TYPE] = *node_type(names, node),
            [FIELD_NAME] = *node_label(names, node),
            [FIELD_ID] = *node_file_id(names, node),
            [FIELD_SELF_SIZE] = node_shape(graph, node).bytes,
            [FIELD_EDGE_COUNT] = first_edge(names, node + 1) - first_edge(names, node),
        };
        write_row(file, row, COUNT_OF(row), node == 0);
    }
}

static void write_edges(FILE *file, const Graph *graph) {
    for (size_t edge = 0; edge < graph->edges; edge++) {
        uint64_t row[EDGE_FIELDS] = {
            [FIELD_TYPE] = edge_type(&graph->names, edge),
            [FIELD_NAME] = edge_name(&graph->names, edge),
            [FIELD_TO_NODE] = (uint64_t)(*edge_target(graph, edge) - 1) * WRITTEN_NODE_FIELDS,
        };
        write_row(file, row, COUNT_OF(row), edge == 0);
    }
}

static void write_strings(FILE *file, const Strings *strings) {
    for (uint32_t string = 0; string < strings->count; string++) {
        if (string > 0) (void)fputs(",\n", file);
        json_write_string(file, strings_at(strings, string));
    }
}

static void write_snapshot(FILE *file, const Graph *graph) {
    (void)fputs("{\"snapshot\":", file);
    write_header(file, graph);
    (void)fputs(",\n\"nodes\":[", file);
    write_nodes(file, graph);
    (void)fputs("],\n\"edges\":[", file);
    write_edges(file, graph);
    (void)fputs("],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n"
                "\"locations\":[],\n\"strings\":[",
                file);
    write_strings(file, &graph->names.strings);
    (void)fputs("]}\n", file);
}

Status vm_save(Vm *vm, HostNames names, FILE *file) {
    Graph graph = {0};
    Status status = vm_export(vm, names, &graph);
    if (status == STATUS_OK) write_snapshot(file, &graph);
    graph_free(&graph);
    return status;
}

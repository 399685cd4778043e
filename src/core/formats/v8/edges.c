/* Two kinds of reference that V8 lists twice.
 *
 * A WeakMap's value has an edge from its key and one from the map's table. Only the key's retains,
 * as in DevTools.
 *
 * A property has an edge from its object. Unless it lies in the object itself, it has another from
 * the object's backing store, or for a global variable from a cell in that store:
 *
 *   object --"cache"--------------------------------------------> value
 *     '--"properties"--> store ----------------------------------> value
 *                          '--> "system / PropertyCell" --"value"--> value
 *
 * To set the property to null is to clear both. */
#include "core/formats/source.h"
#include "core/formats/v8/v8.h"

/* ---- WeakMaps ---- */

/* The id at the end of "... pair in WeakMap (table @ID)". False for any other name. */
static bool find_table_id(Text name, uint64_t *id) {
    Text before_id = text_of("pair in WeakMap (table @");
    if (name.length <= before_id.length || name.bytes[name.length - 1] != ')') return false;
    size_t start = name.length - 1;
    *id = 0;
    for (uint64_t unit = 1; start > 0 && is_digit(name.bytes[start - 1]); unit *= 10)
        *id += unit * (uint64_t)(name.bytes[--start] - '0');
    return start >= before_id.length &&
           text_equals((Text){name.bytes + start - before_id.length, before_id.length}, before_id);
}

bool is_weak_map_edge(Text name, uint64_t owner_id) {
    uint64_t table_id;
    return find_table_id(name, &table_id) && table_id == owner_id;
}

/* `tables` has a table's id plus 1 for each string that names one. */
static void clear_edges_from_tables(Graph *graph, const Map *tables) {
    const Names *names = &graph->names;
    for (size_t node = 0; node < graph->nodes; node++) {
        FOR_EACH_EDGE(edge, names, node) {
            if (edge_type(names, edge) == EDGE_INTERNAL &&
                map_get(tables, edge_name(names, edge)) == *node_file_id(names, node) + 1)
                *edge_target(graph, edge) = NO_TARGET;
        }
    }
}

Status clear_weak_map_edges(Graph *graph) {
    const Strings *strings = &graph->names.strings;
    Map tables = {0};
    bool has_memory = true;
    for (uint32_t string = 0; has_memory && string < strings->count; string++) {
        uint64_t id;
        if (find_table_id(strings_at(strings, string), &id) && id <= INT64_MAX)
            has_memory = map_put(&tables, string, id + 1);
    }
    if (has_memory && tables.count > 0) clear_edges_from_tables(graph, &tables);
    map_free(&tables);
    return has_memory ? STATUS_OK : STATUS_NO_MEMORY;
}

/* ---- Properties ---- */

typedef struct Cutter {
    Graph *graph;
    Buffer is_cut;   /* a bit for each string */
    Buffer searched; /* a bit for each target: no store or cell is searched twice */
    Buffer owed;     /* for each target: the second edges to it that this object has yet to lose */
} Cutter;

static bool has_text(const Graph *graph, uint32_t string, const char *text) {
    return text_equals(strings_at(&graph->names.strings, string), text_of(text));
}

/* The target of the node's internal edge of that name, or NULL. */
static Target *find_internal(const Graph *graph, size_t node, const char *name) {
    const Names *names = &graph->names;
    FOR_EACH_EDGE(edge, names, node) {
        if (edge_type(names, edge) == EDGE_INTERNAL &&
            has_text(graph, edge_name(names, edge), name))
            return edge_target(graph, edge);
    }
    return NULL;
}

static bool is_cut(const Cutter *cutter, size_t edge) {
    const Names *names = &cutter->graph->names;
    return edge_type(names, edge) == EDGE_PROPERTY &&
           test_bit(cutter->is_cut.data, edge_name(names, edge));
}

static uint32_t *owed_to(const Cutter *cutter, Target target) {
    return (uint32_t *)cutter->owed.data + target;
}

/* True only the first time, so that a file that shares them cannot make the search quadratic. */
static bool begin_search(const Cutter *cutter, Target target) {
    if (target == NO_TARGET || test_bit(cutter->searched.data, target)) return false;
    set_bit(cutter->searched.data, target);
    return true;
}

static void clear_if_owed(const Cutter *cutter, Target *target) {
    if (!target || *owed_to(cutter, *target) == 0) return;
    --*owed_to(cutter, *target);
    *target = NO_TARGET;
}

/* The store's edges have no names. If two properties hold the same value, either edge will do. */
static void clear_second_edges(const Cutter *cutter, size_t object) {
    const Graph *graph = cutter->graph;
    const Target *store = find_internal(graph, object, "properties");
    if (!store || !begin_search(cutter, *store)) return;
    size_t store_node = *store - 1;
    FOR_EACH_EDGE(edge, &graph->names, store_node) {
        Target *target = edge_target(graph, edge);
        if (*target == NO_TARGET) continue;
        if (!has_text(graph, *node_label(&graph->names, *target - 1), "system / PropertyCell"))
            clear_if_owed(cutter, target);
        else if (begin_search(cutter, *target))
            clear_if_owed(cutter, find_internal(graph, *target - 1, "value"));
    }
}

static void cut_from_object(const Cutter *cutter, size_t object) {
    const Graph *graph = cutter->graph;
    bool has_cut = false;
    FOR_EACH_EDGE(edge, &graph->names, object) {
        if (!is_cut(cutter, edge)) continue;
        ++*owed_to(cutter, *edge_target(graph, edge));
        has_cut = true;
    }
    if (!has_cut) return;
    clear_second_edges(cutter, object);
    FOR_EACH_EDGE(edge, &graph->names, object) {
        if (!is_cut(cutter, edge)) continue;
        *owed_to(cutter, *edge_target(graph, edge)) = 0;
        *edge_target(graph, edge) = NO_TARGET;
    }
}

static bool resize_bitmap(Buffer *bitmap, size_t highest) {
    return buffer_resize(bitmap, (highest / 64 + 1) * sizeof(uint64_t));
}

static Status cut_all(Cutter *cutter, const Strings *wanted) {
    const Graph *graph = cutter->graph;
    const Strings *strings = &graph->names.strings;
    if (!resize_bitmap(&cutter->is_cut, strings->count) ||
        !resize_bitmap(&cutter->searched, graph->nodes) ||
        !buffer_resize(&cutter->owed, ((size_t)graph->nodes + 1) * sizeof(uint32_t)))
        return STATUS_NO_MEMORY;
    for (uint32_t string = 0; string < strings->count; string++)
        if (strings_find(wanted, strings_at(strings, string)) != NO_STRING)
            set_bit(cutter->is_cut.data, string);
    for (size_t node = 0; node < graph->nodes; node++) cut_from_object(cutter, node);
    return STATUS_OK;
}

Status cut_properties(Graph *graph, const Text *names, size_t count) {
    if (count == 0) return STATUS_OK;
    Cutter cutter = {.graph = graph};
    Strings wanted = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        status = strings_intern(&wanted, names[i], &(uint32_t){0});
    if (status == STATUS_OK) status = cut_all(&cutter, &wanted);
    strings_free(&wanted);
    buffer_free(&cutter.is_cut);
    buffer_free(&cutter.searched);
    buffer_free(&cutter.owed);
    return status;
}

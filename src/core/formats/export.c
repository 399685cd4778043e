/* Copying the heap into a graph, in the terms of a V8 snapshot.
 *
 * Each object is a node, and each slot that is not nil an edge. The slots of weak objects are weak
 * edges. An ephemeron is a WeakMap of one entry, so its key gains an edge to its value.
 *
 * The first node stands for the roots, and a named root is a property of it. Objects keep the ids
 * of their file if all came from one, and otherwise have the VM's. Slots keep their imported names,
 * or else are `left`, `right` or a number. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/formats/graph.h"
#include "core/formats/origins.h"
#include "core/formats/v8/v8.h"
#include "core/inspect/walk.h"
#include "core/vm/vm.h"

/* An ephemeron that keeps its value for as long as its key lives. */
typedef struct Entry {
    Target key;
    Ref ephemeron;
} Entry;

typedef struct Exporter {
    Vm *vm;
    HostNames host;
    Graph *graph;
    Ref root; /* NIL if the first node stands for all the roots */
    bool keeps_file_ids;
    Buffer targets; /* for each cell: its object's Target */
    Buffer entries; /* in the order of their keys */
    size_t entry_count, next_entry;
} Exporter;

static Target *target_of(const Exporter *exporter, Ref object) {
    return (Target *)exporter->targets.data + cell_of(object);
}

/* Neither nil nor freed. In the middle of a cycle, a weak slot may not have been cleared yet. */
static bool is_node(const Exporter *exporter, Ref object) {
    return *target_of(exporter, object) != NO_TARGET;
}

static uint64_t exported_id(const Exporter *exporter, Ref object) {
    uint64_t id = vm_id(exporter->vm, object);
    if (exporter->keeps_file_ids) vm_file_id(exporter->vm, id, &id);
    return id;
}

/* ---- Choosing the root, the numbers and the ids ---- */

/* A file has one root. A record of no bytes that alone is on the stack, as a load leaves one, can
 * be that root. So a heap does not gain a node each time that it is saved and loaded. */
static Ref find_only_root(const Vm *vm) {
    Root root, only = {.ref = NIL};
    for (size_t i = 0; vm_root_at(vm, i, &root); i++) {
        if (root.ref == NIL) continue;
        if (only.ref != NIL) return NIL;
        only = root;
    }
    return only.kind == ROOT_STACK && vm_bytes(vm, only.ref) == 0 ? only.ref : NIL;
}

static Status number_objects(Exporter *exporter) {
    const Heap *heap = &exporter->vm->heap;
    if (!buffer_resize(&exporter->targets, (heap->top * GROUP_CELLS + 1) * sizeof(Target)))
        return STATUS_NO_MEMORY;
    Target last = 1;
    FOR_EACH_OBJECT(object, heap, 0) {
        *target_of(exporter, object) = object == exporter->root ? 1 : ++last;
    }
    bool reserved = buffer_resize(&exporter->graph->names.file_ids, last * sizeof(uint64_t));
    return reserved ? STATUS_OK : STATUS_NO_MEMORY;
}

/* Only then do the ids of a file tell all the objects apart. */
static bool is_all_from_one_file(const Vm *vm) {
    const Origin *file = NULL;
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        uint64_t id = vm_id(vm, object), file_id;
        const Origin *origin = origin_of(origins_of(vm), id);
        if (!vm_file_id(vm, id, &file_id) || (file && origin != file)) return false;
        bool id_was_given_again = origin->traced.data && id_map_get(&origin->ids, file_id) != id;
        if (id_was_given_again) return false;
        file = origin;
    }
    return true;
}

/* ---- Edges ---- */

static Status add_edge(Exporter *exporter, Ref object, EdgeType type, uint32_t name) {
    Status status =
        graph_append_edge(exporter->graph, (Edge){*target_of(exporter, object), type, name});
    if (status != STATUS_REFUSED) return status;
    return set_error(&exporter->vm->error, ERROR_LIMIT, NO_OBJECT,
                     "a snapshot has at most %d edges for a node, and %" PRIu64 " in all",
                     MAX_SLOTS, MAX_EDGES);
}

static Status add_named_edge(Exporter *exporter, Ref object, EdgeType type, Text name) {
    uint32_t string;
    TRY(strings_intern(&exporter->graph->names.strings, name, &string));
    return add_edge(exporter, object, type, string);
}

/* A reader would take this name for a WeakMap's own edge, and drop it, if the ids agreed. */
static Status add_strong_edge(Exporter *exporter, Ref owner, Ref object, EdgeType type, Text name) {
    if (type == EDGE_INTERNAL && is_weak_map_edge(name, exported_id(exporter, owner)))
        type = EDGE_CONTEXT;
    return add_named_edge(exporter, object, type, name);
}

/* `names` are those of the record's import, if it has any, and its edges begin there at `first`. */
static Status add_record_slots(Exporter *exporter, Ref record, const Names *names, size_t first) {
    Slots slots = heap_slots(&exporter->vm->heap, record);
    for (uint32_t i = 0; i < slots.count; i++) {
        if (!is_node(exporter, slots.at[i])) continue;
        EdgeType type = names ? edge_type(names, first + i) : EDGE_UNNAMED;
        if (type == EDGE_UNNAMED)
            TRY(add_edge(exporter, slots.at[i], EDGE_ELEMENT, i + 1));
        else if (is_numbered(type))
            TRY(add_edge(exporter, slots.at[i], type, edge_name(names, first + i)));
        else
            TRY(add_strong_edge(exporter, record, slots.at[i], type,
                                strings_at(&names->strings, edge_name(names, first + i))));
    }
    return STATUS_OK;
}

static Status add_fixed_slots(Exporter *exporter, Ref object) {
    static const char *const slot_names[KINDS][2] = {[KIND_PAIR] = {"left", "right"},
                                                     [KIND_WEAK] = {"target"},
                                                     [KIND_EPHEMERON] = {"key", "value"}};
    Slots slots = heap_slots(&exporter->vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++) {
        if (!is_node(exporter, slots.at[i])) continue;
        TRY(add_named_edge(exporter, slots.at[i], is_weak(object) ? EDGE_WEAK : EDGE_PROPERTY,
                           text_of(slot_names[kind_of(object)][i])));
    }
    return STATUS_OK;
}

/* ---- Ephemerons ---- */

static int compare_entries(const void *a, const void *b) {
    const Entry *first = a, *second = b;
    if (first->key != second->key) return first->key < second->key ? -1 : 1;
    return (first->ephemeron > second->ephemeron) - (first->ephemeron < second->ephemeron);
}

static Status add_entries(Exporter *exporter, const Walk *walk) {
    for (size_t i = 0; i < walk->count; i++) {
        Ref object = walk_visit(walk, i)->object;
        const Ref *slots = heap_slots(&exporter->vm->heap, object).at;
        if (kind_of(object) != KIND_EPHEMERON) continue;
        if (!is_node(exporter, slots[KEY]) || !is_node(exporter, slots[VALUE])) continue;
        if (!buffer_reserve(&exporter->entries, (exporter->entry_count + 1) * sizeof(Entry)))
            return STATUS_NO_MEMORY;
        ((Entry *)exporter->entries.data)[exporter->entry_count++] =
            (Entry){*target_of(exporter, slots[KEY]), object};
    }
    return STATUS_OK;
}

/* An ephemeron that no root reaches keeps nothing, so a walk finds those that count. */
static Status list_entries(Exporter *exporter) {
    if (exporter->vm->heap.weak_objects == 0) return STATUS_OK;
    Walk walk = {0};
    Status status = walk_run(exporter->vm, &walk);
    if (status == STATUS_OK) status = add_entries(exporter, &walk);
    walk_free(&walk);
    if (exporter->entry_count > 0)
        qsort(exporter->entries.data, exporter->entry_count, sizeof(Entry), compare_entries);
    return status;
}

/* The edges to the values of which this object is the key, under the name that V8 gives them. */
static Status add_values(Exporter *exporter, Ref key) {
    const Entry *entries = exporter->entries.data;
    for (; exporter->next_entry < exporter->entry_count; exporter->next_entry++) {
        Entry entry = entries[exporter->next_entry];
        if (entry.key != *target_of(exporter, key)) break;
        Ref value = vm_slot(exporter->vm, entry.ephemeron, VALUE);
        char name[160];
        (void)snprintf(name, sizeof name,
                       "1 / part of key (%s @%" PRIu64 ") -> value (%s @%" PRIu64
                       ") pair in WeakMap (table @%" PRIu64 ")",
                       kind_names[kind_of(key)], exported_id(exporter, key),
                       kind_names[kind_of(value)], exported_id(exporter, value),
                       exported_id(exporter, entry.ephemeron));
        TRY(add_strong_edge(exporter, key, value, EDGE_INTERNAL, text_of(name)));
    }
    return STATUS_OK;
}

/* ---- Nodes ---- */

static Status add_node(Exporter *exporter, uint64_t id, uint64_t bytes, NodeType type, Text label) {
    Graph *graph = exporter->graph;
    uint32_t string;
    TRY(strings_intern(&graph->names.strings, label, &string));
    *node_file_id(&graph->names, graph->nodes) = id;
    return graph_append_node(graph, (Shape){bytes, KIND_RECORD}, type, string);
}

static Status add_object(Exporter *exporter, Ref object) {
    const Vm *vm = exporter->vm;
    uint64_t id = vm_id(vm, object);
    size_t node = 0;
    const Names *names = origin_names(origins_of(vm), id, &node);
    if (kind_of(object) == KIND_RECORD)
        TRY(add_record_slots(exporter, object, names, first_edge(names, node)));
    else
        TRY(add_fixed_slots(exporter, object));
    TRY(add_values(exporter, object));

    Caption label = {0};
    NodeType type = NODE_OBJECT; /* which DevTools groups by label */
    if (!exporter->host.label(exporter->host.context, id, &label.text)) {
        vm_imported_label(vm, id, &label);
        if (names) type = *node_type(names, node);
    }
    if (!label.text.bytes) label.text = text_of(kind_names[kind_of(object)]);
    return add_node(exporter, exported_id(exporter, object), vm_bytes(vm, object), type,
                    label.text);
}

/* The first node, with an edge for each root. A named root is a property, so that it can be cut. */
static Status add_roots(Exporter *exporter) {
    Root root;
    for (size_t i = 0; vm_root_at(exporter->vm, i, &root); i++) {
        if (root.ref == NIL) continue;
        Caption name;
        root_caption(root, &name);
        bool is_named = root.kind == ROOT_NAMED;
        if (is_named)
            name.text = exporter->host.root_name(exporter->host.context, (RootId)root.first);
        TRY(add_named_edge(exporter, root.ref, is_named ? EDGE_PROPERTY : EDGE_INTERNAL,
                           name.text));
    }
    return add_node(exporter, 0, 0, NODE_SYNTHETIC, text_of("(roots)"));
}

static Status add_all(Exporter *exporter) {
    TRY(number_objects(exporter));
    TRY(list_entries(exporter));
    TRY(exporter->root == NIL ? add_roots(exporter) : add_object(exporter, exporter->root));
    FOR_EACH_OBJECT(object, &exporter->vm->heap, 0) {
        if (object != exporter->root) TRY(add_object(exporter, object));
    }
    return STATUS_OK;
}

Status vm_export(Vm *vm, HostNames names, Graph *graph) {
    Exporter exporter = {.vm = vm,
                         .host = names,
                         .graph = graph,
                         .root = find_only_root(vm),
                         .keeps_file_ids = is_all_from_one_file(vm)};
    Status status = add_all(&exporter);
    buffer_free(&exporter.targets);
    buffer_free(&exporter.entries);
    return status;
}

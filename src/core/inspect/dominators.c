/* Lengauer and Tarjan's algorithm (1979), in its simple form: O(edges * log objects).
 *
 * Vertices are numbered in depth-first order. The semidominator of w is the lowest vertex with a
 * path to w whose inner vertices all lie above w. Taking the vertices from the last to the first,
 * a forest with path compression finds each semidominator, and from those the dominators follow.
 * Nothing recurses: both the search and the compression find their way back along links. */
#include "core/inspect/dominators.h"

#include "core/vm/vm.h"

#define NONE UINT32_MAX

typedef struct Vertex {
    uint32_t parent, semi, dominator;
    uint32_t ancestor; /* in the forest; NONE until it is linked */
    uint32_t lowest;   /* of the least `semi` from here up to `ancestor`, that one left out */
    uint32_t bucket;   /* the first vertex whose semidominator this is; `dominator` has the next */
    uint32_t cursor;   /* the next slot in the search; then where its predecessors end */
} Vertex;

typedef struct Builder {
    const Vm *vm;
    Dominators *tree;
    Buffer numbers; /* for each cell: its object's vertex, or 0 */
    Buffer vertices, predecessors;
} Builder;

static Ref object_of(const Builder *builder, uint32_t vertex) {
    return ((const Ref *)builder->tree->objects.data)[vertex];
}

static uint32_t *number_of(const Builder *builder, Ref object) {
    return (uint32_t *)builder->numbers.data + cell_of(object);
}

/* False past the last. A successor may be NIL. */
static bool successor(const Builder *builder, uint32_t vertex, uint32_t index, Ref *object) {
    if (vertex == 0) {
        Root root;
        if (!vm_root_at(builder->vm, index, &root)) return false;
        *object = root.ref;
        return true;
    }
    Slots slots = heap_strong_slots(&builder->vm->heap, object_of(builder, vertex));
    if (index < slots.count) *object = slots.at[index];
    return index < slots.count;
}

static uint32_t add_vertex(const Builder *builder, Ref object, uint32_t parent) {
    uint32_t vertex = builder->tree->count++;
    ((Ref *)builder->tree->objects.data)[vertex] = object;
    ((Vertex *)builder->vertices.data)[vertex] = (Vertex){
        .parent = parent, .semi = vertex, .ancestor = NONE, .lowest = vertex, .bucket = NONE};
    *number_of(builder, object) = vertex;
    return vertex;
}

static void number_vertices(const Builder *builder) {
    Vertex *v = builder->vertices.data;
    for (uint32_t at = add_vertex(builder, NIL, NONE); at != NONE;) {
        Ref next;
        if (!successor(builder, at, v[at].cursor++, &next)) {
            v[at].cursor = 0;
            at = v[at].parent;
        } else if (next != NIL && *number_of(builder, next) == 0) {
            at = add_vertex(builder, next, at);
        }
    }
}

/* Counts each vertex's predecessors in its cursor, and stores them too if there is a list. */
static void visit_edges(const Builder *builder, uint32_t *list) {
    Vertex *v = builder->vertices.data;
    for (uint32_t from = 0; from < builder->tree->count; from++) {
        Ref to;
        for (uint32_t i = 0; successor(builder, from, i, &to); i++) {
            if (to == NIL) continue;
            uint32_t place = v[*number_of(builder, to)].cursor++;
            if (list) list[place] = from;
        }
    }
}

static Status list_predecessors(Builder *builder) {
    Vertex *v = builder->vertices.data;
    visit_edges(builder, NULL);
    uint32_t total = 0;
    for (uint32_t w = 0; w < builder->tree->count; w++) {
        uint32_t count = v[w].cursor;
        v[w].cursor = total;
        total += count;
    }
    if (!buffer_resize(&builder->predecessors, total * sizeof(uint32_t))) return STATUS_NO_MEMORY;
    visit_edges(builder, builder->predecessors.data);
    return STATUS_OK;
}

/* The vertex of least `semi` from `at` up to the root of its tree in the forest, that root left
 * out. Going up reverses the links, and coming down points each of them at the root. */
static uint32_t evaluate(Vertex *v, uint32_t at) {
    if (v[at].ancestor == NONE) return at;
    uint32_t below = NONE;
    while (v[v[at].ancestor].ancestor != NONE) {
        uint32_t above = v[at].ancestor;
        v[at].ancestor = below;
        below = at;
        at = above;
    }
    while (below != NONE) {
        uint32_t above = at;
        at = below;
        below = v[at].ancestor;
        v[at].ancestor = v[above].ancestor;
        if (v[v[above].lowest].semi < v[v[at].lowest].semi) v[at].lowest = v[above].lowest;
    }
    return v[at].lowest;
}

static void find_dominators(Vertex *v, uint32_t count, const uint32_t *predecessors) {
    for (uint32_t w = count - 1; w > 0; w--) {
        for (uint32_t i = v[w - 1].cursor; i < v[w].cursor; i++) {
            uint32_t semi = v[evaluate(v, predecessors[i])].semi;
            if (semi < v[w].semi) v[w].semi = semi;
        }
        v[w].dominator = v[v[w].semi].bucket;
        v[v[w].semi].bucket = w;

        uint32_t parent = v[w].ancestor = v[w].parent;
        while (v[parent].bucket != NONE) {
            uint32_t waiting = v[parent].bucket, lowest = evaluate(v, waiting);
            v[parent].bucket = v[waiting].dominator;
            /* Either the parent dominates it, or it has the same dominator as `lowest`. */
            v[waiting].dominator = v[lowest].semi < v[waiting].semi ? lowest : parent;
        }
    }
    for (uint32_t w = 1; w < count; w++)
        if (v[w].dominator != v[w].semi) v[w].dominator = v[v[w].dominator].dominator;
}

static Status add_up(const Builder *builder) {
    Dominators *tree = builder->tree;
    if (!buffer_resize(&tree->retained, tree->count * sizeof(Tally)) ||
        !buffer_resize(&tree->parents, tree->count * sizeof(uint32_t)))
        return STATUS_NO_MEMORY;
    const Vertex *v = builder->vertices.data;
    Tally *retained = tree->retained.data;
    for (uint32_t w = tree->count - 1; w > 0; w--) {
        ((uint32_t *)tree->parents.data)[w] = v[w].dominator;
        retained[w].objects++;
        retained[w].bytes += heap_bytes(&builder->vm->heap, object_of(builder, w));
        retained[v[w].dominator].objects += retained[w].objects;
        retained[v[w].dominator].bytes += retained[w].bytes;
    }
    return STATUS_OK;
}

static Status build(Builder *builder) {
    const Heap *heap = &builder->vm->heap;
    size_t most_vertices = heap->live.objects + 1;
    if (!buffer_resize(&builder->numbers, heap->top * GROUP_CELLS * sizeof(uint32_t)) ||
        !buffer_resize(&builder->vertices, most_vertices * sizeof(Vertex)) ||
        !buffer_resize(&builder->tree->objects, most_vertices * sizeof(Ref)))
        return STATUS_NO_MEMORY;
    number_vertices(builder);
    TRY(list_predecessors(builder));
    buffer_free(&builder->numbers);
    find_dominators(builder->vertices.data, builder->tree->count, builder->predecessors.data);
    buffer_free(&builder->predecessors);
    return add_up(builder);
}

Status dominators_build(const Vm *vm, Dominators *tree) {
    Builder builder = {.vm = vm, .tree = tree};
    Status status = build(&builder);
    buffer_free(&builder.numbers);
    buffer_free(&builder.vertices);
    buffer_free(&builder.predecessors);
    return status;
}

/* A subtree's size is known, so each vertex takes that many of the places that its parent has. */
Status dominators_preorder(const Dominators *tree, Buffer *order) {
    Buffer free_places = {0}; /* for each vertex: the first that no child has taken */
    size_t size = tree->count * sizeof(uint32_t);
    if (!buffer_resize(order, size) || !buffer_resize(&free_places, size)) return STATUS_NO_MEMORY;
    const uint32_t *parents = tree->parents.data;
    const Tally *retained = tree->retained.data;
    uint32_t *next = free_places.data;
    next[0] = 1;
    for (uint32_t w = 1; w < tree->count; w++) {
        uint32_t place = next[parents[w]];
        next[parents[w]] += (uint32_t)retained[w].objects;
        next[w] = place + 1;
        ((uint32_t *)order->data)[place] = w;
    }
    buffer_free(&free_places);
    return STATUS_OK;
}

void dominators_free(Dominators *tree) {
    buffer_free(&tree->parents);
    buffer_free(&tree->objects);
    buffer_free(&tree->retained);
}

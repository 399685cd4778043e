/* The shortest chains from the root form a tree. A leak's holder is the deepest node of that tree
 * that has over half of the leak's bytes below it. */
#include "profile/holders.h"

#include <inttypes.h>

#include "binding/import/capture.h"
#include "binding/import/lua_sizes.h"

enum { MOST_LINKS = 24, LONGEST_NAME = 100, LONGEST_CHAIN = MOST_LINKS * (LONGEST_NAME + 4) };

/* Bytes of a leak that belong to a node. */
typedef struct Share {
    uint32_t node, place;
    uint64_t bytes;
} Share;

typedef struct Naming {
    const Profiler *profiler;
    Map leaking; /* places */
    Buffer shares;
    size_t share_count;
    bool lacks_memory;
    uint32_t named_place;
    char name[LONGEST_PLACE_NAME];
} Naming;

/* ---- During the capture ---- */

/* Returns the place at which the block was born, if that is known. */
static uint32_t note_block(Naming *naming, uintptr_t block, uint32_t node) {
    const Profiler *profiler = naming->profiler;
    uint32_t birthplace = NO_PLACE;
    FOR_EACH_PIECE(number, &profiler->pieces, pieces_near(&profiler->pieces, block)) {
        const Piece *piece = piece_at(&profiler->pieces, number);
        if (piece->block != block || piece->tally == NO_TALLY) continue;
        uint32_t place = site_of_piece(profiler, piece)->place;
        if (piece->begin == 0) birthplace = place;
        if (!map_get(&naming->leaking, place)) continue;
        if (buffer_reserve(&naming->shares, (naming->share_count + 1) * sizeof(Share)))
            ((Share *)naming->shares.data)[naming->share_count++] =
                (Share){node, place, piece_bytes(piece)};
        else
            naming->lacks_memory = true;
    }
    return birthplace;
}

static const char *label_object(void *context, lua_State *L, int index, uint32_t node) {
    Naming *naming = context;
    ObjectBlocks blocks = blocks_of_object(L, index);
    taps_lock();
    uint32_t place = note_block(naming, blocks.own, node);
    for (size_t i = 0; i < COUNT_OF(blocks.parts); i++)
        if (blocks.parts[i]) note_block(naming, blocks.parts[i], node);
    taps_unlock();
    if (place == NO_PLACE || !naming->profiler->settings.wants_snapshot) return NULL;
    if (place != naming->named_place) sites_name(&naming->profiler->sites, place, naming->name);
    naming->named_place = place;
    return naming->name;
}

/* ---- The tree ---- */

typedef struct Branch {
    uint32_t parent, edge;
    uint64_t bytes; /* of one leak, here and below */
    bool is_reached;
} Branch;

typedef struct Tree {
    const Graph *graph;
    Branch *branches; /* by node */
    uint32_t *order;  /* the nodes that were reached, each after its parent */
    uint32_t count;
} Tree;

static void reach(Tree *tree, uint32_t parent, size_t edge) {
    uint32_t node = *edge_target(tree->graph, edge) - 1;
    if (tree->branches[node].is_reached) return;
    tree->branches[node] = (Branch){.parent = parent, .edge = (uint32_t)edge, .is_reached = true};
    tree->order[tree->count++] = node;
}

/* A weak reference holds nothing. An entry with a weak key holds its value, which is its second
 * edge, but it is blamed only for what nothing else holds. */
static void grow_tree(Tree *tree) {
    const Graph *graph = tree->graph;
    tree->branches[0].is_reached = true;
    tree->count = 1;
    for (uint32_t strong = 0, weak = 0; weak < tree->count;) {
        bool is_strong = strong < tree->count;
        uint32_t node = tree->order[is_strong ? strong++ : weak++];
        Kind kind = node_shape(graph, node).kind;
        if (is_strong && kind == KIND_RECORD)
            FOR_EACH_EDGE(edge, &graph->names, node) reach(tree, node, edge);
        if (!is_strong && kind == KIND_EPHEMERON)
            reach(tree, node, first_edge(&graph->names, node) + 1);
    }
}

static void weigh(Tree *tree, const Naming *naming, uint32_t place) {
    for (uint32_t i = 0; i < tree->count; i++) tree->branches[tree->order[i]].bytes = 0;
    for (size_t i = 0; i < naming->share_count; i++) {
        const Share *share = (const Share *)naming->shares.data + i;
        if (share->place == place) tree->branches[share->node].bytes += share->bytes;
    }
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        const Branch *branch = &tree->branches[tree->order[i]];
        tree->branches[branch->parent].bytes += branch->bytes;
    }
}

static bool are_namesakes(const Names *names, uint32_t a, uint32_t b) {
    return edge_name(names, a) == edge_name(names, b) && edge_type(names, a) == edge_type(names, b);
}

/* The nodes with over half lie on one path, and come in its order. That would run half way down a
 * linked list, so it ends before a name that keeps coming back. Returns the number of its edges. */
static int heavy_path(const Tree *tree, uint32_t edges[MOST_LINKS]) {
    enum { LINKS_OF_A_LIST = 4 };
    int count = 0;
    for (uint32_t i = 1; i < tree->count && count < MOST_LINKS; i++) {
        const Branch *branch = &tree->branches[tree->order[i]];
        if (2 * branch->bytes <= tree->branches[0].bytes) continue;
        edges[count++] = branch->edge;
        for (int link = count - 1, times = 0; link > 0; link--) {
            times += are_namesakes(&tree->graph->names, edges[link], branch->edge);
            if (times == LINKS_OF_A_LIST) return link;
        }
    }
    return count;
}

/* Returns the length of the text. */
static size_t write_chain(const Tree *tree, char chain[LONGEST_CHAIN]) {
    const Names *names = &tree->graph->names;
    uint32_t edges[MOST_LINKS];
    int count = heavy_path(tree, edges), length = 0;
    for (int i = 0; i < count; i++) {
        const char *joint = i > 0 ? " > " : "";
        uint32_t name = edge_name(names, edges[i]);
        if (is_numbered(edge_type(names, edges[i]))) {
            length += sprintf(chain + length, "%s[%" PRIu32 "]", joint, name);
        } else {
            Text text = strings_at(&names->strings, name);
            length += sprintf(chain + length, "%s%.*s", joint,
                              (int)least(text.length, LONGEST_NAME), text.bytes);
        }
    }
    return (size_t)length;
}

static bool set_holders(Profiler *profiler, const Naming *naming, const Graph *graph) {
    Buffer memory = {0};
    if (!buffer_resize(&memory, graph->nodes * (sizeof(Branch) + sizeof(uint32_t)))) return false;
    Branch *branches = memory.data;
    Tree tree = {graph, branches, (uint32_t *)(branches + graph->nodes), 0};
    grow_tree(&tree);
    bool has_memory = true;
    for (uint32_t i = 0; has_memory && i < naming->leaking.count; i++) {
        const Leak *leak = leak_at(&profiler->leaks, i);
        Place *place = place_at(&profiler->sites, leak->place);
        if (!is_still_held(profiler, leak)) continue;
        char chain[LONGEST_CHAIN];
        weigh(&tree, naming, leak->place);
        place->bytes_of_holder = leak->bytes;
        has_memory =
            strings_intern(&profiler->sites.lines.strings, (Text){chain, write_chain(&tree, chain)},
                           &place->holder) == STATUS_OK;
    }
    buffer_free(&memory);
    return has_memory;
}

bool capture_with_holders(Profiler *profiler, lua_State *L, Graph *graph) {
    Naming naming = {.profiler = profiler};
    for (uint32_t i = 0; i < least(profiler->leaks.count, MOST_HOLDERS); i++)
        naming.lacks_memory |= !map_put(&naming.leaking, leak_at(&profiler->leaks, i)->place, 1);
    bool has_memory = capture_state(L, (Labeller){label_object, &naming}, graph) &&
                      !naming.lacks_memory &&
                      (profiler->leaks.count == 0 || set_holders(profiler, &naming, graph));
    map_free(&naming.leaking);
    buffer_free(&naming.shares);
    return has_memory;
}

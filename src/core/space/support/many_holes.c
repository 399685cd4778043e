/* A sweep frees many blocks at once. To list the holes, merge two sorted lists and build the tree
 * anew is then quicker than to search it for each block, and leaves it lower. */
#include "core/space/support/hole_nodes.h"

enum { REBUILT_ENTRIES = NODE_ENTRIES - 3 }; /* which leaves room for a few insertions */

static Run *list_below(const Holes *holes, const HoleNode *node, uint32_t level, Run *list) {
    for (uint32_t i = 0; i < node->count; i++) {
        if (level > 0)
            list = list_below(holes, node_at(holes, node->children[i]), level - 1, list);
        else
            *list++ = (Run){hole_start(node->entries[i]), node->entries[i].size, ANY_BLOCK};
    }
    return list;
}

static bool reserve_for(Holes *holes, size_t count) {
    size_t nodes = count / (REBUILT_ENTRIES - 1) + MOST_LEVELS;
    return buffer_reserve(&holes->nodes, nodes * sizeof(HoleNode));
}

/* Adds an entry to the newest node, or to a new one. */
HOT_INLINE void append_entry(Holes *holes, Hole entry, uint32_t child) {
    HoleNode *node = node_at(holes, holes->node_count);
    if (node->count == REBUILT_ENTRIES) node = node_at(holes, new_node(holes));
    node->entries[node->count] = entry;
    node->children[node->count++] = child;
}

/* Level by level from the leaves up, so that the nodes of each have numbers in a row. */
static void rebuild(Holes *holes, const Run *list, size_t count) {
    holes->node_count = holes->first_spare = 0;
    uint32_t first = new_node(holes);
    for (size_t i = 0; i < count; i++) append_entry(holes, hole_of(list[i]), 0);
    for (holes->levels = 1; first < holes->node_count; holes->levels++) {
        for (uint32_t end = new_node(holes); first < end; first++)
            append_entry(holes, summary_of(holes, node_at(holes, first)), first);
    }
    holes->root = first;
    holes->count = count;
    holes->largest = summary_of(holes, node_at(holes, first)).size;
}

/* Neighbours join as they are appended. */
static void merge_lists(Runs *merged, const Run *a, size_t a_count, const Run *b, size_t b_count) {
    const Run *a_end = a + a_count, *b_end = b + b_count;
    while (a < a_end || b < b_end)
        append_run(merged, b == b_end || (a < a_end && a->start < b->start) ? *a++ : *b++);
}

bool holes_merge_all(Holes *holes, Holes *by_size, const Runs *freed) {
    if (freed->count < holes->count / 4) return false;
    size_t room = holes->count + freed->count;
    Runs merged = {0};
    if (!reserve_for(holes, room) || (by_size && !reserve_for(by_size, room)) ||
        !buffer_resize(&merged.runs, 2 * room * sizeof(Run)))
        return false;
    Run *list = merged.runs.data, *spare = list + room;
    if (holes->count > 0) list_below(holes, node_at(holes, holes->root), holes->levels - 1, spare);
    merge_lists(&merged, spare, holes->count, freed->runs.data, freed->count);
    rebuild(holes, list, merged.count);
    if (by_size) rebuild(by_size, sort_runs(list, spare, merged.count, BY_SIZE), merged.count);
    buffer_free(&merged.runs);
    return true;
}

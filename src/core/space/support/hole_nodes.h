/* The nodes of a set of holes, for holes.c and many_holes.c. */
#ifndef GCSIM_HOLE_NODES_H
#define GCSIM_HOLE_NODES_H

#include "core/space/support/holes.h"

#define UNUSED ((Hole){.end = UINT64_MAX, .size = 0})

static inline HoleNode *node_at(const Holes *holes, uint32_t number) {
    return (HoleNode *)holes->nodes.data + number;
}

static inline void truncate_node(HoleNode *node, uint32_t count) {
    node->count = count;
    while (count < NODE_ENTRIES) node->entries[count++] = UNUSED;
}

/* Node 0 is never used, so that 0 can end the list of spare ones. */
static inline uint32_t new_node(Holes *holes) {
    uint32_t number = holes->first_spare;
    if (number == 0)
        number = ++holes->node_count;
    else
        holes->first_spare = node_at(holes, number)->children[0];
    truncate_node(node_at(holes, number), 0);
    return number;
}

static inline Hole last_of(const HoleNode *node) {
    return node->entries[most(node->count, 1) - 1];
}

HOT_INLINE Hole summary_of(const Holes *holes, const HoleNode *node) {
    Hole summary = last_of(node);
    for (uint32_t i = 0; !holes->by_size && i < node->count; i++)
        summary.size = most(summary.size, node->entries[i].size);
    return summary;
}

#endif

/* Invariant: each node's entries are in order, and each inner entry sums up its child.
 *
 * A full node is split, and an empty one is dropped. Nodes that are merely thin are left alone,
 * which keeps the code short and the tree no higher than its insertions made it. */
#include <string.h>

#include "core/space/support/hole_nodes.h"

static void drop_node(Holes *holes, uint32_t number) {
    node_at(holes, number)->children[0] = holes->first_spare;
    holes->first_spare = number;
}

/* An insertion may split a node on each level, and add a root. */
bool holes_reserve(Holes *holes) {
    size_t nodes = (size_t)holes->node_count + holes->levels + 4;
    if (!buffer_reserve(&holes->nodes, nodes * sizeof(HoleNode))) return false;
    if (holes->levels == 0) {
        holes->root = new_node(holes);
        holes->levels = 1;
    }
    return true;
}

void holes_free(Holes *holes) {
    buffer_free(&holes->nodes);
}

/* ---- Searching ---- */

/* Only the child that holds `address` can promise a hole and have none, so the search turns back
 * at most once on each level. */
bool holes_find(const Holes *holes, uint64_t size, uint64_t address, Cursor *cursor) {
    if (size > holes->largest) return false;
    uint32_t level = holes->levels - 1, i = 0;
    HoleNode *node = node_at(holes, holes->root);
    for (;;) {
        while (i < node->count && (node->entries[i].size < size || node->entries[i].end <= address))
            i++;
        if (i == node->count) {
            if (++level == holes->levels) return false;
            node = cursor->node[level];
            i = cursor->index[level] + 1;
            continue;
        }
        cursor->node[level] = node;
        cursor->index[level] = i;
        if (level-- == 0) return true;
        node = node_at(holes, node->children[i]);
        i = 0;
    }
}

/* An unused entry comes last in either order, as its size wraps round. */
HOT_INLINE bool is_before(bool by_size, Hole first, Hole second) {
    bool is_lower = first.end < second.end;
    return by_size ? first.size - 1 < second.size - 1 + is_lower : is_lower;
}

/* Blocks are mostly taken and freed in order of address, so the node's last answer is tried first.
 * Otherwise it counts, which has no branch to guess wrongly. The last entry is always unused. */
HOT_INLINE uint32_t count_before(bool by_size, HoleNode *node, Hole hole) {
    const Hole *entries = node->entries;
    uint32_t before = node->last_answer;
    if (!is_before(by_size, entries[before], hole) &&
        (before == 0 || is_before(by_size, entries[before - 1], hole)))
        return before;
    before = 0;
#pragma GCC unroll 16
    for (int i = 0; i < NODE_ENTRIES - 1; i++) before += is_before(by_size, entries[i], hole);
    return node->last_answer = before;
}

HOT_INLINE void locate(const Holes *holes, bool by_size, Hole hole, Cursor *cursor) {
    HoleNode *node = node_at(holes, holes->root);
    for (uint32_t level = holes->levels - 1; level > 0; level--) {
        uint32_t index = (uint32_t)least(count_before(by_size, node, hole), node->count - 1);
        cursor->node[level] = node;
        cursor->index[level] = index;
        node = node_at(holes, node->children[index]);
    }
    cursor->node[0] = node;
    cursor->index[0] = count_before(by_size, node, hole);
}

void holes_locate(const Holes *holes, Hole hole, Cursor *cursor) {
    if (holes->by_size)
        locate(holes, true, hole, cursor);
    else
        locate(holes, false, hole, cursor);
}

static bool is_at_hole(const Cursor *cursor) {
    return cursor->index[0] < cursor->node[0]->count;
}

/* ---- Changing ---- */

/* An entry's size before and after, where 0 is no entry. */
typedef struct Change {
    uint64_t before, after;
} Change;

/* The node's entries need be read only if the largest has shrunk. */
HOT_INLINE Hole summary_after(const Holes *holes, const HoleNode *node, uint64_t largest,
                              Change change) {
    if (holes->by_size || (change.before >= largest && change.after < largest))
        return summary_of(holes, node);
    return (Hole){last_of(node).end, most(largest, change.after)};
}

/* Carries a change in the node on this level up, as far as it makes a difference. */
static void update_summaries(Holes *holes, const Cursor *cursor, uint32_t level, Change change) {
    for (; level + 1 < holes->levels; level++) {
        Hole *entry = &cursor->node[level + 1]->entries[cursor->index[level + 1]];
        Hole summary = summary_after(holes, cursor->node[level], entry->size, change);
        if (entry->end == summary.end && entry->size == summary.size) return;
        change = (Change){entry->size, summary.size};
        *entry = summary;
    }
    holes->largest = summary_after(holes, cursor->node[level], holes->largest, change).size;
}

static void replace(Holes *holes, const Cursor *cursor, Hole hole) {
    Change change = {hole_at(cursor).size, hole.size};
    cursor->node[0]->entries[cursor->index[0]] = hole;
    update_summaries(holes, cursor, 0, change);
}

static void move_entries(HoleNode *to, uint32_t at, const HoleNode *from, uint32_t first) {
    uint32_t count = from->count - first;
    memmove(&to->entries[at], &from->entries[first], count * sizeof(Hole));
    memmove(&to->children[at], &from->children[first], count * sizeof(uint32_t));
    to->count = at + count;
}

static void put_entry(HoleNode *node, uint32_t index, Hole entry, uint32_t child) {
    move_entries(node, index + 1, node, index);
    node->entries[index] = entry;
    node->children[index] = child;
}

static void add_root(Holes *holes, Cursor *cursor) {
    uint32_t root = new_node(holes);
    put_entry(node_at(holes, root), 0, (Hole){0}, holes->root);
    cursor->node[holes->levels] = node_at(holes, root);
    cursor->index[holes->levels++] = 0;
    holes->root = root;
}

/* A node that has become full gives its upper half to a new one, which its parent then gains. */
static void insert_at(Holes *holes, Cursor *cursor, Hole hole) {
    uint32_t level = 0;
    holes->count++;
    put_entry(cursor->node[0], cursor->index[0], hole, 0);
    for (HoleNode *node; (node = cursor->node[level])->count == NODE_ENTRIES;) {
        uint32_t upper = new_node(holes);
        move_entries(node_at(holes, upper), 0, node, NODE_ENTRIES / 2);
        truncate_node(node, NODE_ENTRIES / 2);
        if (++level == holes->levels) add_root(holes, cursor);
        HoleNode *parent = cursor->node[level];
        parent->entries[cursor->index[level]] = summary_of(holes, node);
        put_entry(parent, cursor->index[level] + 1, summary_of(holes, node_at(holes, upper)),
                  upper);
    }
    update_summaries(holes, cursor, level, (Change){0, hole.size});
}

void holes_insert(Holes *holes, Hole hole) {
    Cursor cursor;
    holes_locate(holes, hole, &cursor);
    insert_at(holes, &cursor, hole);
}

void holes_remove(Holes *holes, const Cursor *cursor) {
    uint32_t level = 0;
    Change change = {hole_at(cursor).size, 0};
    holes->count--;
    for (; cursor->node[level]->count == 1 && level + 1 < holes->levels; level++)
        drop_node(holes, cursor->node[level + 1]->children[cursor->index[level + 1]]);
    HoleNode *node = cursor->node[level];
    move_entries(node, cursor->index[level], node, cursor->index[level] + 1);
    node->entries[node->count] = UNUSED;
    update_summaries(holes, cursor, level, change);

    while (holes->levels > 1 && node_at(holes, holes->root)->count == 1) {
        uint32_t only_child = node_at(holes, holes->root)->children[0];
        drop_node(holes, holes->root);
        holes->root = only_child;
        holes->levels--;
    }
}

/* Whether a smaller hole in this place would still come after the one before it. */
static bool keeps_its_place(const Holes *holes, const Cursor *cursor, Hole smaller) {
    for (uint32_t level = 0; holes->by_size && level < holes->levels; level++) {
        uint32_t index = cursor->index[level];
        if (index > 0) return is_before(true, cursor->node[level]->entries[index - 1], smaller);
    }
    return true;
}

void holes_take_among_many(Holes *holes, const Cursor *cursor, uint64_t size) {
    Hole rest = hole_at(cursor);
    rest.size -= size;
    if (rest.size > 0 && keeps_its_place(holes, cursor, rest)) {
        replace(holes, cursor, rest);
        return;
    }
    holes_remove(holes, cursor);
    if (rest.size > 0) holes_insert(holes, rest);
}

Merger holes_merge(Holes *holes, Hole hole) {
    Merger merger = {.whole = hole};
    Cursor cursor;
    uint64_t start = hole_start(hole);
    holes_locate(holes, (Hole){.end = start}, &cursor);
    if (is_at_hole(&cursor) && hole_at(&cursor).end == start) {
        merger.below = hole_at(&cursor);
        merger.whole.size += merger.below.size;
        bool ends_leaf = cursor.index[0] + 1 == cursor.node[0]->count;
        holes_remove(holes, &cursor); /* which otherwise leaves the cursor at the next hole */
        if (ends_leaf) holes_locate(holes, hole, &cursor);
    }
    if (is_at_hole(&cursor) && hole_start(hole_at(&cursor)) == hole.end) {
        merger.above = hole_at(&cursor);
        merger.whole = (Hole){merger.above.end, merger.whole.size + merger.above.size};
        replace(holes, &cursor, merger.whole);
    } else {
        insert_at(holes, &cursor, merger.whole);
    }
    return merger;
}

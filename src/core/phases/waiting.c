/* The nodes of one key form a ring, so that any number of them join the ready list at once. */
#include "core/phases/waiting.h"

typedef struct Node {
    uint32_t ephemeron, next;
} Node;

bool waiting_reserve(Waiting *waiting, size_t count) {
    if (count == 0) return true;
    return map_reserve(&waiting->rings, count) &&
           block_reserve(&waiting->nodes, (count + 1) * sizeof(Node));
}

bool waiting_add(Waiting *waiting, Ref key, uint32_t ephemeron) {
    uint32_t node = waiting->node_count + 1, ring = (uint32_t)map_get(&waiting->rings, key);
    if (!block_reserve(&waiting->nodes, (node + 1) * sizeof(Node))) return false;
    if (!ring && !map_put(&waiting->rings, key, node)) return false;
    Node *nodes = waiting->nodes.data;
    nodes[node] = (Node){ephemeron, ring ? nodes[ring].next : node};
    if (ring) nodes[ring].next = node;
    waiting->node_count = node;
    return true;
}

void waiting_wake_key(Waiting *waiting, Ref key) {
    uint32_t ring = (uint32_t)map_take(&waiting->rings, key);
    if (!ring) return;
    Node *last = (Node *)waiting->nodes.data + ring;
    uint32_t first = last->next;
    last->next = waiting->ready;
    waiting->ready = first;
}

uint32_t waiting_take_ready(Waiting *waiting) {
    Node node = ((Node *)waiting->nodes.data)[waiting->ready];
    waiting->ready = node.next;
    return node.ephemeron;
}

size_t waiting_bytes(const Waiting *waiting) {
    return waiting->node_count * sizeof(Node) + waiting->rings.entries.size;
}

void waiting_free(Waiting *waiting) {
    map_free(&waiting->rings);
    block_free(&waiting->nodes);
    *waiting = (Waiting){0};
}

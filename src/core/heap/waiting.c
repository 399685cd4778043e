/* A chained hash table of keys, which grows by Litwin's linear hashing: it splits one bucket at a
 * time, and never rehashes them all. The nodes of one key form a ring, so that any number of them
 * join the ready list at once. */
#include "core/heap/waiting.h"

typedef struct Node {
    uint32_t ephemeron, next; /* in its ring, or in the ready list */
    Ref key;                  /* this and the next matter only in the node that a bucket leads to */
    uint32_t next_key;
} Node;

static Node *node_at(const Waiting *waiting, uint32_t index) {
    return (Node *)waiting->nodes.data + index;
}

/* A bucket that has been split tells its keys apart by one more bit of the hash. */
static uint32_t *bucket_for(const Waiting *waiting, Ref key) {
    uint64_t half = bit_at(highest_bit(waiting->bucket_count));
    uint64_t index = (scramble(key) >> 32) & (2 * half - 1);
    return (uint32_t *)waiting->buckets.data +
           (index < waiting->bucket_count ? index : index - half);
}

/* The link that leads to the key's node, or the 0 that ends its chain. */
static uint32_t *find(const Waiting *waiting, Ref key) {
    uint32_t *link = bucket_for(waiting, key);
    while (*link && node_at(waiting, *link)->key != key) link = &node_at(waiting, *link)->next_key;
    return link;
}

static void add_bucket(Waiting *waiting) {
    uint32_t added = waiting->bucket_count++;
    if (added == 0) return;
    uint32_t *split = (uint32_t *)waiting->buckets.data + (added - bit_at(highest_bit(added)));
    uint32_t chain = *split;
    *split = 0;
    while (chain) {
        Node *node = node_at(waiting, chain);
        uint32_t *bucket = bucket_for(waiting, node->key), rest = node->next_key;
        node->next_key = *bucket;
        *bucket = chain;
        chain = rest;
    }
}

bool waiting_reserve(Waiting *waiting, size_t count) {
    return count == 0 ||
           (buffer_reserve_in_small_pages(&waiting->buckets, count * sizeof(uint32_t)) &&
            buffer_reserve_in_small_pages(&waiting->nodes, (count + 1) * sizeof(Node)));
}

bool waiting_add(Waiting *waiting, Ref key, uint32_t ephemeron) {
    if (!waiting_reserve(waiting, (size_t)waiting->node_count + 1)) return false;
    if (waiting->key_count == waiting->bucket_count) add_bucket(waiting);
    uint32_t index = ++waiting->node_count, *link = find(waiting, key);
    Node *node = node_at(waiting, index);
    *node = (Node){ephemeron, index, key, 0};
    if (*link) {
        node->next = node_at(waiting, *link)->next;
        node_at(waiting, *link)->next = index;
    } else {
        *link = index;
        waiting->key_count++;
    }
    return true;
}

void waiting_wake_key(Waiting *waiting, Ref key) {
    uint32_t *link = find(waiting, key);
    if (!*link) return;
    Node *last = node_at(waiting, *link);
    *link = last->next_key;
    waiting->key_count--;
    uint32_t first = last->next;
    last->next = waiting->ready;
    waiting->ready = first;
}

uint32_t waiting_take_ready(Waiting *waiting) {
    const Node *node = node_at(waiting, waiting->ready);
    waiting->ready = node->next;
    return node->ephemeron;
}

size_t waiting_bytes(const Waiting *waiting) {
    return waiting->node_count * sizeof(Node) + waiting->bucket_count * sizeof(uint32_t);
}

bool waiting_trim(Waiting *waiting, Budget *budget) {
    return buffer_trim_within(&waiting->buckets, 0, budget) &&
           buffer_trim_within(&waiting->nodes, 0, budget);
}

void waiting_free(Waiting *waiting) {
    buffer_free(&waiting->buckets);
    buffer_free(&waiting->nodes);
    *waiting = (Waiting){0};
}

/* The handle table: it finds the object that has an id.
 *
 * It holds only the objects that the host has seen, so markers never touch it. It is a chained hash
 * table whose links lie beside the cells, so adding an entry cannot fail: without memory for more
 * buckets, the chains just grow longer. */
#ifndef GCSIM_HANDLE_TABLE_H
#define GCSIM_HANDLE_TABLE_H

#include "core/heap/heap.h"

bool handles_open(Heap *heap);
void handles_forget(Heap *heap, Ref object);
void handles_forget_all(Heap *heap);
void handles_grow(Heap *heap);

/* Shrinks the table if it is far larger than `expected` handles need. True when done. */
bool handles_trim(Heap *heap, uint64_t expected, Budget *budget);

static inline bool is_tracked(const Heap *heap, Ref object) {
    return (heap_group_of(heap, object)->tracked & bit_at(cell_of(object))) != 0;
}

static inline size_t handles_bucket_count(const Heap *heap) {
    return heap->buckets.size / sizeof(Ref);
}

/* Neighbouring ids share cache lines. Each lap around the table starts somewhere else, so that
 * survivors at a regular stride do not pile up in a few buckets. */
static inline size_t handles_hash(uint64_t id, size_t buckets) {
    uint64_t lap = id >> lowest_bit(buckets);
    return (id + (scramble(lap) >> 32)) & (buckets - 1);
}

static inline Ref *handles_bucket(const Heap *heap, uint64_t id) {
    if (UNLIKELY(heap->unmoved_buckets > 0)) {
        size_t old = handles_hash(id, heap->old_bucket_count);
        if (old < heap->unmoved_buckets) return (Ref *)heap->old_buckets.data + old;
    }
    return (Ref *)heap->buckets.data + handles_hash(id, handles_bucket_count(heap));
}

static inline Ref *handles_link(const Heap *heap, Ref object) {
    return (Ref *)heap->links.data + cell_of(object);
}

HOT_INLINE void handles_insert(const Heap *heap, Ref object) {
    Ref *bucket = handles_bucket(heap, *heap_id(heap, object));
    *handles_link(heap, object) = *bucket;
    *bucket = object;
}

HOT_INLINE void handles_track(Heap *heap, Ref object) {
    if (is_tracked(heap, object)) return;
    heap_group_of(heap, object)->tracked |= bit_at(cell_of(object));
    handles_insert(heap, object);
    if (UNLIKELY(++heap->tracked_objects >= handles_bucket_count(heap))) handles_grow(heap);
}

static inline Ref handles_find(const Heap *heap, uint64_t id) {
    Ref object = *handles_bucket(heap, id);
    while (object != NIL && *heap_id(heap, object) != id) object = *handles_link(heap, object);
    return object;
}

#endif

#include "core/heap/handle_table.h"

enum { FEWEST_BUCKETS = 64, BUCKETS_A_UNIT = 16 };

static bool make_buckets(Buffer *buckets, uint64_t entries) {
    return buffer_resize(buckets, sizeof(Ref) << (highest_bit(entries | (FEWEST_BUCKETS - 1)) + 1));
}

bool handles_open(Heap *heap) {
    return make_buckets(&heap->buckets, 0);
}

/* Only at powers of two, so that a failure is not tried again at every call. */
void handles_grow(Heap *heap) {
    uint64_t count = heap->tracked_objects;
    Buffer larger = {0};
    if ((count & (count - 1)) != 0 || !make_buckets(&larger, count)) return;
    buffer_free(&heap->buckets);
    buffer_free(&heap->old_buckets);
    heap->buckets = larger;
    heap->unmoved_buckets = 0;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t rest = heap_group(heap, group)->tracked; rest;)
            handles_insert(heap, heap_take_object(heap, group, &rest));
    }
}

void handles_forget(Heap *heap, Ref object) {
    Ref *link = handles_bucket(heap, *heap_id(heap, object));
    while (*link != object) link = handles_link(heap, *link);
    *link = *handles_link(heap, object);
    heap_group_of(heap, object)->tracked &= ~bit_at(cell_of(object));
    heap->tracked_objects--;
}

void handles_forget_all(Heap *heap) {
    if (heap->tracked_objects) memset(heap->buckets.data, 0, heap->buckets.size);
    heap->tracked_objects = heap->unmoved_buckets = 0;
}

/* ---- Shrinking ----
 *
 * To rehash all at once would make a slice as long as the table is large. So the old table stays
 * in use beside the new one, and its buckets move over one by one, from the top down. */

static void begin_shrinking(Heap *heap, uint64_t entries) {
    Buffer smaller = {0};
    if (!make_buckets(&smaller, entries)) return;
    heap->unmoved_buckets = heap->old_bucket_count = handles_bucket_count(heap);
    heap->old_buckets = heap->buckets;
    heap->buckets = smaller;
}

static void move_a_bucket(Heap *heap, Budget *budget) {
    Ref object = ((Ref *)heap->old_buckets.data)[--heap->unmoved_buckets];
    while (object != NIL) {
        Ref next = *handles_link(heap, object);
        handles_insert(heap, object);
        spend(budget, 1);
        object = next;
    }
    spend(budget, heap->unmoved_buckets % BUCKETS_A_UNIT == 0);
}

bool handles_trim(Heap *heap, uint64_t expected, Budget *budget) {
    expected = most(expected, heap->tracked_objects) + PAGE_CELLS;
    if (!heap->old_buckets.data && handles_bucket_count(heap) / 8 > expected)
        begin_shrinking(heap, expected);
    if (!heap->old_buckets.data) return true;
    while (heap->unmoved_buckets > 0 && *budget > 0) move_a_bucket(heap, budget);
    if (heap->unmoved_buckets > 0 || !buffer_trim_within(&heap->old_buckets, 0, budget))
        return false;
    buffer_free(&heap->old_buckets);
    return true;
}

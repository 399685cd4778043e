#include "core/vm/handles.h"

#include <stdatomic.h>

#include "core/vm/vm.h"

/* ---- From id to cell ----
 *
 * A chained hash table whose links lie beside the cells, so adding an entry cannot fail: without
 * memory for more buckets, the chains just grow longer. */

enum { FEWEST_BUCKETS = 64 };

static size_t bucket_count(const Heap *heap) {
    return heap->buckets.size / sizeof(Ref);
}

/* Neighbouring ids share cache lines. Each lap around the table starts somewhere else, so that
 * survivors at a regular stride do not pile up in a few buckets. */
static Ref *bucket_for(const Heap *heap, uint64_t id) {
    uint64_t lap = id >> lowest_bit(bucket_count(heap));
    return (Ref *)heap->buckets.data + ((id + (scramble(lap) >> 32)) & (bucket_count(heap) - 1));
}

static Ref *link_of(const Heap *heap, Ref object) {
    return (Ref *)heap->links.data + cell_of(object);
}

HOT_INLINE void insert(const Heap *heap, Ref object) {
    Ref *bucket = bucket_for(heap, *heap_id(heap, object));
    *link_of(heap, object) = *bucket;
    *bucket = object;
}

static void rehash(Heap *heap, uint64_t entries) {
    Block buckets = {0};
    if (!block_resize(&buckets, sizeof(Ref) << (highest_bit(entries | (FEWEST_BUCKETS - 1)) + 1)))
        return;
    block_free(&heap->buckets);
    heap->buckets = buckets;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t rest = heap_group(heap, group)->tracked; rest;)
            insert(heap, heap_take_object(heap, group, &rest));
    }
}

bool handles_open(Heap *heap) {
    return block_resize(&heap->buckets, FEWEST_BUCKETS * sizeof(Ref));
}

HOT_INLINE void track(Heap *heap, Ref object) {
    if (is_tracked(heap, object)) return;
    heap_group_of(heap, object)->tracked |= bit_at(cell_of(object));
    insert(heap, object);
    uint64_t count = ++heap->tracked_objects;
    /* Only at powers of two, so that a failure is not tried again at every call. */
    if (UNLIKELY(count >= bucket_count(heap)) && (count & (count - 1)) == 0) rehash(heap, count);
}

void handles_track(Heap *heap, Ref object) {
    track(heap, object);
}

void handles_forget(Heap *heap, Ref object) {
    Ref *link = bucket_for(heap, *heap_id(heap, object));
    while (*link != object) link = link_of(heap, *link);
    *link = *link_of(heap, object);
    heap_group_of(heap, object)->tracked &= ~bit_at(cell_of(object));
    heap->tracked_objects--;
}

void handles_forget_all(Heap *heap) {
    if (heap->tracked_objects) memset(heap->buckets.data, 0, heap->buckets.size);
    heap->tracked_objects = 0;
}

Ref handles_find(const Heap *heap, uint64_t id) {
    Ref object = *bucket_for(heap, id);
    while (object != NIL && *heap_id(heap, object) != id) object = *link_of(heap, object);
    return object;
}

void handles_trim(Heap *heap, uint64_t expected) {
    expected = most(expected, heap->tracked_objects) + PAGE_CELLS;
    if (bucket_count(heap) / 8 > expected) rehash(heap, expected);
}

Ref vm_find(const Vm *vm, uint64_t id) {
    Ref object = handles_find(&vm->heap, id);
    return heap_is_condemned(&vm->heap, object) ? NIL : object;
}

/* ---- From handle to id ----
 *
 * A handle's low half is that of the id. Its high half is leased from a counter that the whole
 * process shares, so no two VMs ever have one in common. Lua hashes only the low half, so a table
 * with handles for keys is traversed in the same order in every run. */

static atomic_uint_least32_t next_lease = FIRST_HANDLE >> 32;

bool leases_open(Leases *leases) {
    enum { KEPT_FOR_OPEN_VMS = 1 << 26 };
    if (next_lease > UINT32_MAX - KEPT_FOR_OPEN_VMS) return false;
    *leases = (Leases){.first = {atomic_fetch_add(&next_lease, 1)}};
    return true;
}

Handle vm_handle_of_id(Vm *vm, uint64_t id) {
    if (LIKELY(id <= UINT32_MAX)) return (Handle)vm->leases.first[0] << 32 | id;
    uint64_t ordinal = (id >> 32) + 1;
    unsigned lease = highest_bit(ordinal);
    uint32_t *first = &vm->leases.first[lease];
    if (UNLIKELY(*first == 0)) *first = atomic_fetch_add(&next_lease, (uint32_t)bit_at(lease));
    return (*first + ordinal - bit_at(lease)) << 32 | (uint32_t)id;
}

Handle vm_handle(Vm *vm, Ref object) {
    track(&vm->heap, object);
    return vm_handle_of_id(vm, *heap_id(&vm->heap, object));
}

uint64_t vm_id_of_handle(const Vm *vm, Handle handle) {
    for (unsigned lease = 0; lease < LEASES; lease++) {
        uint64_t offset = (handle >> 32) - vm->leases.first[lease];
        if (offset < bit_at(lease)) return (bit_at(lease) + offset - 1) << 32 | (uint32_t)handle;
    }
    return 0;
}

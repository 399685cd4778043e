/* Where objects go, in a VM whose objects take up simulated space.
 *
 * The cells of the heap hold the graph in any case. A Placement gives each object a second,
 * simulated address, and so decides when the heap is full. A VM without `heap_size` has none. */
#ifndef GCSIM_PLACEMENT_H
#define GCSIM_PLACEMENT_H

#include "core/gcsim.h"
#include "core/heap/heap.h"

typedef struct ObjectSize {
    Kind kind;
    uint32_t slots; /* of a record */
    uint64_t bytes;
} ObjectSize;

/* Objects that are about to be made, all or none, in order of id. */
typedef struct Request {
    Tally total;
    uint64_t cells;  /* the sum of cells_for() */
    ObjectSize each; /* of every one, if `size_at` is NULL */
    ObjectSize (*size_at)(const void *context, size_t index); /* otherwise */
    const void *context;
} Request;

static inline Request request_alike(uint64_t count, ObjectSize each) {
    return (Request){.total = {count, count * each.bytes},
                     .cells = count * cells_for(each.kind, each.slots),
                     .each = each};
}

static inline ObjectSize request_size_at(const Request *request, size_t index) {
    return request->size_at ? request->size_at(request->context, index) : request->each;
}

typedef struct Placement {
    /* Runs the pauses that are due, and takes room for every object of the request. */
    Status (*make_room)(Vm *vm, const Request *request);

    /* One of these follows, with no pause in between. The first says that the objects now lie in
     * the cells [first, end), with their slots not yet filled. The second may be NULL. */
    void (*place)(Vm *vm, Cell first, Cell end);
    void (*cancel)(Vm *vm, const Request *request);

    /* May be NULL. For a reservation, it comes instead of `place` and the collector's
     * `after_allocation`, once the slots are filled. It may pause. If it fails, it has disposed of
     * the objects. */
    Status (*adopt)(Vm *vm, Cell first, Cell end);

    uint64_t (*address)(const Vm *vm, Ref object);
} Placement;

#endif

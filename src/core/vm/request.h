/* What an allocation asks for. */
#ifndef GCSIM_REQUEST_H
#define GCSIM_REQUEST_H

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

#endif

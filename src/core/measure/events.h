/* The log of a watched VM: what its collector did, step by step. */
#ifndef GCSIM_EVENTS_H
#define GCSIM_EVENTS_H

#include "core/heap/heap.h"

typedef struct Log {
    bool watched, dropped;
    Block events;
    size_t count;
} Log;

void log_append(Log *log, Event event);

static inline uint64_t id_or_zero(const Heap *heap, Ref ref) {
    return ref == NIL ? 0 : *heap_id(heap, ref);
}

static inline void log_event(Log *log, const Heap *heap, EventType type, Ref object) {
    if (UNLIKELY(log->watched)) log_append(log, (Event){type, 0, id_or_zero(heap, object), 0});
}

/* One event for each of some objects of a group. */
void log_objects(Log *log, const Heap *heap, EventType type, size_t group, uint64_t objects);

#endif

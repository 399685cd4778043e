/* The log of a watched VM: what its collector did, step by step, and why. */
#ifndef GCSIM_EVENTS_H
#define GCSIM_EVENTS_H

#include "core/heap/heap.h"
#include "core/measure/event.h"

typedef struct Log {
    bool watched, dropped;
    Buffer events;
    size_t count;
} Log;

/* The way by which a collector came to an object. */
typedef struct Via {
    Reason reason;
    Ref parent;
    uint32_t slot; /* from 1, or 0 for none */
} Via;

HOT_INLINE Via because(Reason reason) {
    return (Via){reason, NIL, 0};
}

HOT_INLINE Via because_of_slot(Reason reason, Ref parent, uint32_t index) {
    return (Via){reason, parent, index + 1};
}

HOT_INLINE Via via_slot(Ref parent, uint32_t index) {
    return because_of_slot(REASON_SLOT, parent, index);
}

static inline uint64_t id_or_zero(const Heap *heap, Ref ref) {
    return ref == NIL ? 0 : *heap_id(heap, ref);
}

Event event_via(const Heap *heap, EventType type, Ref object, Via via);
void log_append(Log *log, Event event); /* only while the log is watched */

/* Out of line, so that a loop which is not watched pays for one test and no more. */
__attribute__((cold)) void log_append_via(Log *log, const Heap *heap, EventType type, Ref object,
                                          Via via);
__attribute__((cold)) void log_append_number(Log *log, const Heap *heap, EventType type, Ref object,
                                             uint64_t other);

HOT_INLINE void log_via(Log *log, const Heap *heap, EventType type, Ref object, Via via) {
    if (UNLIKELY(log->watched)) log_append_via(log, heap, type, object, via);
}

HOT_INLINE void log_event(Log *log, const Heap *heap, EventType type, Ref object) {
    log_via(log, heap, type, object, because(REASON_NONE));
}

/* An event that tells a number: a count or an address. */
HOT_INLINE void log_number(Log *log, const Heap *heap, EventType type, Ref object, uint64_t other) {
    if (UNLIKELY(log->watched)) log_append_number(log, heap, type, object, other);
}

static inline void log_phase(Log *log, Phase phase) {
    if (UNLIKELY(log->watched)) log_append(log, (Event){.type = EVENT_PHASE, .detail = phase});
}

static inline void log_range(Log *log, EventType type, uint64_t start, uint64_t size,
                             uint64_t other) {
    if (UNLIKELY(log->watched))
        log_append(log, (Event){.type = type, .other = other, .start = start, .size = size});
}

/* These two do nothing unless the log is watched. */
void log_slot(Log *log, const Heap *heap, EventType type, Ref object, uint32_t index, Ref target);
void log_freed(Log *log, const Heap *heap, Reason reason, size_t group, uint64_t objects);

#endif

#include "core/measure/events.h"

Event event_via(const Heap *heap, EventType type, Ref object, Via via) {
    Event event = {.type = type,
                   .reason = via.reason,
                   .slot = via.slot,
                   .id = id_or_zero(heap, object),
                   .parent = id_or_zero(heap, via.parent)};
    if (via.reason == REASON_EPHEMERON)
        event.other = id_or_zero(heap, heap_words(heap, via.parent)[KEY]);
    return event;
}

void log_append(Log *log, Event event) {
    if (log->count < MAX_EVENTS && buffer_reserve(&log->events, (log->count + 1) * sizeof event))
        ((Event *)log->events.data)[log->count++] = event;
    else
        log->dropped = true;
}

void log_append_via(Log *log, const Heap *heap, EventType type, Ref object, Via via) {
    log_append(log, event_via(heap, type, object, via));
}

void log_append_number(Log *log, const Heap *heap, EventType type, Ref object, uint64_t other) {
    log_append(log, (Event){.type = type, .id = *heap_id(heap, object), .other = other});
}

void log_slot(Log *log, const Heap *heap, EventType type, Ref object, uint32_t index, Ref target) {
    if (!log->watched) return;
    log_append(log, (Event){.type = type,
                            .slot = index + 1,
                            .id = *heap_id(heap, object),
                            .other = id_or_zero(heap, target)});
}

void log_freed(Log *log, const Heap *heap, Reason reason, size_t group, uint64_t objects) {
    while (log->watched && objects)
        log_via(log, heap, EVENT_FREE, heap_take_object(heap, group, &objects), because(reason));
}

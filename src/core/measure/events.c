#include "core/measure/events.h"

#include "core/vm/vm.h"

void log_append(Log *log, Event event) {
    if (log->count < MAX_EVENTS && block_reserve(&log->events, (log->count + 1) * sizeof event))
        ((Event *)log->events.data)[log->count++] = event;
    else
        log->dropped = true;
}

void log_objects(Log *log, const Heap *heap, EventType type, size_t group, uint64_t objects) {
    while (objects) log_event(log, heap, type, heap_take_object(heap, group, &objects));
}

void vm_watch(Vm *vm) {
    vm->log.watched = true;
}

bool vm_take_events(Vm *vm, Block *events, size_t *count) {
    Log log = vm->log;
    vm->log = (Log){.watched = log.watched};
    *events = log.events;
    *count = log.count;
    return !log.dropped;
}

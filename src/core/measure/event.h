/* One step of a collector, as a host that watches it is told. */
#ifndef GCSIM_EVENT_H
#define GCSIM_EVENT_H

#include <stdint.h>

#define MAX_EVENTS 1000000

typedef enum EventType {
    EVENT_MARK,     /* reached for the first time */
    EVENT_PUSH,     /* put on the worklist; a call, for `recursive` */
    EVENT_POP,      /* taken off it; a return */
    EVENT_SCANNED,  /* every slot has been read */
    EVENT_PREFETCH, /* taken off the worklist, to wait in the ring until it is scanned */
    EVENT_OVERFLOW, /* marked, but the worklist had no room */
    EVENT_REVERSE,  /* `slot` now holds `other`, the way back */
    EVENT_RESTORE,  /* `slot` holds `other`, its own target, again */
    EVENT_READ,     /* a host's marker read `slot` */
    EVENT_BARRIER,  /* the write barrier acts on the object */
    EVENT_COUNT,    /* its reference count is now `other` */
    EVENT_TRIAL,    /* trial deletion unmarked it */
    EVENT_DOOM,     /* unreachable, but kept for its finalizer */
    EVENT_CLEAR,    /* a weak object lost its target */
    EVENT_FREE,
    EVENT_MOVE,    /* `other` is its new address */
    EVENT_ABANDON, /* every mark of this cycle is void; no object */
    EVENT_TYPES,
} EventType;

typedef struct Event {
    EventType type;
    uint32_t slot;
    uint64_t id, other; /* objects go by id, and nil is 0 */
} Event;

#endif

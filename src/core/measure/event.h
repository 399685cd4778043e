/* One step of a collector, as a host that watches it is told. */
#ifndef GCSIM_EVENT_H
#define GCSIM_EVENT_H

#include <stdint.h>

#define MAX_EVENTS 1000000

typedef enum EventType {
    EVENT_PAUSE,    /* one begins: `detail` is its PauseKind, and `other` its Cause */
    EVENT_PHASE,    /* one begins: `detail` is the Phase */
    EVENT_HANDOVER, /* a host's marker has returned, and the core marks on with a stack */
    EVENT_ABANDON,  /* every mark of this cycle is void */
    EVENT_MARK,     /* reached for the first time */
    EVENT_PUSH,     /* put on the worklist; a call, for `recursive` */
    EVENT_POP,      /* taken off it; a return */
    EVENT_SCANNED,  /* every slot has been read */
    EVENT_PREFETCH, /* taken off the worklist, to wait in the ring until it is scanned */
    EVENT_OVERFLOW, /* marked, but the worklist had no room */
    EVENT_REVERSE,  /* `slot` now holds `other`, the way back */
    EVENT_RESTORE,  /* `slot` holds `other`, its own target, again */
    EVENT_READ,     /* a host's marker read `other` from `slot` */
    EVENT_BARRIER,  /* a barrier acts on the object */
    EVENT_COUNT,    /* its reference count is now `other` */
    EVENT_TRIAL,    /* trial deletion unmarked it */
    EVENT_FINALIZE, /* unreachable, but made a root until its finalizer has run */
    EVENT_CLEAR,    /* a weak object lost its target */
    EVENT_FREE,
    EVENT_COPY,    /* to another region: `other` is its new address, as vm_address gives it */
    EVENT_MOVE,    /* within its region, likewise */
    EVENT_PROMOTE, /* it is old from now on */
    EVENT_AGE,     /* it stays young, and has now survived `other` collections */

    /* These are about the `size` bytes from the address `start`, and name no object. */
    EVENT_LINES,  /* those lines are marked, as the survivor at `other` lies in them */
    EVENT_HOLE,   /* a sweep has found those lines unmarked, in a block that is in use */
    EVENT_CLEAN,  /* or a whole block */
    EVENT_REUSE,  /* allocation goes on in that hole */
    EVENT_OPEN,   /* or in that clean block */
    EVENT_SPARSE, /* that block has only `other` live bytes, and will be evacuated */
    EVENT_TYPES,
} EventType;

typedef enum Phase {
    PHASE_MARK,       /* every object is white */
    PHASE_MARK_YOUNG, /* the old keep their marks */
    PHASE_COPY,
    PHASE_TRIAL, /* every object is black, until it is put on trial */
    PHASE_SWEEP, /* marking is over: what is white is garbage */
    PHASE_FLIP,  /* likewise, and the old space is given up whole */
    PHASE_COMPACT,
    PHASE_EVACUATE, /* some survivors get new addresses */
    PHASE_IDLE,     /* the cycle is over: only the old keep marks, and a slot stays remembered
                     * only if it holds a young object */
    PHASES,
} Phase;

typedef enum Reason {
    REASON_NONE,

    /* Why an object is marked, or put on trial. */
    REASON_SLOT,       /* `slot` of `parent` holds it */
    REASON_ROOT,       /* `slot` is its place among the roots of the table that are not nil */
    REASON_STACK,      /* `slot` is its place on the VM's stack, from the bottom */
    REASON_OPERAND,    /* of the call that is allocating */
    REASON_REMEMBERED, /* `slot` of the old `parent` holds it */
    REASON_EPHEMERON,  /* it is the value of `parent`, whose key is `other` */
    REASON_COUNT,      /* its count is `other`, of which those on trial explain only `detail` */
    REASON_BARRIER,    /* the event before says why */
    REASON_NEW,        /* it is born black */
    REASON_NEW_SLOT,   /* `slot` of `parent`, which is born black, holds it */
    REASON_UNREAD,     /* a host's marker got it from no root and no slot */
    REASON_SUSPECT,    /* it is new, or has lost a reference and kept another */

    /* Why a barrier acts. Where no `parent` is named for the first two, a root was written. */
    REASON_STORED,
    REASON_OVERWRITTEN,
    REASON_READ,     /* from a weak slot */
    REASON_KEPT,     /* it is the value of `parent`, to which a new key may be given */
    REASON_RESCAN,   /* it is black, and was given a white object */
    REASON_REMEMBER, /* it is old, and its `slot` was given the young `other` */

    /* Why an object is freed, besides REASON_COUNT for a count of 0. */
    REASON_UNMARKED,
    REASON_UNCOPIED,

    REASON_REST, /* why it is pushed: a slice could not afford all its slots */

    /* Why marks are abandoned. */
    REASON_FAILED,
    REASON_RESTART, /* a full collection came in the middle of marking */
    REASON_RETRY,   /* a minor collection with no barrier lost nothing, and now runs in earnest */
    REASONS,
} Reason;

/* Objects go by id, and slots count from 1. So 0 is nil, or none. */
typedef struct Event {
    EventType type;
    Reason reason;
    uint32_t slot, detail;
    uint64_t id, parent, other;
    uint64_t start, size;
} Event;

#endif

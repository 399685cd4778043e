/* The VM as the core sees it, and the only two ways to change what it points to. */
#ifndef GCSIM_VM_H
#define GCSIM_VM_H

#include "core/heap/heap.h"
#include "core/measure/events.h"
#include "core/measure/ledger.h"
#include "core/vm/collector.h"
#include "core/vm/finalizers.h"
#include "core/vm/handles.h"
#include "core/vm/observers.h"
#include "core/vm/pause.h"
#include "core/vm/roots.h"
#include "core/vm/spaces.h"

/* State that a higher folder keeps in the VM, and that is closed with it. */
typedef struct PartKind {
    size_t size;
    void (*close)(void *part); /* may be NULL */
} PartKind;

typedef struct VmPart {
    const PartKind *kind;
    Buffer memory;
} VmPart;

enum { MOST_PARTS = 12 }; /* there are fewer kinds */
enum { AT_ONCE = 0 };     /* as `step_due`: small pauses, until the collector says otherwise */

struct Vm {
    Heap heap;
    Roots roots;
    uint64_t last_id, allocated_bytes;

    Tally pause_limit; /* while the heap is below both of these, no pause is due */
    uint64_t next_threshold;
    uint64_t thrashing_factor; /* see vm_limit_thrashing; 0 for no limit */
    uint64_t step_due;         /* the count of objects at which the collector wants a small pause */
    uint64_t step_due_bytes;   /* or that of bytes, which no allocation may pass without one */
    bool frees_at_once;        /* garbage may be freed by any allocation, with no pause */
    bool in_cycle; /* a cycle of slices is under way, so the threshold starts no other */

    Listeners listeners;
    Spaces spaces;
    const Collector *collector;
    Buffer collector_state;
    struct Generations *generations; /* two parts that barriers use, or NULL */
    struct Cycle *cycle;
    Buffer scratch;          /* a strategy's worklist, kept between collections */
    Buffer thread_scratch;   /* likewise: a Buffer of bitmaps for each thread */
    struct Marking *marking; /* while the host marks */
    const Map *overwritten;  /* meanwhile: by slot_key, what a slot held before, plus one */
    struct Player *player;   /* while a tape is replayed */

    Config config;
    Host host;
    Leases leases;
    Finalizers finalizers;
    Pause pause;
    Ledger ledger;
    Log log;
    VmPart parts[MOST_PARTS];

    Chain chain;
    Error error;
    Buffer self;
};

/* vm_open, in two halves. After the first the VM can be closed. */
Vm *vm_create(const Config *config, Host host, const Collector *collector);
Status vm_start(Vm *vm);

void *vm_part(const Vm *vm, const PartKind *kind); /* NULL if it has none */
void *vm_add_part(Vm *vm, const PartKind *kind);   /* as zeros, unless it is there; may be NULL */

static inline bool has_spaces(const Vm *vm) {
    return vm->spaces.count > 0;
}

static inline uint64_t slot_key(Ref object, uint32_t slot) {
    return (uint64_t)object << 32 | slot;
}

static inline bool is_below(Tally heap, Tally more, Tally limit) {
    return heap.objects + more.objects <= limit.objects && heap.bytes + more.bytes < limit.bytes;
}

/* False if no pause can be due before these objects are made. */
static inline bool may_pause(const Vm *vm, Tally wanted) {
    return !is_below(vm->heap.live, wanted, vm->pause_limit);
}

/* Whether the whole heap has been collected since the VM had that many pauses. */
static inline bool has_collected_since(const Vm *vm, uint64_t pauses) {
    return vm->ledger.totals.pauses > pauses && vm->pause.record.kind == PAUSE_FULL;
}

/* Every write to a slot or a root passes through one of these, where a barrier can see it. */
static inline void store_slot(Vm *vm, Ref object, Ref *slot, Ref value) {
    const Barrier *barrier = &vm->listeners.active;
    if (barrier->before_slot_write) barrier->before_slot_write(vm, object, slot, value);
    *slot = value;
}

static inline void store_root(Vm *vm, Ref *root, Ref value) {
    const Barrier *barrier = &vm->listeners.active;
    if (barrier->before_root_write) barrier->before_root_write(vm, root, value);
    *root = value;
}

static inline void vm_log(Vm *vm, EventType type, Ref object) {
    log_event(&vm->log, &vm->heap, type, object);
}

Status vm_push_empty_pair(Vm *vm); /* vm_push_two, for a pair of nils */

/* Makes as many of those records as need no pause, each as vm_push_record and a pop would, and
 * returns how many. It tells no barrier. (records.c) */
enum { MOST_RECORDS_AT_ONCE = 512 };
size_t vm_make_records(Vm *vm, const uint64_t *headers, size_t count, Ref *records);

/* ---- Many objects at once (mutator.c) ----
 *
 * A reservation is a run of cells for them. It may collect once, as it begins. After that only
 * Placement.adopt can fail, and nothing may happen to the VM until it ends. Its objects' slots are
 * written directly, with NIL or with others of those objects. */

typedef struct Reservation {
    Cell first, next;
} Reservation;

/* The request is for at least one object. */
Status reservation_begin(Vm *vm, const Request *request, Reservation *reservation);
Status reservation_end(Vm *vm, const Reservation *reservation, Ref root); /* pushes the root */

/* Objects lie one after another, so a Ref can be worked out before its object is made. */
HOT_INLINE Ref reservation_add(Vm *vm, Reservation *reservation, Kind kind, uint32_t slots,
                               uint64_t bytes) {
    Cell cell = reservation->next;
    reservation->next += cells_for(kind, slots);
    return heap_place(&vm->heap, cell, kind, slots, bytes, ++vm->last_id);
}

#endif

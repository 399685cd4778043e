/* The gcsim core: a small VM, its heap and its collectors.
 *
 * A host includes this header, and formats/formats.h to read files. Two rules govern every call:
 *   1. An object is born on the VM's stack.
 *   2. Only the stack and the root table keep objects alive.
 *
 * A Ref is an address, good until the next allocation or pause. A host that wants to name an
 * object for longer takes its Handle. A call that fails has changed no reachable object.
 */
#ifndef GCSIM_H
#define GCSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/machine.h"
#include "core/base/map.h"
#include "core/base/memory.h"
#include "core/heap/object.h"
#include "core/measure/event.h"
#include "core/measure/figures.h"
#include "core/vm/config.h"

typedef struct Vm Vm;

/* ---- Limits ---- */

#define MAX_HEIGHT 100000000

/* ---- Objects ---- */

/* What a slot or a root can be given: an object, nil, or an integer to allocate first. */
typedef struct Value {
    bool is_integer;
    Ref ref;
    int64_t integer;
} Value;

/* ---- Figures ---- */

Stats vm_stats(const Vm *vm);
SpaceFigures vm_space_figures(const Vm *vm);
void vm_reset_stats(Vm *vm);
const PauseRecord *vm_history(const Vm *vm, size_t index); /* oldest first; NULL past the end */
const Bucket *vm_timeline(const Vm *vm, size_t index);     /* likewise */
Status vm_mmu(const Vm *vm, double window_ns, double *utilisation, bool *exact);

/* ---- The VM ---- */

/* A callback may read the VM and must not change it. */
typedef struct Host {
    void *context;
    Status (*before_pause)(void *context); /* only while the VM is watched */
    Status (*after_pause)(void *context, const PauseRecord *record);
    Status (*mark)(void *context);
} Host;

Status vm_open(const Config *config, Host host, Vm **opened, Error *error); /* `error` if refused */
void vm_close(Vm *vm);
const Config *vm_config(const Vm *vm);
const Error *vm_error(const Vm *vm); /* of the latest call that was refused */

void vm_set_strategy(Vm *vm, int strategy);
void vm_set_threshold(Vm *vm, uint64_t threshold);
void vm_set_next_threshold(Vm *vm, uint64_t threshold);
uint64_t vm_next_threshold(const Vm *vm);

/* From now on, an allocation fails once the collections for a full heap have marked over `factor`
 * times the bytes allocated. A heap that is only just large enough could take for ever. */
void vm_limit_thrashing(Vm *vm, uint64_t factor);

/* Runs a pause of that kind, or the next larger one that the collector has. */
Status vm_pause(Vm *vm, PauseKind kind, PauseRecord *record);

/* ---- The mutator ---- */

Status vm_push(Vm *vm, Value value);
Status vm_push_record(Vm *vm, uint32_t slots, uint64_t bytes);
Status vm_push_two(Vm *vm, Kind kind, Value first, Value second); /* pair, weak or ephemeron */
Status vm_join_top_two(Vm *vm);                                   /* needs a height of two */
void vm_pop(Vm *vm, size_t count);
Ref vm_peek(const Vm *vm, size_t depth); /* the top is 1 */
size_t vm_height(const Vm *vm);

Choices shape_choice;
Status vm_build(Vm *vm, int shape, uint32_t pairs, uint64_t seed);
Status vm_churn(Vm *vm, uint64_t rounds);
uint64_t vm_last_id(const Vm *vm); /* the number of objects ever made */

/* Right after a call has found the heap full: its arguments, with the ints that it had made. */
enum { OPERANDS = 2 };
Ref vm_refused_operand(const Vm *vm, int index);

Ref vm_get(Vm *vm, Ref object, uint32_t slot); /* slots count from 0 here */
Status vm_set(Vm *vm, Ref object, uint32_t slot, Value value);

/* ---- The root table ---- */

typedef uint32_t RootId;
#define NO_ROOT ((RootId)0)

typedef enum RootKind {
    ROOT_NAMED,     /* first: its RootId, under which the host keeps the name */
    ROOT_STACK,     /* first: its depth */
    ROOT_OPERAND,   /* of the call that is allocating */
    ROOT_FINALIZER, /* waits for its finalizer */
    ROOT_THREAD,    /* first: a trace's thread */
    ROOT_STATIC,    /* first and second: a trace's class and field */
    ROOT_REMEMBERED,
} RootKind;

typedef struct Root {
    RootKind kind;
    Ref ref;
    uint64_t first, second;
} Root;

/* Gives `*id` the value, first making a named root if it is NO_ROOT. */
Status vm_set_root(Vm *vm, RootId *id, Value value);
Status vm_add_root(Vm *vm, Root root, RootId *id);
void vm_remove_root(Vm *vm, RootId id);
Ref vm_root(const Vm *vm, RootId id);

/* Every root, nil ones too: the table, the stack from its top, the operands. False past the end. */
bool vm_root_at(const Vm *vm, size_t index, Root *root);

/* ---- Finalizers ---- */

void vm_set_finalizable(Vm *vm, Ref object, bool finalizable);
size_t vm_finalizers_due(const Vm *vm);
RootId vm_next_finalizer(Vm *vm); /* the host removes that root once the finalizer has run */

/* ---- Handles ---- */

typedef uint64_t Handle;
#define FIRST_HANDLE (UINT64_C(1) << 63) /* above every address, so no pointer passes for one */

Handle vm_handle(Vm *vm, Ref object);
Handle vm_handle_of_id(Vm *vm, uint64_t id);
uint64_t vm_id_of_handle(const Vm *vm, Handle handle); /* 0 if it is from another VM */
Ref vm_find(const Vm *vm, uint64_t id); /* among those that have a handle; NIL once freed */

/* ---- Questions ---- */

/* Whether an observer knows that the object was garbage at an earlier moment, though it has not
 * been freed. What it points to may be gone, so the program must not use it. */
bool vm_is_abandoned(const Vm *vm, Ref object);

uint64_t vm_count(const Vm *vm);
uint64_t vm_id(const Vm *vm, Ref object);
int64_t vm_value(const Vm *vm, Ref object);
uint32_t vm_slot_count(const Vm *vm, Ref object);
Ref vm_slot(const Vm *vm, Ref object, uint32_t slot); /* as stored, unseen by the collector */
uint64_t vm_bytes(const Vm *vm, Ref object);
uint64_t vm_address(const Vm *vm, Ref object);
Ref vm_next_object(const Vm *vm, Ref after); /* in order of address, from and to NIL */

typedef struct Link {
    uint64_t id;
    Kind kind;
    uint32_t slot; /* of the link before */
} Link;

typedef struct Chain {
    Root root;
    size_t length; /* 0 when no root leads to the object */
    Buffer links;
} Chain;

Status vm_are_reachable(const Vm *vm, const Ref *objects, size_t count, bool *answers);
Status vm_why(Vm *vm, Ref object); /* the answer waits for vm_take_chain */
Chain vm_take_chain(Vm *vm);       /* the host frees its links */
Status vm_retained(const Vm *vm, Ref object, uint64_t *objects, uint64_t *bytes);

/* ---- Marking by the host: for use inside Host.mark only ---- */

Ref hosted_next_root(Vm *vm, size_t *position); /* from position 0; NIL at the end */
bool hosted_mark(Vm *vm, Ref object);           /* true the first time */
bool hosted_is_marked(const Vm *vm, Ref object);
uint32_t hosted_slot_count(const Vm *vm, Ref object); /* strong slots only */
Ref hosted_get(Vm *vm, Ref object, uint32_t slot);
Status hosted_set(Vm *vm, Ref object, uint32_t slot, Ref value);

/* ---- Watching a collector ---- */

void vm_watch(Vm *vm);

/* Moves the events since the last call into an empty buffer. False if some were dropped. */
bool vm_take_events(Vm *vm, Buffer *events, size_t *count);

#endif

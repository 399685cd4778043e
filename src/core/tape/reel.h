/* A reel: a trace, as it lies on a tape.
 *
 * A trace only makes records, writes slots and changes roots, and it names objects by number. So it
 * needs no registers. Its births and its changes are kept apart, because until the next pause their
 * order does not matter: a replay makes many records in one loop, and then catches up with the
 * changes in another. */
#ifndef GCSIM_REEL_H
#define GCSIM_REEL_H

#include "core/gcsim.h"

/* Objects count from 1 in the order of their births, and 0 is nil. */
typedef struct Change {
    uint32_t object, value;
    uint32_t slot; /* for a write; or else a ChangeKind */
} Change;

/* Roots go by the RootId that they had in the recording, in `object`. A wide number takes both
 * `object` and `value`, and stands until the next of its kind. */
typedef enum ChangeKind {
    CHANGE_ADD_ROOT = MAX_SLOTS, /* of a thread, or with CHANGE_ADD_STATIC of a class */
    CHANGE_ADD_STATIC,
    CHANGE_SET_ROOT,
    CHANGE_REMOVE_ROOT,
    CHANGE_SEE_THREAD, /* what a trace pins depends on the collector, so each replay asks pins.h */
    CHANGE_LOCK,
    CHANGE_UNLOCK,
    NUMBER_THREAD,
    NUMBER_CLASS,
    NUMBER_FIELD,
} ChangeKind;

enum { REEL_NUMBERS = NUMBER_FIELD - NUMBER_THREAD + 1 };

/* All zeros is empty. */
typedef struct Reel {
    Buffer headers;        /* for each birth: the record's first cell */
    Buffer changes_before; /* and how many changes came before it, in 32 bits */
    Buffer changes;
    size_t birth_count, change_count;
    uint64_t cells, bytes; /* of all the records */

    /* Most traces have one thread and no lock, and then nothing is ever pinned. */
    size_t plain_births; /* so many come before a second thread or a lock */
    bool needs_pins;

    uint64_t last_id;               /* while it is recorded: the VM's, before the first birth */
    uint64_t numbers[REEL_NUMBERS]; /* and the wide numbers that stand */
} Reel;

/* ---- Recording. Each notes what the VM has just done, and is false if memory is short. ---- */

bool reel_note_birth(Reel *reel, uint64_t thread, uint32_t slots, uint64_t bytes);
bool reel_note_write(Reel *reel, const Vm *vm, Ref object, uint32_t slot, Ref value);
bool reel_note_new_root(Reel *reel, const Vm *vm, RootId id, Root root);
bool reel_note_root(Reel *reel, const Vm *vm, ChangeKind kind, RootId id, Ref value);
bool reel_note_thread(Reel *reel, ChangeKind kind, uint64_t thread);

size_t reel_size(const Reel *reel);
void reel_free(Reel *reel);

#endif

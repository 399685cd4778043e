/* A VM's spaces: finding blocks for new objects, and giving an object another.
 *
 * An object goes to the first space that takes one of its size. A VM whose collector adds no space
 * has no simulated addresses, and none of this is called. */
#ifndef GCSIM_VM_SPACES_H
#define GCSIM_VM_SPACES_H

#include "core/space/space.h"
#include "core/vm/request.h"

enum { MOST_SPACES = 4, MOST_REGIONS = MOST_SPACES * MOST_REGIONS_OF_A_SPACE };

typedef struct Spaces {
    Space *list[MOST_SPACES];
    Buffer memory[MOST_SPACES];
    size_t count;
    bool has_free_list; /* some space has `release` */

    Runs taken;                   /* for the objects that are being made */
    Run offered;                  /* or for a group of cells */
    uint64_t rovers[MOST_SPACES]; /* as they were before those were taken */

    Space *full;     /* the one in which the last request found no room, or NULL */
    uint64_t wanted; /* and for what block */
} Spaces;

#define FOR_EACH_SPACE(space, vm)                           \
    for (Space *const *each_ = (vm)->spaces.list, *(space); \
         each_ < (vm)->spaces.list + (vm)->spaces.count && ((space) = *each_); each_++)

/* ---- For a collector's `open`. Each returns NULL if memory is short. ---- */

Space *vm_add_space(Vm *vm, const SpaceKind *kind, Range range);

Space *vm_add_immix_space(Vm *vm, Range range); /* as the options say */

/* For what is too large for the spaces before it. It lies above the heap, and counts against the
 * lender. */
Space *vm_add_large_object_space(Vm *vm, Space *lender);

/* The one space of a collector that needs no addresses unless there is a `heap_size`. Then it is
 * `list[0]`, which is otherwise NULL. */
Status vm_add_space_if_sized(Vm *vm, const SpaceKind *kind);

Range vm_whole_range(const Vm *vm); /* `heap_size` from 0, or without that an endless one */
void spaces_close(Vm *vm);

/* ---- New objects ---- */

/* Takes a block for every object, or else none, and then sets `full`. One of the next two follows.
 */
Status spaces_take(Vm *vm, const Request *request);
void spaces_give_out(Vm *vm, Cell first); /* to the objects that now lie from that cell on */
void spaces_cancel(Vm *vm);

Status spaces_refuse(Vm *vm, const Request *request); /* says why they do not fit */

/* Takes blocks side by side for at most `count` objects of one cell, and returns how many. Then
 * spaces_hand_out gives the lowest to some cells at the heap's cursor, and the rest back. */
uint64_t spaces_take_alike(Vm *vm, Kind kind, uint64_t count);
void spaces_hand_out(Vm *vm, uint64_t cells);

/* ---- Survivors ---- */

Space *space_holding(const Vm *vm, uint64_t address);
Run block_of(const Vm *vm, const Space *space, Ref object);

/* For evacuate: frees the object's block if its space has `release`, and logs the move. */
void leave_block(Vm *vm, Ref object, uint64_t new_address);

/* Of every space, in order of address. */
size_t vm_regions(const Vm *vm, Region regions[MOST_REGIONS]);

#endif

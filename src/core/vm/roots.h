/* The roots: the table, the stack and the operands of the present call.
 * Each is a dense array of Refs, so every collection scans them in the same order. */
#ifndef GCSIM_ROOTS_H
#define GCSIM_ROOTS_H

#include "core/gcsim.h"
#include "core/mark/support/root_set.h"

typedef struct Roots {
    Buffer stack;
    size_t height;
    size_t old_entries; /* so many at the bottom hold no young object; pop lowers it */

    Ref operands[OPERANDS];
    Ref last_operands[OPERANDS]; /* no roots: what those were when room was last sought */

    Buffer table, entries; /* side by side: a Ref, and what that root is */
    size_t table_size;
    size_t old_roots; /* so many at its start hold no young object; a write moves one out */
    Buffer positions; /* for each RootId: its place in the table, or else the next free RootId */
    RootId last_id, first_free_id;
} Roots;

RootSet root_set(Roots *roots);
RootId root_id_at(const Roots *roots, size_t position); /* in the table */
bool roots_trim(Roots *roots, Budget *budget);          /* true when done */
void roots_close(Roots *roots);

/* After this, `count` calls of vm_add_root cannot fail. */
Status roots_reserve(Roots *roots, size_t count);

void vm_write_root(Vm *vm, RootId id, Ref value);

#endif

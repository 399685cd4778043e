/* Tells whether an object that a trace uses was reachable at the latest allocation. If not, a
 * collection there would have freed it, and the trace works only in heaps that have none. */
#ifndef GCSIM_PROOFS_H
#define GCSIM_PROOFS_H

#include "core/gcsim.h"

/* Set `vm`, and leave the rest zero. Its objects are records, and never move. */
typedef struct Proofs {
    Vm *vm;
    bool lacks_memory; /* from then on, answers mean nothing */
    Buffer standings;  /* a Standing for each cell */
    bool has_index;    /* otherwise there are no holders, and no witnesses */
    Buffer holders, doubts, steps;
    uint32_t holder_count, doubt_count, searches;
    int64_t lowest_rank;
} Proofs;

bool prove_reachable(Proofs *proofs, Ref object);

/* Each write is seen before it is made, and after its objects have been proved. */
void proofs_see_birth(Proofs *proofs, Ref object);
void proofs_see_root_write(Proofs *proofs, Ref old, Ref value);
void proofs_see_slot_write(Proofs *proofs, Ref object, const Ref *slot, Ref value);
void proofs_see_pause(Proofs *proofs);
void proofs_close(Proofs *proofs);

#endif

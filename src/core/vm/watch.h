/* What a host that watches may ask, besides the functions of gcsim.h. */
#ifndef GCSIM_WATCH_H
#define GCSIM_WATCH_H

#include "core/vm/spaces.h"

/* Where the objects lie if there are no spaces: the addresses of the cells, from that of cell 0. */
Range vm_cell_range(const Vm *vm);

bool vm_is_old(const Vm *vm, Ref object);
uint64_t vm_age(const Vm *vm, Ref object); /* of a young one, if its collector counts that */

uint32_t vm_cell_count(const Vm *vm, Ref object);
uint64_t vm_block_size(const Vm *vm, Ref object); /* 0 without spaces */
uint64_t vm_wanted_block(const Vm *vm);           /* that has just found no room, or 0 */
bool vm_host_is_marking(const Vm *vm);            /* if so, it may have overwritten any slot */

#endif

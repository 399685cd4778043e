/* What a host that watches may ask, besides the functions of gcsim.h. */
#ifndef GCSIM_WATCH_H
#define GCSIM_WATCH_H

#include "core/gcsim.h"

uint32_t vm_cell_count(const Vm *vm, Ref object);
bool vm_host_is_marking(const Vm *vm); /* if so, it may have overwritten any slot */

#endif

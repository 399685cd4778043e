/* Handles: names for objects that outlast moves and never come to mean another object.
 *
 * A handle's low half is that of the object's id. Its high half is leased from a counter that the
 * whole process shares, so no two VMs ever have one in common. Lua hashes only the low half, so a
 * table with handles for keys is traversed in the same order in every run. */
#ifndef GCSIM_HANDLES_H
#define GCSIM_HANDLES_H

#include "core/heap/handle_table.h"

enum { LEASES = 31 };

/* The high halves of handles that belong to one VM: lease k has 2^k of them. 0 is not yet taken. */
typedef struct Leases {
    uint32_t first[LEASES];
} Leases;

bool leases_open(Leases *leases); /* false once the process has used up its two billion */

#endif

/* A program's blocks as a GarCoSim trace. Each is a root from its birth until Lua frees it, and its
 * class is its site. */
#ifndef GCSIM_PROFILE_TRACE_H
#define GCSIM_PROFILE_TRACE_H

#include <stdio.h>

#include "profile/sites.h"

typedef struct Trace {
    FILE *file; /* its owner finds out whether a write has failed */
    Map ids;    /* by address */
    uint64_t last_id;
    uint32_t named_sites;
} Trace;

void trace_begin(Trace *trace, FILE *file);
bool trace_birth(Trace *trace, const Sites *sites, uint32_t site, uintptr_t block, uint64_t bytes);
void trace_death(Trace *trace, uintptr_t block);

#endif

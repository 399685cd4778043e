/* Captures the program's heap, to name its objects by line and to see who holds those that leak. */
#ifndef GCSIM_HOLDERS_H
#define GCSIM_HOLDERS_H

#include "profile/profiler.h"

enum { MOST_HOLDERS = 100 }; /* only so many leaks get one, since each costs a pass over the heap */

/* Fills an empty graph, and sets the holder of each leak that is live. False when memory is short.
 */
bool capture_with_holders(Profiler *profiler, lua_State *L, Graph *graph);

#endif

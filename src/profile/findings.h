/* What the profiler has counted, as Lua tables. lua/gcsim/meta/profile.lua describes them. */
#ifndef GCSIM_FINDINGS_H
#define GCSIM_FINDINGS_H

#include "profile/profiler.h"

/* If L is the state that is watched, the profiler must be muted. */
void push_findings(lua_State *L, Profiler *profiler, bool with_stacks);

#endif

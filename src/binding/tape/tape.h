/* What the recorder needs in order to hand a tape to Lua. */
#ifndef GCSIM_BINDING_TAPE_H
#define GCSIM_BINDING_TAPE_H

#include "binding/binding.h"
#include "core/tape/tape.h"

/* Pushes a userdata of zeros. Its metamethods are among `methods`. */
void *push_object(lua_State *L, size_t size, const char *type, const luaL_Reg *methods);

Tape *push_tape(lua_State *L); /* an empty one */

#endif

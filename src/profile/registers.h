/* A register that a function no longer needs keeps its last value. Lua's collector skips such
 * registers, but not while a hook runs. So a forced collection could keep a dead object for ever,
 * and a program that waits for its finalizer would hang.
 *
 * An instruction that makes a table, a closure or a string puts it in the highest register that is
 * in use, and Lua's own collector clears all above that one. This does the same. */
#ifndef GCSIM_REGISTERS_H
#define GCSIM_REGISTERS_H

#include <lua.h>
#include <stdbool.h>

typedef struct Newborn {
    const void *object;
    const void *call; /* of the Lua function that made it */
} Newborn;

/* For the allocator. If it returns true, the hook must run before the next instruction. */
bool newborn_note(Newborn *newborn, lua_State *thread, const void *block, size_t type);

/* For the first hook after that. */
void newborn_clear_above(Newborn *newborn, lua_State *L, const lua_Debug *event);

#endif

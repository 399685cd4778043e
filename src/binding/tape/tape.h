/* What the files that record and replay a tape share. */
#ifndef GCSIM_BINDING_TAPE_H
#define GCSIM_BINDING_TAPE_H

#include "binding/binding.h"
#include "core/tape/tape.h"

typedef struct TapeBox {
    Tape tape;
    unsigned replays; /* under way: it must not be closed meanwhile */
} TapeBox;

Tape *push_tape(lua_State *L); /* an empty one */

/* Checks the arguments (tape, vm), and swaps them: callbacks and errors expect the VM first. */
TapeBox *check_replay(lua_State *L);
void conclude_replay(lua_State *L, Box *box, Status status);

int start_replay(lua_State *L); /* background.c */

#endif

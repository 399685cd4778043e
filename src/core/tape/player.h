/* A replay under way. */
#ifndef GCSIM_PLAYER_H
#define GCSIM_PLAYER_H

#include "core/tape/format.h"
#include "core/vm/vm.h"

/* In a register whose object is gone. It has no Kind, so it is no Ref. */
#define FREED ((Ref)7)

typedef struct Player {
    Vm *vm;
    const Tape *tape;

    /* Where each register's object was last seen. Its id tells whether it is still there. */
    Ref refs[REGISTERS];
    uint64_t ids[REGISTERS];
    bool is_current; /* from a burst to the next pause: every Ref is right, and `ids` is not kept */

    Status (*poll)(void *context);

    Buffer roots;        /* for each RootId of the recording: the one in this VM, or NO_ROOT */
    struct Spool *spool; /* while a reel is played */
} Player;

RootId *player_root(Player *player, uint64_t recorded); /* NULL if memory is short */

/* `object` is FREED, unless a collector of the host's has kept it. */
Status refuse_freed(Vm *vm, Ref object, uint64_t id);

Status play_reel(Player *player, const Reel *reel);

static inline bool is_for_burst(uint8_t op) {
    return op <= OP_RECORD || op == (OP_RECORD | NEEDS_HANDLE);
}

/* Plays the commonest calls, for as long as none can start a pause, and returns the next one.
 * The registers must be current, and no barrier may hear of more than writes to slots, unless it
 * has a shortcut. */
const uint8_t *play_burst(Player *player, const uint8_t *at);

#endif

/* The stacks under which blocks were born. They form a tree: a stack is a line, and the stack of
 * its callers. Each has a tally for each type of block that it made. */
#ifndef GCSIM_STACKS_H
#define GCSIM_STACKS_H

#include "profile/coroutines.h"
#include "profile/sites.h"

enum { DEEPEST_STACK = 256, MAX_STACKS = 100000 };
enum { NO_STACK };
enum { NO_TALLY };

typedef struct Stack {
    uint32_t callers, line;
    uint32_t last_callee; /* the stack that was last sought on top of this one */
    uint32_t tallies[BLOCK_TYPES];
} Stack;

typedef struct Tally {
    uint32_t stack, site;
    double objects, held_objects;
    uint64_t bytes, held_bytes;
} Tally;

typedef struct Stacks {
    Buffer stacks, tallies;
    uint32_t stack_count, tally_count;
    Map by_callers_and_line;

    /* The stack that was found last, from its outermost call on. The next is mostly the same. */
    struct {
        const uint32_t *pc;
        uint32_t stack;
    } path[DEEPEST_STACK];
    int path_length;
    uint32_t path_root, path_epoch;
} Stacks;

bool stacks_open(Stacks *stacks);
void stacks_close(Stacks *stacks);

/* Lists the Lua calls of a nest that lie above `floor`, the running one first. It returns more than
 * DEEPEST_STACK if some are left out. */
int list_frames(const Nest *nest, const LuaCall *floor, Frame frames[DEEPEST_STACK + 1]);

/* Hears of the code that lines_find meets for the first time. */
typedef struct CodeWatcher {
    void (*watch)(void *context, uintptr_t block);
    void *context;
} CodeWatcher;

uint32_t stacks_find(Stacks *stacks, Sites *sites, const Frame *frames, int count,
                     CodeWatcher watcher);

/* NO_TALLY when memory is short. */
uint32_t stacks_tally(Stacks *stacks, Sites *sites, uint32_t stack, BlockType type);

static inline Stack *stack_at(const Stacks *stacks, uint32_t stack) {
    return (Stack *)stacks->stacks.data + stack;
}

static inline Tally *tally_at(const Stacks *stacks, uint32_t tally) {
    return (Tally *)stacks->tallies.data + tally;
}

#endif

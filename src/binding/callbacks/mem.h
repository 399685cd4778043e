/* A collector written in Lua, as the binding holds it. */
#ifndef GCSIM_MEM_H
#define GCSIM_MEM_H

#include "binding/binding.h"
#include "core/mirror/mirror.h"

enum { MAX_FILES = 32 }; /* of one collector; a fault in a further one has no line */

/* The userdata `mem`, which the VM keeps as USER_MEM. */
typedef struct Mem {
    Box *box;     /* kept alive by a user value */
    lua_State *L; /* the coroutine that is using the memory */
    bool has_worded_fault;
    int file_count;
    char files[MAX_FILES][LUA_IDSIZE];
} Mem;

/* Its user values. */
enum {
    MEM_VM = 1,
    MEM_FAILURE, /* the error that every later call raises again */
    MEM_ROUTINES,
    MEM_VALUES = MEM_ROUTINES + ROUTINES - 1,
};

/* ---- mem.c ---- */

Mem *push_mem(lua_State *L); /* a new one, for the VM at index 1 */

/* ---- faults.c ---- */

/* A SourceLine is a line, and above it the number of its file. */
SourceLine source_line_in(Mem *mem, const char *file, int line);
const char *file_of(const Mem *mem, SourceLine source_line);
int line_of(SourceLine source_line);

void push_position(lua_State *L, const Mem *mem,
                   SourceLine source_line); /* as in "mine.lua:12: " */
SourceLine locate_use(void *mem);

/* Fails the collector, because the value at `index` is not what `rule` asks for. */
void reject_value(lua_State *L, Vm *vm, SourceLine source_line, const char *rule, int index);

/* Raises the collector's failure. The VM is at index 1. */
int raise_collector_failure(lua_State *L);

#endif

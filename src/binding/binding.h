/* The module gcsim.core: it checks arguments, and turns the core's statuses into Lua errors.
 *
 * Whenever Lua allocates, it may run a __gc function, which may use or close any VM. So no
 * function here keeps a Vm pointer or a Ref across a Lua allocation: it copies out what it needs
 * first, or asks for the VM again. */
#ifndef GCSIM_BINDING_H
#define GCSIM_BINDING_H

#include <lauxlib.h>
#include <lua.h>

#include "core/formats/formats.h"
#include "core/gcsim.h"

/* Lua 5.4.0 and 5.4.1 count Lua calls against the C stack, and fail a correct recursive marker. */
#if LUA_VERSION_RELEASE_NUM < 50402 || LUA_VERSION_NUM > 505
#error "gcsim needs Lua 5.4 (5.4.2 or later) or 5.5: set LUA_INCDIR to the folder of its lua.h"
#endif

/* Sizes, ids and nanoseconds do not fit in 32 bits. */
#if LUA_MAXINTEGER != INT64_MAX || LUA_FLOAT_TYPE != LUA_FLOAT_DOUBLE
#error "gcsim needs Lua's usual 64-bit integers and floats, so a Lua built without LUA_32BITS"
#endif

_Static_assert(sizeof(void *) == sizeof(Handle), "gcsim needs a 64-bit platform");

/* A VM's user values. In the registry, a closure over the VM would keep it for ever. */
enum {
    USER_POLICY = HOST_POLICY,
    USER_STRATEGY = HOST_STRATEGY,
    USER_COLLECTOR = HOST_COLLECTOR,
    USER_MEM, /* what a collector written in Lua works on */
    USER_LISTENER,
    USER_MONITOR,
    USER_WATCHER,
    USER_ROOTS,      /* from a name to its RootId, and back */
    USER_FINALIZERS, /* by id */
    USER_LABELS,
    USER_VALUES = USER_LABELS,
};

/* The userdata. In a method it is at index 1. */
typedef struct Box {
    const void *tag;
    Vm *vm;       /* NULL once closed */
    lua_State *L; /* the coroutine whose call is in the core, for callbacks */
    bool in_callback, in_finalizer;
    bool has_listener, has_monitor;
    uint64_t monitored_ns;
    lua_Integer markings;                 /* rises as each call of a Lua strategy begins and ends */
    size_t changes_left[USER_VALUES + 1]; /* for each table: see push_table_to_change */
} Box;

extern const char box_tag;

/* ---- errors.c ---- */

/* Finds the caller: the nearest function that has lines, as helpers in C may lie between. */
bool find_lua_frame(lua_State *L, lua_Debug *frame);

/* An error at the caller's line. */
void push_error(lua_State *L, const char *format, ...);
_Noreturn void raise_top(lua_State *L);
#define raise_error(L, ...) (push_error(L, __VA_ARGS__), raise_top(L))

/* Tells core.error_details what the message on top of the stack is about. */
void classify_error(lua_State *L, ErrorKind kind, uint64_t object);

/* Pushes the error for a status. That of STATUS_HOST is on the stack already. */
void push_failure(lua_State *L, Status status);
void check_status(lua_State *L, Status status); /* for a call that started no pause */

/* ---- arguments.c ---- */

_Noreturn void raise_freed(lua_State *L, uint64_t id);
_Noreturn void raise_not_vm(lua_State *L);
_Noreturn void raise_unusable(lua_State *L, const Box *box);

static inline Box *to_box(lua_State *L) {
    Box *box = lua_touserdata(L, 1);
    if (!box || lua_rawlen(L, 1) != sizeof(Box) || box->tag != &box_tag) raise_not_vm(L);
    return box;
}

static inline Vm *vm_to_read(lua_State *L) {
    Box *box = to_box(L);
    if (!box->vm) raise_unusable(L, box);
    return box->vm;
}

static inline Box *box_to_change(lua_State *L) {
    Box *box = to_box(L);
    if (!box->vm || box->in_callback) raise_unusable(L, box);
    box->L = L;
    return box;
}

/* A description of a value for a message, such as `'abc'` or `a table`. It pushes a string. */
const char *describe(lua_State *L, int index);

lua_Integer check_integer(lua_State *L, int index, const char *name, lua_Integer low,
                          lua_Integer high);
lua_Integer opt_integer(lua_State *L, int index, const char *name, lua_Integer low,
                        lua_Integer high, lua_Integer otherwise);

/* An integer from `low`, or math.huge for NO_LIMIT. */
uint64_t check_limit(lua_State *L, int index, const char *name, lua_Integer low);
void push_limit(lua_State *L, uint64_t limit);

int check_choice(lua_State *L, int index, const char *name, Choices *choices);
void check_function_or_nil(lua_State *L, int index, const char *name);
const char *check_string(lua_State *L, int index, const char *name);

uint64_t check_id(lua_State *L, const Vm *vm, int index); /* of a handle, freed or not */
Ref check_object(lua_State *L, const Vm *vm, int index);
Ref check_usable(lua_State *L, const Vm *vm, int index); /* to read or write its slots, or store */
Value check_value(lua_State *L, const Vm *vm, int index);
uint32_t check_slot(lua_State *L, const Vm *vm, int index, Ref object, uint32_t count);

static inline bool is_handle(lua_State *L, int index) {
    return lua_islightuserdata(L, index) && (uintptr_t)lua_touserdata(L, index) >= FIRST_HANDLE;
}

static inline void push_handle(lua_State *L, Handle handle) {
    lua_pushlightuserdata(L, (void *)(uintptr_t)handle); /* NOLINT(performance-no-int-to-ptr) */
}

static inline void push_ref(lua_State *L, Vm *vm, Ref ref) {
    if (ref == NIL)
        lua_pushnil(L);
    else
        push_handle(L, vm_handle(vm, ref));
}

/* ---- values.c ---- */

/* Pushes the table in that user value, making it if there is none. */
void push_user_table(lua_State *L, int user_value);

/* Says whether the entry on top of the stack, a key and a value, still matters. */
typedef bool EntryTest(lua_State *L, const Vm *vm);
EntryTest is_set; /* the value is not false */

/* The same, before a change. Never store nil in such a table: store false, which is dropped in due
 * course, along with whatever else `matters` rejects. */
void push_table_to_change(lua_State *L, int user_value, EntryTest *matters);

/* Pushes a userdata of zeros, with two user values. Its metamethods are among `methods`. */
void *push_object(lua_State *L, size_t size, const char *type, const luaL_Reg *methods);

/* Pushes a userdata that owns an empty Buffer, so that an error cannot leak it. */
Buffer *push_buffer(lua_State *L);

/* Pushes a userdata of zeros, and calls `release` on it when the method ends, however it does. */
void *push_scoped(lua_State *L, size_t size, const char *type, lua_CFunction release);

void set_integer(lua_State *L, const char *field, uint64_t value); /* in the table on top */
void set_string(lua_State *L, const char *field, const char *value);
void set_boolean(lua_State *L, const char *field, bool value);

/* ---- conclude.c ---- */

/* Runs the finalizers that are due. Then raises the error for `status`, or a finalizer's. */
void conclude_slowly(lua_State *L, Box *box, Status status);

/* Every call that can start a pause ends with this, after pushing its results. */
static inline void conclude(lua_State *L, Box *box, Status status) {
    if (status != STATUS_OK || vm_finalizers_due(box->vm) > 0) conclude_slowly(L, box, status);
}

/* Concludes a call that pushed an entry on the VM's stack, and returns that entry. */
static inline int return_top(lua_State *L, Box *box, Status status) {
    if (status == STATUS_OK) push_ref(L, box->vm, vm_peek(box->vm, 1));
    conclude(L, box, status);
    return 1;
}

typedef struct Attempts {
    uint64_t fewest_objects; /* that any has left; 0 before the first */
    int fruitless;           /* those that left no fewer */
} Attempts;

/* Whether the latest call was refused for a full heap, in which finalizers are due. */
bool can_finalize_for_room(const Box *box);
bool finalize_for_room(lua_State *L, Box *box, Attempts *attempts);

/* Garbage stays in the heap until its finalizer has run. So a call that finds no room runs those
 * that are due, and is made again, from its arguments, for as long as this returns true. */
static inline bool try_again(lua_State *L, Box *box, Status status, Attempts *attempts) {
    return status == STATUS_REFUSED && finalize_for_room(L, box, attempts);
}

/* For a call that reads as it goes, and so cannot be made again: does all that beforehand. */
void finalize_in_advance(lua_State *L);

/* ---- callbacks.c ---- */

Host host_for(Box *box);

/* Calls `function(vm, detail)` from within the core, with the VM locked against changes. */
Status call_back(Box *box, lua_CFunction function, const void *detail);

int let_hook_run(lua_State *L); /* does nothing but be called */

/* ---- The rest ---- */

Config check_options(lua_State *L, int index, int box_index); /* options.c */
int check_strategy(lua_State *L, int index, int collector);
const char *strategy_name(int strategy);
void push_names(lua_State *L, Choices *choices); /* catalog.c */
void push_record(lua_State *L, PauseRecord record);
void set_kind_and_cause(lua_State *L, PauseKind kind, Cause cause); /* figures.c */
void push_root_name(lua_State *L, Root root);                       /* chains.c */
void push_chain_text(lua_State *L);                                 /* of vm_take_chain() */
int run_lua_strategy(lua_State *L); /* marker.c; its argument is the VM */

void set_up_lua_collector(lua_State *L); /* collector.c; the new VM is at index 1 */

/* labels.c: each pushes a string or nil. */
void push_label(lua_State *L, uint64_t id);
void push_edge_name(lua_State *L, uint64_t id, uint32_t slot);

#endif

/* What the viewer needs: the collector's steps, and a look at the heap that disturbs nothing. */
#include "core/vm/watch.h"

#include "binding/binding.h"

/* watch(vm, f): logs the collector's steps from now on, and calls f() before each pause. */
static int watch(lua_State *L) {
    Vm *vm = box_to_change(L)->vm;
    luaL_checktype(L, 2, LUA_TFUNCTION);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, USER_WATCHER);
    vm_watch(vm);
    return 0;
}

/* clang-format off */
static const char *const type_names[EVENT_TYPES] = {
    [EVENT_PAUSE] = "pause",       [EVENT_PHASE] = "phase",       [EVENT_HANDOVER] = "handover",
    [EVENT_ABANDON] = "abandon",   [EVENT_MARK] = "mark",         [EVENT_PUSH] = "push",
    [EVENT_POP] = "pop",           [EVENT_SCANNED] = "scanned",   [EVENT_PREFETCH] = "prefetch",
    [EVENT_OVERFLOW] = "overflow", [EVENT_REVERSE] = "reverse",   [EVENT_RESTORE] = "restore",
    [EVENT_READ] = "read",         [EVENT_BARRIER] = "barrier",   [EVENT_COUNT] = "count",
    [EVENT_TRIAL] = "trial",       [EVENT_FINALIZE] = "finalize", [EVENT_CLEAR] = "clear",
    [EVENT_FREE] = "free",         [EVENT_COPY] = "copy",         [EVENT_MOVE] = "move",
    [EVENT_PROMOTE] = "promote",   [EVENT_AGE] = "age",           [EVENT_LINES] = "lines",
    [EVENT_HOLE] = "hole",         [EVENT_CLEAN] = "clean",       [EVENT_REUSE] = "reuse",
    [EVENT_OPEN] = "open",         [EVENT_SPARSE] = "sparse",
};

static const char *const phase_names[PHASES] = {
    [PHASE_MARK] = "mark",       [PHASE_MARK_YOUNG] = "mark-young", [PHASE_COPY] = "copy",
    [PHASE_TRIAL] = "trial",     [PHASE_SWEEP] = "sweep",           [PHASE_FLIP] = "flip",
    [PHASE_COMPACT] = "compact", [PHASE_EVACUATE] = "evacuate",     [PHASE_IDLE] = "idle",
};

static const char *const reason_names[REASONS] = {
    [REASON_SLOT] = "slot",           [REASON_ROOT] = "root",
    [REASON_STACK] = "stack",         [REASON_OPERAND] = "operand",
    [REASON_EPHEMERON] = "ephemeron", [REASON_REMEMBERED] = "remembered",
    [REASON_COUNT] = "count",         [REASON_BARRIER] = "barrier",
    [REASON_NEW] = "new",             [REASON_NEW_SLOT] = "new-slot",
    [REASON_UNREAD] = "unread",       [REASON_SUSPECT] = "suspect",
    [REASON_STORED] = "stored",       [REASON_OVERWRITTEN] = "overwritten",
    [REASON_READ] = "read",           [REASON_KEPT] = "kept",
    [REASON_RESCAN] = "rescan",       [REASON_REMEMBER] = "remember",
    [REASON_UNMARKED] = "unmarked",   [REASON_UNCOPIED] = "uncopied",
    [REASON_REST] = "rest",           [REASON_FAILED] = "failed",
    [REASON_RESTART] = "restart",     [REASON_RETRY] = "retry",
};
/* clang-format on */

static void push_event(lua_State *L, const Event *event) {
    lua_createtable(L, 0, 4);
    set_string(L, "type", type_names[event->type]);
    set_integer(L, "id", event->id);
    set_integer(L, "other", event->type == EVENT_PAUSE ? 0 : event->other);
    if (event->reason != REASON_NONE) set_string(L, "reason", reason_names[event->reason]);
    if (event->parent) set_integer(L, "parent", event->parent);
    if (event->slot) set_integer(L, "slot", event->slot);
    if (event->size) set_integer(L, "start", event->start);
    if (event->size) set_integer(L, "size", event->size);
    if (event->type == EVENT_PHASE) set_string(L, "phase", phase_names[event->detail]);
    if (event->type == EVENT_MARK && event->reason == REASON_COUNT)
        set_integer(L, "inside", event->detail);
    if (event->type == EVENT_PAUSE)
        set_kind_and_cause(L, (PauseKind)event->detail, (Cause)event->other);
}

/* events(vm): the steps since the last call, and whether that is all of them. */
static int events(lua_State *L) {
    to_box(L);
    Buffer *buffer = push_buffer(L);
    size_t count;
    bool complete = vm_take_events(vm_to_read(L), buffer, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_event(L, (Event *)buffer->data + i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    buffer_free(buffer);
    lua_pushboolean(L, complete);
    return 2;
}

/* cells(vm, obj): how many cells of 8 bytes it takes. */
static int cells(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    lua_pushinteger(L, vm_cell_count(vm, check_object(L, vm, 2)));
    return 1;
}

/* cell_range(vm): the address of cell 0, and of the end of the cells. */
static int cell_range(lua_State *L) {
    Range range = vm_cell_range(vm_to_read(L));
    lua_pushinteger(L, (lua_Integer)range.start);
    lua_pushinteger(L, (lua_Integer)range.end);
    return 2;
}

/* age(vm, obj): whether it is old, and otherwise the collections that it has survived. */
static int age(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    Ref object = check_object(L, vm, 2);
    lua_pushboolean(L, vm_is_old(vm, object));
    lua_pushinteger(L, (lua_Integer)vm_age(vm, object));
    return 2;
}

/* is_marking(vm): whether a marker written in Lua is running. */
static int is_marking(lua_State *L) {
    lua_pushboolean(L, vm_host_is_marking(vm_to_read(L)));
    return 1;
}

/* roots(vm): every root that is not nil, as { object, via }. */
static int roots(lua_State *L) {
    to_box(L);
    lua_newtable(L);
    Root root;
    lua_Integer count = 0;
    for (size_t i = 0; vm_root_at(vm_to_read(L), i, &root); i++) {
        if (root.ref == NIL) continue;
        Handle handle = vm_handle(vm_to_read(L), root.ref);
        lua_createtable(L, 0, 2);
        push_handle(L, handle);
        lua_setfield(L, -2, "object");
        push_root_name(L, root);
        lua_setfield(L, -2, "via");
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

/* slot(vm, obj, slot): like vm:get, but past the read barrier; and the edge's name, if any. */
static int slot(lua_State *L) {
    Vm *vm = vm_to_read(L);
    Ref object = check_object(L, vm, 2);
    uint32_t index = check_slot(L, vm, 3, object, vm_slot_count(vm, object));
    push_ref(L, vm, vm_slot(vm, object, index));
    push_edge_name(L, vm_id(vm, object), index);
    return 2;
}

/* reachable(vm, objects): vm:is_reachable for each of a list, in one walk of the heap. */
static int reachable(lua_State *L) {
    to_box(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t count = lua_rawlen(L, 2);
    lua_settop(L, 2);
    Ref *objects = lua_newuserdatauv(L, count * (sizeof(Ref) + sizeof(bool)), 0);
    bool *answers = (bool *)(objects + count);
    const Vm *vm = vm_to_read(L);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        objects[i] = check_object(L, vm, lua_gettop(L));
        lua_pop(L, 1);
    }
    check_status(L, vm_are_reachable(vm, objects, count, answers));
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_pushboolean(L, answers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int return_all(lua_State *L, int outcome, lua_KContext context) {
    (void)outcome;
    (void)context;
    return lua_gettop(L);
}

static int call_relayed(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
    return lua_gettop(L);
}

/* relay(f): a C function that calls f. A tail call to it keeps the caller's frame, and so `f` can
 * always tell which line called it, as a method in C can. */
static int relay(lua_State *L) {
    lua_settop(L, 1);
    lua_pushcclosure(L, call_relayed, 1);
    return 1;
}

const luaL_Reg watch_functions[] = {
    {"watch", watch},           {"events", events}, {"roots", roots}, {"slot", slot},
    {"reachable", reachable},   {"relay", relay},   {"cells", cells}, {"is_marking", is_marking},
    {"cell_range", cell_range}, {"age", age},       {NULL, NULL},
};

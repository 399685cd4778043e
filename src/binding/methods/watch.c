/* What the viewer needs: the collector's steps, and a look at the heap that disturbs nothing. */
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

/* events(vm): the steps since the last call, and whether that is all of them. */
static int events(lua_State *L) {
    static const char *const names[EVENT_TYPES] = {
        "mark",    "push",    "pop",  "scanned", "prefetch", "overflow",
        "reverse", "restore", "read", "barrier", "count",    "trial",
        "doom",    "clear",   "free", "move",    "abandon"};
    to_box(L);
    Block *block = push_block(L);
    size_t count;
    bool complete = vm_take_events(vm_to_read(L), block, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        const Event *event = (Event *)block->data + i;
        lua_createtable(L, 0, 4);
        set_string(L, "type", names[event->type]);
        set_integer(L, "id", event->id);
        set_integer(L, "slot", event->slot + 1);
        set_integer(L, "other", event->other);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    block_free(block);
    lua_pushboolean(L, complete);
    return 2;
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
    {"watch", watch},         {"events", events}, {"roots", roots}, {"slot", slot},
    {"reachable", reachable}, {"relay", relay},   {NULL, NULL},
};

/* The `heap` that a strategy written in Lua is given.
 * It and its iterators carry the number of their marking, and work only while that lasts. */
#include "binding/binding.h"

#define HEAP_TYPE "gcsim.heap"
#define FLAGS_TYPE "gcsim.flags"

typedef struct View {
    const Box *box; /* kept alive by the view's user value */
    lua_Integer marking;
    Map *flags; /* the objects whose spare bit is set; freed when the marking ends */
} View;

static Vm *vm_of_view(lua_State *L, const View *view) {
    if (!view->box->vm || view->box->markings != view->marking)
        raise_error(L, "this heap was valid only during the call of its strategy");
    return view->box->vm;
}

static Vm *check_heap(lua_State *L) {
    const View *view = luaL_testudata(L, 1, HEAP_TYPE);
    if (!view)
        raise_error(L,
                    "expected the heap, got %s (call its methods with ':', as in heap:mark(obj))",
                    describe(L, 1));
    return vm_of_view(L, view);
}

static int mark(lua_State *L) {
    Vm *vm = check_heap(L);
    lua_pushboolean(L, hosted_mark(vm, check_object(L, vm, 2)));
    return 1;
}

static int is_marked(lua_State *L) {
    const Vm *vm = check_heap(L);
    lua_pushboolean(L, hosted_is_marked(vm, check_object(L, vm, 2)));
    return 1;
}

static int kind(lua_State *L) {
    lua_pushstring(L, kind_names[kind_of(check_object(L, check_heap(L), 2))]);
    return 1;
}

static int id(lua_State *L) {
    const Vm *vm = check_heap(L);
    lua_pushinteger(L, (lua_Integer)vm_id(vm, check_object(L, vm, 2)));
    return 1;
}

static int label(lua_State *L) {
    const Vm *vm = check_heap(L);
    uint64_t object_id = vm_id(vm, check_object(L, vm, 2));
    lua_getiuservalue(L, 1, 1);
    lua_replace(L, 1); /* push_label looks for the VM there */
    push_label(L, object_id);
    return 1;
}

static int slots(lua_State *L) {
    const Vm *vm = check_heap(L);
    lua_pushinteger(L, hosted_slot_count(vm, check_object(L, vm, 2)));
    return 1;
}

static int get(lua_State *L) {
    Vm *vm = check_heap(L);
    Ref object = check_object(L, vm, 2);
    uint32_t slot = check_slot(L, vm, 3, object, hosted_slot_count(vm, object));
    push_ref(L, vm, hosted_get(vm, object, slot));
    return 1;
}

static int set(lua_State *L) {
    Vm *vm = check_heap(L);
    Ref object = check_object(L, vm, 2);
    uint32_t slot = check_slot(L, vm, 3, object, hosted_slot_count(vm, object));
    check_status(L, hosted_set(vm, object, slot, lua_isnil(L, 4) ? NIL : check_object(L, vm, 4)));
    return 0;
}

/* ---- The spare bit of each object, which pointer reversal needs beside the mark ---- */

static Map *flags_of_heap(lua_State *L) {
    return ((const View *)lua_touserdata(L, 1))->flags;
}

static int flag(lua_State *L) {
    Ref object = check_object(L, check_heap(L), 2);
    lua_pushboolean(L, map_get(flags_of_heap(L), object) != 0);
    return 1;
}

static int set_flag(lua_State *L) {
    Ref object = check_object(L, check_heap(L), 2);
    if (!lua_isboolean(L, 3)) raise_error(L, "a flag is true or false, not %s", describe(L, 3));
    if (!lua_toboolean(L, 3))
        map_take(flags_of_heap(L), object);
    else if (!map_put(flags_of_heap(L), object, 1))
        check_status(L, STATUS_NO_MEMORY);
    return 0;
}

static int free_flags(lua_State *L) {
    map_free(luaL_checkudata(L, 1, FLAGS_TYPE));
    return 0;
}

/* ---- Iterators. Nothing moves during a marking, so they can keep Refs. ---- */

enum { ITERATOR_VIEW = 1, ITERATOR_POSITION, ITERATOR_OBJECT };

static Vm *iterator_vm(lua_State *L) {
    return vm_of_view(L, lua_touserdata(L, lua_upvalueindex(ITERATOR_VIEW)));
}

static size_t iterator_number(lua_State *L, int upvalue) {
    return (size_t)lua_tointeger(L, lua_upvalueindex(upvalue));
}

static int yield_object(lua_State *L, Vm *vm, Ref object, size_t position) {
    lua_pushinteger(L, (lua_Integer)position);
    lua_replace(L, lua_upvalueindex(ITERATOR_POSITION));
    push_ref(L, vm, object);
    return 1;
}

static int next_root(lua_State *L) {
    Vm *vm = iterator_vm(L);
    size_t position = iterator_number(L, ITERATOR_POSITION);
    Ref root = hosted_next_root(vm, &position);
    return yield_object(L, vm, root, position);
}

static int next_child(lua_State *L) {
    Vm *vm = iterator_vm(L);
    Ref object = (Ref)iterator_number(L, ITERATOR_OBJECT), child = NIL;
    uint32_t slot = (uint32_t)iterator_number(L, ITERATOR_POSITION);
    while (child == NIL && slot < hosted_slot_count(vm, object))
        child = hosted_get(vm, object, slot++);
    return yield_object(L, vm, child, slot);
}

static int next_object(lua_State *L) {
    Vm *vm = iterator_vm(L);
    Ref last = (Ref)iterator_number(L, ITERATOR_POSITION), object = vm_next_object(vm, last);
    return yield_object(L, vm, object, object != NIL ? object : last);
}

static int return_iterator(lua_State *L, lua_CFunction next, Ref object) {
    lua_pushvalue(L, 1);
    lua_pushinteger(L, 0);
    lua_pushinteger(L, object);
    lua_pushcclosure(L, next, 3);
    return 1;
}

static int roots(lua_State *L) {
    check_heap(L);
    return return_iterator(L, next_root, NIL);
}

static int children(lua_State *L) {
    return return_iterator(L, next_child, check_object(L, check_heap(L), 2));
}

static int objects(lua_State *L) {
    check_heap(L);
    return return_iterator(L, next_object, NIL);
}

int run_lua_strategy(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"mark", mark},         {"is_marked", is_marked},
        {"kind", kind},         {"slots", slots},
        {"get", get},           {"set", set},
        {"roots", roots},       {"children", children},
        {"objects", objects},   {"id", id},
        {"label", label},       {"flag", flag},
        {"set_flag", set_flag}, {NULL, NULL},
    };
    const Box *box = to_box(L);
    Map *flags = push_scoped(L, sizeof *flags, FLAGS_TYPE, free_flags);
    lua_getiuservalue(L, 1, USER_STRATEGY);
    View *view = lua_newuserdatauv(L, sizeof *view, 1);
    *view = (View){box, box->markings, flags};
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    if (luaL_newmetatable(L, HEAP_TYPE)) {
        luaL_newlib(L, methods);
        lua_setfield(L, -2, "__index");
        set_string(L, "__metatable", HEAP_TYPE);
    }
    lua_setmetatable(L, -2);
    lua_call(L, 1, 0);
    return 0;
}

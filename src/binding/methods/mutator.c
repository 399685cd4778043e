/* The methods with which a script builds and changes its heap. */
#include "binding/binding.h"

#define MAX_CHURN 100000000000

/* Sets `status` to that of a call that allocates, made as often as try_again asks. */
#define ALLOCATE(status, call)                                                                \
    for (Attempts attempts = {0}; (status) = (call), try_again(L, box, status, &attempts);) { \
    }

/* Only an integer is allocated, so no Ref is used after a finalizer has run. */
static int push_value(lua_State *L, Box *box, Value value) {
    Status status;
    ALLOCATE(status, vm_push(box->vm, value));
    return return_top(L, box, status);
}

static int push_int(lua_State *L) {
    Box *box = box_to_change(L);
    Value value = {.is_integer = true,
                   .integer = check_integer(L, 2, "n", LUA_MININTEGER, LUA_MAXINTEGER)};
    return push_value(L, box, value);
}

static int push(lua_State *L) {
    Box *box = box_to_change(L);
    return push_value(L, box, check_value(L, box->vm, 2));
}

static void need_entries(lua_State *L, const Vm *vm, const char *method, lua_Integer count) {
    if ((size_t)count > vm_height(vm))
        raise_error(L, "%s needs a stack of height %I, but its height is %I", method, count,
                    (lua_Integer)vm_height(vm));
}

/* They stand in for their integers in the next attempt, so that ids do not depend on the heap. */
static void keep_new_ints(lua_State *L, Vm *vm) {
    for (int i = 0; i < OPERANDS; i++) {
        if (vm_refused_operand(vm, i) == NIL) continue;
        push_ref(L, vm, vm_refused_operand(vm, i));
        lua_replace(L, 2 + i);
    }
}

static Status join_arguments(lua_State *L, const Box *box, Kind kind) {
    Value first = check_value(L, box->vm, 2);
    Value second = kind == KIND_WEAK ? (Value){.ref = NIL} : check_value(L, box->vm, 3);
    Status status = vm_push_two(box->vm, kind, first, second);
    if (status == STATUS_REFUSED && can_finalize_for_room(box)) keep_new_ints(L, box->vm);
    return status;
}

static int push_from_arguments(lua_State *L, Box *box, Kind kind) {
    Status status;
    ALLOCATE(status, join_arguments(L, box, kind));
    return return_top(L, box, status);
}

static Status join_top_two(lua_State *L, Vm *vm) {
    need_entries(L, vm, "push_pair", 2);
    return vm_join_top_two(vm);
}

static int push_pair(lua_State *L) {
    Box *box = box_to_change(L);
    int values = lua_gettop(L) - 1;
    if (values == 2) return push_from_arguments(L, box, KIND_PAIR);
    if (values != 0) raise_error(L, "push_pair takes two values or none, got %d", values);
    Status status;
    ALLOCATE(status, join_top_two(L, box->vm));
    return return_top(L, box, status);
}

static int push_ephemeron(lua_State *L) {
    return push_from_arguments(L, box_to_change(L), KIND_EPHEMERON);
}

static int push_weak(lua_State *L) {
    return push_from_arguments(L, box_to_change(L), KIND_WEAK);
}

static int push_new_record(lua_State *L) {
    Box *box = box_to_change(L);
    lua_Integer slots = check_integer(L, 2, "slots", 0, MAX_SLOTS);
    lua_Integer bytes = opt_integer(L, 3, "bytes", 0, MAX_RECORD_BYTES, 8 + 8 * slots);
    Status status;
    ALLOCATE(status, vm_push_record(box->vm, (uint32_t)slots, (uint64_t)bytes));
    return return_top(L, box, status);
}

static int build(lua_State *L) {
    Box *box = box_to_change(L);
    int shape = check_choice(L, 2, "shape", shape_choice);
    lua_Integer pairs = check_integer(L, 3, "n", 1, MAX_CELLS - 1);
    lua_Integer seed = opt_integer(L, 4, "seed", LUA_MININTEGER, LUA_MAXINTEGER, 1);
    Status status;
    ALLOCATE(status, vm_build(box->vm, shape, (uint32_t)pairs, (uint64_t)seed));
    return return_top(L, box, status);
}

/* Takes the rounds that it did off `left`, also if it fails. */
static Status churn_some(Vm *vm, uint64_t *left) {
    enum { ROUNDS_BETWEEN_CALLS = 1 << 20 };
    uint64_t before = vm_last_id(vm);
    Status status = vm_churn(vm, least(*left, ROUNDS_BETWEEN_CALLS));
    *left -= vm_last_id(vm) - before;
    return status;
}

/* In pieces, so that Ctrl-C is heard also where there are no pauses. */
static int churn(lua_State *L) {
    Box *box = box_to_change(L);
    uint64_t left = (uint64_t)check_integer(L, 2, "n", 0, MAX_CHURN);
    Status status = STATUS_OK;
    while (left > 0) {
        ALLOCATE(status, churn_some(box->vm, &left));
        if (status != STATUS_OK || left == 0) break;
        lua_pushcfunction(L, let_hook_run);
        lua_call(L, 0, 0);
        box_to_change(L);
    }
    conclude(L, box, status);
    return 0;
}

static int pop(lua_State *L) {
    Vm *vm = box_to_change(L)->vm;
    lua_Integer count = lua_gettop(L) == 1 ? 1 : opt_integer(L, 2, "n", 0, LUA_MAXINTEGER, 1);
    need_entries(L, vm, "pop", count);
    push_ref(L, vm, vm_height(vm) > 0 ? vm_peek(vm, 1) : NIL);
    vm_pop(vm, (size_t)count);
    return 1;
}

static int peek(lua_State *L) {
    Vm *vm = vm_to_read(L);
    lua_Integer depth = opt_integer(L, 2, "the stack index i", 1, LUA_MAXINTEGER, 1);
    need_entries(L, vm, "peek", depth);
    push_ref(L, vm, vm_peek(vm, (size_t)depth));
    return 1;
}

static int height(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)vm_height(vm_to_read(L)));
    return 1;
}

static int leave_scope(lua_State *L, int outcome, lua_KContext earlier) {
    bool failed = outcome != LUA_OK && outcome != LUA_YIELD;
    if (failed && !to_box(L)->vm) return lua_error(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    Vm *vm = box_to_change(L)->vm;
    if (vm_height(vm) > (size_t)earlier) vm_pop(vm, vm_height(vm) - (size_t)earlier);
    if (failed) return lua_error(L);

    int last = lua_gettop(L);
    for (int i = 2; i <= last; i++)
        if (is_handle(L, i)) check_usable(L, vm, i);
    size_t kept = vm_height(vm);
    for (int i = 2; i <= last; i++) {
        if (!is_handle(L, i) && !lua_isnil(L, i)) continue;
        Status status = vm_push(vm, check_value(L, vm, i));
        if (status != STATUS_OK) vm_pop(vm, vm_height(vm) - kept);
        check_status(L, status);
    }
    return last - 1;
}

static int scope(lua_State *L) {
    lua_KContext earlier = (lua_KContext)vm_height(box_to_change(L)->vm);
    if (!lua_isfunction(L, 2)) raise_error(L, "scope needs a function, got %s", describe(L, 2));
    int outcome = lua_pcallk(L, lua_gettop(L) - 2, LUA_MULTRET, 0, earlier, leave_scope);
    return leave_scope(L, outcome, earlier);
}

static int get(lua_State *L) {
    Vm *vm = vm_to_read(L);
    Ref object = check_usable(L, vm, 2);
    push_ref(L, vm, vm_get(vm, object, check_slot(L, vm, 3, object, vm_slot_count(vm, object))));
    return 1;
}

static Status write_slot(lua_State *L, Vm *vm, Value *value) {
    Ref object = check_usable(L, vm, 2);
    uint32_t slot = check_slot(L, vm, 3, object, vm_slot_count(vm, object));
    *value = check_value(L, vm, 4);
    return vm_set(vm, object, slot, *value);
}

static int set(lua_State *L) {
    Box *box = box_to_change(L);
    Value value;
    Status status;
    ALLOCATE(status, write_slot(L, box->vm, &value));
    if (value.is_integer) conclude(L, box, status);
    return 0;
}

/* The root that has the name at index 2. The table of names is on top. */
static RootId find_root(lua_State *L) {
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
    RootId id = (RootId)lua_tointeger(L, -1);
    lua_pop(L, 1);
    return id;
}

static int root(lua_State *L) {
    vm_to_read(L);
    check_string(L, 2, "a root's name");
    push_user_table(L, USER_ROOTS);
    RootId id = find_root(L);
    Vm *vm = vm_to_read(L);
    push_ref(L, vm, id == NO_ROOT ? NIL : vm_root(vm, id));
    return 1;
}

/* Adds or removes both of a root's entries in the table of names, which is on top. */
static void name_root(lua_State *L, RootId id, bool named) {
    lua_pushvalue(L, 2);
    named ? lua_pushinteger(L, id) : lua_pushboolean(L, false);
    lua_rawset(L, -3);
    named ? lua_pushvalue(L, 2) : lua_pushboolean(L, false);
    lua_rawseti(L, -2, id);
}

static Status write_root(lua_State *L) {
    push_table_to_change(L, USER_ROOTS, is_set);
    RootId id = find_root(L);
    Vm *vm = box_to_change(L)->vm;
    Status status = STATUS_OK;
    if (!lua_isnil(L, 3)) {
        status = vm_set_root(vm, &id, check_value(L, vm, 3));
        if (status == STATUS_OK) name_root(L, id, true);
    } else if (id != NO_ROOT) {
        vm_remove_root(vm, id);
        name_root(L, id, false);
    }
    if (status != STATUS_HOST) lua_pop(L, 1); /* or else an error is on top */
    return status;
}

static int set_root(lua_State *L) {
    Box *box = box_to_change(L);
    bool allocates = check_value(L, box->vm, 3).is_integer;
    check_string(L, 2, "a root's name");
    Status status;
    ALLOCATE(status, write_root(L));
    if (allocates)
        conclude(L, box, status);
    else
        check_status(L, status);
    return 0;
}

const luaL_Reg mutator_methods[] = {
    {"push", push},
    {"push_int", push_int},
    {"push_pair", push_pair},
    {"push_record", push_new_record},
    {"push_weak", push_weak},
    {"push_ephemeron", push_ephemeron},
    {"build", build},
    {"churn", churn},
    {"pop", pop},
    {"peek", peek},
    {"height", height},
    {"scope", scope},
    {"get", get},
    {"set", set},
    {"root", root},
    {"set_root", set_root},
    {NULL, NULL},
};

/* When finalizers run: as a method ends, before any error is raised, and when the heap is full. */
#include "binding/binding.h"

enum { MAX_FINALIZER_ROUNDS = 10000 }; /* finalizers that keep making more go on in a later call */
enum { MAX_FRUITLESS_ATTEMPTS = 4 };   /* nor can they keep a call from giving up */

/* Pushes what the table has for that id, and removes it there. True if that is a function. */
static bool take_finalizer(lua_State *L, lua_Integer id) {
    lua_getiuservalue(L, 1, USER_FINALIZERS);
    bool is_set = lua_rawgeti(L, -1, id) == LUA_TFUNCTION;
    if (is_set) {
        lua_pushboolean(L, false);
        lua_rawseti(L, -3, id);
    }
    lua_remove(L, -2);
    return is_set;
}

/* The object stays a root until its finalizer has returned. An error stays on the stack. */
static bool run_next_finalizer(lua_State *L, Box *box) {
    RootId root = vm_next_finalizer(box->vm);
    Ref object = vm_root(box->vm, root);
    lua_Integer id = (lua_Integer)vm_id(box->vm, object);
    int outcome = LUA_OK;
    if (take_finalizer(L, id)) {
        vm_set_finalizable(box->vm, object, false); /* in case it was set again while it waited */
        push_ref(L, box->vm, object);
        outcome = lua_pcall(L, 1, 0, 0);
    } else {
        lua_pop(L, 1);
    }
    if (box->vm) vm_remove_root(box->vm, root);
    return outcome == LUA_OK;
}

/* All of them run, whichever fail. Only the first error of the call is kept, on top. */
static bool run_finalizers(lua_State *L, Box *box, bool failed) {
    box->in_finalizer = true;
    for (int rounds = 0; box->vm && rounds < MAX_FINALIZER_ROUNDS;) {
        size_t due = vm_finalizers_due(box->vm);
        if (due == 0) break;
        if (!run_next_finalizer(L, box)) {
            if (failed) lua_pop(L, 1);
            failed = true;
        }
        rounds += box->vm && vm_finalizers_due(box->vm) >= due;
    }
    box->in_finalizer = false;
    return failed;
}

/* Finalizers never nest. With no room for them on the C stack, they wait for a later call. */
static bool may_finalize(const Box *box) {
    return !box->in_finalizer && !c_stack_is_short();
}

void conclude_slowly(lua_State *L, Box *box, Status status) {
    bool failed = status != STATUS_OK;
    if (failed) push_failure(L, status);
    if (may_finalize(box)) failed = run_finalizers(L, box, failed);
    if (failed) lua_error(L);
}

/* ---- A full heap ---- */

/* A finalizer may let go of the next object that has one, so a chain needs many attempts. */
static bool is_worth_another(Attempts *attempts, const Vm *vm) {
    if (attempts->fewest_objects > 0 && vm_count(vm) >= attempts->fewest_objects)
        return ++attempts->fruitless < MAX_FRUITLESS_ATTEMPTS;
    attempts->fewest_objects = vm_count(vm);
    return true;
}

bool can_finalize_for_room(const Box *box) {
    return vm_error(box->vm)->kind == ERROR_OUT_OF_MEMORY && vm_finalizers_due(box->vm) > 0 &&
           may_finalize(box);
}

/* A finalizer may collect, so the call's operands are roots meanwhile. */
bool finalize_for_room(lua_State *L, Box *box, Attempts *attempts) {
    if (!can_finalize_for_room(box) || !is_worth_another(attempts, box->vm)) return false;
    RootId held[OPERANDS] = {NO_ROOT};
    Status status = STATUS_OK;
    for (int i = 0; i < OPERANDS && status == STATUS_OK; i++) {
        Root operand = {.kind = ROOT_OPERAND, .ref = vm_refused_operand(box->vm, i)};
        if (operand.ref != NIL) status = vm_add_root(box->vm, operand, &held[i]);
    }
    bool failed = status == STATUS_OK && run_finalizers(L, box, false);
    for (int i = OPERANDS; box->vm && i-- > 0;)
        if (held[i] != NO_ROOT) vm_remove_root(box->vm, held[i]);
    if (failed) lua_error(L);
    check_status(L, status);
    box_to_change(L);
    return true;
}

static bool has_finalizers(lua_State *L) {
    int top = lua_gettop(L);
    bool found = false;
    if (lua_getiuservalue(L, 1, USER_FINALIZERS) == LUA_TTABLE)
        for (lua_pushnil(L); !found && lua_next(L, -2); lua_pop(L, 1))
            found = lua_isfunction(L, -1);
    lua_settop(L, top);
    return found;
}

void finalize_in_advance(lua_State *L) {
    Box *box = box_to_change(L);
    const Config *config = vm_config(box->vm);
    if ((config->heap_size == 0 && config->max_heap == NO_LIMIT) || !may_finalize(box)) return;
    Attempts attempts = {0};
    for (bool goes_on = true; goes_on && has_finalizers(L); box_to_change(L)) {
        PauseRecord record;
        Status status = vm_pause(box->vm, PAUSE_FULL, &record);
        goes_on = vm_finalizers_due(box->vm) > 0 && is_worth_another(&attempts, box->vm);
        conclude(L, box, status);
    }
}

/* How a method ends: the finalizers that are due run, and then any error is raised. */
#include "binding/binding.h"

enum { MAX_FINALIZER_ROUNDS = 10000 }; /* finalizers that keep making more go on in a later call */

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

void conclude_slowly(lua_State *L, Box *box, Status status) {
    bool failed = status != STATUS_OK;
    if (failed) push_failure(L, status);
    /* With no room for them, the finalizers wait for a later call. */
    if (!box->in_finalizer && !c_stack_is_short()) failed = run_finalizers(L, box, failed);
    if (failed) lua_error(L);
}

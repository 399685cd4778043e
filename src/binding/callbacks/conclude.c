/* How a method ends: the finalizers that are due run, and then any error is raised. */
#include "binding/binding.h"

enum { MAX_FINALIZER_ROUNDS = 10000 }; /* finalizers that keep making more go on in a later call */

static void push_failure(lua_State *L, Status status) {
    if (status == STATUS_HOST) return;
    if (status == STATUS_NO_MEMORY) {
        push_error(L, "out of memory: the machine has no more to give");
        return;
    }
    /* Copied first: making a Lua string may close the VM. */
    char message[MAX_MESSAGE];
    (void)snprintf(message, sizeof message, "%s", vm_message(vm_to_read(L)));
    if (status == STATUS_LOST) {
        push_chain_text(L);
        push_error(L, "%s: %s", message, lua_tostring(L, -1));
    } else {
        push_error(L, "%s", message);
    }
}

void check_status(lua_State *L, Status status) {
    if (status == STATUS_OK) return;
    push_failure(L, status);
    lua_error(L);
}

/* The object stays a root until its finalizer has returned. An error stays on the stack. */
static bool run_next_finalizer(lua_State *L, Box *box, int finalizers) {
    RootId root = vm_next_finalizer(box->vm);
    Ref object = vm_root(box->vm, root);
    lua_Integer id = (lua_Integer)vm_id(box->vm, object);
    int outcome = LUA_OK;
    if (lua_rawgeti(L, finalizers, id) == LUA_TFUNCTION) {
        lua_pushnil(L);
        lua_rawseti(L, finalizers, id);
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
    lua_getiuservalue(L, 1, USER_FINALIZERS);
    int finalizers = lua_gettop(L);
    if (failed) lua_pushvalue(L, -2);
    box->in_finalizer = true;
    for (int rounds = 0; box->vm && rounds < MAX_FINALIZER_ROUNDS;) {
        size_t due = vm_finalizers_due(box->vm);
        if (due == 0) break;
        if (!run_next_finalizer(L, box, finalizers)) {
            if (failed) lua_pop(L, 1);
            failed = true;
        }
        rounds += box->vm && vm_finalizers_due(box->vm) >= due;
    }
    box->in_finalizer = false;
    lua_remove(L, finalizers);
    return failed;
}

void conclude_slowly(lua_State *L, Box *box, Status status) {
    bool failed = status != STATUS_OK;
    if (failed) push_failure(L, status);
    /* With no room for them, the finalizers wait for a later call. */
    if (!box->in_finalizer && !c_stack_is_short()) failed = run_finalizers(L, box, failed);
    if (failed) lua_error(L);
}

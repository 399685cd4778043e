/* A finished tape, and its methods. */
#include "binding/tape/tape.h"

static const char tape_type[] = "gcsim.tape";

/* The interpreter answers Ctrl-C by setting a hook. */
static Status poll_for_hook(void *context) {
    Box *box = context;
    return lua_gethookmask(box->L) & LUA_MASKCALL ? call_back(box, let_hook_run, NULL) : STATUS_OK;
}

TapeBox *check_replay(lua_State *L) {
    TapeBox *owner = luaL_checkudata(L, 1, tape_type);
    lua_pushvalue(L, 1);
    lua_copy(L, 2, 1);
    lua_replace(L, 2);
    const Box *box = box_to_change(L);
    if (!owner->tape.code.data) raise_error(L, "the tape is closed");
    if (!vm_is_new(box->vm)) raise_error(L, "a tape can be replayed only in a new VM");
    return owner;
}

void conclude_replay(lua_State *L, Box *box, Status status) {
    const Error *error = vm_error(box->vm);
    if (status == STATUS_REFUSED && error->kind == ERROR_FREED) {
        push_handle(L, vm_handle_of_id(box->vm, error->object));
        check_usable(L, box->vm, -1); /* raises what it would have raised in the script */
    }
    conclude(L, box, status);
}

static int replay(lua_State *L) {
    lua_settop(L, 2);
    TapeBox *owner = check_replay(L);
    Box *box = to_box(L);
    owner->replays++;
    Status status = vm_play(box->vm, &owner->tape, poll_for_hook);
    owner->replays--;
    conclude_replay(L, box, status);
    return 0;
}

static int bytes(lua_State *L) {
    const TapeBox *owner = luaL_checkudata(L, 1, tape_type);
    lua_pushinteger(L, (lua_Integer)tape_bytes(&owner->tape));
    return 1;
}

static int close_tape(lua_State *L) {
    TapeBox *owner = luaL_checkudata(L, 1, tape_type);
    if (owner->replays > 0) raise_error(L, "the tape is being replayed");
    tape_free(&owner->tape);
    return 0;
}

Tape *push_tape(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"replay", replay},      {"start", start_replay}, {"bytes", bytes}, {"close", close_tape},
        {"__close", close_tape}, {"__gc", close_tape},    {NULL, NULL}};
    TapeBox *owner = push_object(L, sizeof *owner, tape_type, methods);
    return &owner->tape;
}

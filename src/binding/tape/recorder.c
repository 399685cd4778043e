/* Recording a script. Each function that core.record_tape() hands out calls one of the VM's own
 * methods, and then notes what that did. So no other VM pays for the tape.
 *
 * The script holds a stand-in, and never the VM, so that no call can pass unnoted. */
#include <string.h>

#include "binding/import/files.h"
#include "binding/tape/tape.h"

static const char recording_type[] = "gcsim.recording";

enum { CHURN_PIECE = 1 << 20 }; /* as vm:churn() cuts it */

/* The upvalues of a noting method. */
enum { UP_RECORDING = 1, UP_VM, UP_STAND_IN, UP_METHOD, UP_ENTRY };

typedef struct Recording {
    Recorder recorder;
    bool is_over;
    const char *running; /* the method that has been called, and has not returned */
    const char *failed;  /* one that never did */
    bool has_read_weak_slot;
} Recording;

/* ---- What each method did ----
 *
 * It has returned, so its arguments are right. They are on the stack, below its result. */

typedef struct Returned {
    lua_State *L;
    Recording *recording;
    Vm *vm;
    int last_argument;
    RootId root_before; /* for set_root */
} Returned;

static void note(const Returned *r, TapeCall call) {
    recorder_note(&r->recording->recorder, &call);
}

static void note_push(const Returned *r, TapeCall call) {
    call.result = vm_peek(r->vm, 1);
    note(r, call);
}

static Value value_at(const Returned *r, int index) {
    return check_value(r->L, r->vm, index);
}

static uint64_t number_at(const Returned *r, int index, uint64_t otherwise) {
    bool is_given = index <= r->last_argument && !lua_isnil(r->L, index);
    return is_given ? (uint64_t)lua_tointeger(r->L, index) : otherwise;
}

static uint32_t slot_at(const Returned *r, int index, Ref object) {
    return check_slot(r->L, r->vm, index, object, vm_slot_count(r->vm, object));
}

static RootId root_named(lua_State *L) {
    push_user_table(L, USER_ROOTS);
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
    RootId id = (RootId)lua_tointeger(L, -1);
    lua_pop(L, 2);
    return id;
}

static void did_push(const Returned *r) {
    note_push(r, (TapeCall){OP_PUSH, .values = {value_at(r, 2)}});
}

static void did_push_pair(const Returned *r) {
    if (r->last_argument == 1)
        note_push(r, (TapeCall){.op = OP_JOIN});
    else if (lua_isnil(r->L, 2) && lua_isnil(r->L, 3))
        note_push(r, (TapeCall){.op = OP_EMPTY_PAIR});
    else
        note_push(r, (TapeCall){OP_TWO, NIL, {value_at(r, 2), value_at(r, 3)}, {KIND_PAIR}});
}

static void did_push_weak(const Returned *r) {
    note_push(r, (TapeCall){OP_TWO, NIL, {value_at(r, 2)}, {KIND_WEAK}});
}

static void did_push_ephemeron(const Returned *r) {
    note_push(r, (TapeCall){OP_TWO, NIL, {value_at(r, 2), value_at(r, 3)}, {KIND_EPHEMERON}});
}

static void did_push_record(const Returned *r) {
    Ref record = vm_peek(r->vm, 1);
    note_push(r, (TapeCall){OP_RECORD, .numbers = {number_at(r, 2, 0), vm_bytes(r->vm, record)}});
}

static void did_build(const Returned *r) {
    uint64_t shape = (uint64_t)check_choice(r->L, 2, "shape", shape_choice);
    note_push(r, (TapeCall){OP_BUILD, .numbers = {shape, number_at(r, 3, 0), number_at(r, 4, 1)}});
}

static void did_churn(const Returned *r) {
    for (uint64_t left = number_at(r, 2, 0); left > 0; left -= least(left, CHURN_PIECE))
        note(r, (TapeCall){OP_CHURN, .numbers = {least(left, CHURN_PIECE)}});
}

static void did_pop(const Returned *r) {
    TapeCall call = {OP_POP, value_at(r, -1).ref, .numbers = {number_at(r, 2, 1)}};
    if (call.numbers[0] > 0 || call.result != NIL) note(r, call);
}

static void did_peek(const Returned *r) {
    note(r, (TapeCall){OP_PEEK, value_at(r, -1).ref, .numbers = {number_at(r, 2, 1)}});
}

static void did_get(const Returned *r) {
    Value object = value_at(r, 2);
    if (kind_of(object.ref) >= KIND_WEAK) r->recording->has_read_weak_slot = true;
    note(r, (TapeCall){OP_GET, value_at(r, -1).ref, {object}, {slot_at(r, 3, object.ref)}});
}

static void did_set(const Returned *r) {
    Value object = value_at(r, 2);
    note(r, (TapeCall){OP_SET, NIL, {object, value_at(r, 4)}, {slot_at(r, 3, object.ref)}});
}

static void did_touch(const Returned *r) {
    note(r, (TapeCall){OP_TOUCH, .values = {value_at(r, 2)}});
}

static void did_root(const Returned *r) {
    RootId id = root_named(r->L);
    if (id != NO_ROOT) note(r, (TapeCall){OP_ROOT, vm_root(r->vm, id), .numbers = {id}});
}

static void did_set_root(const Returned *r) {
    if (!lua_isnil(r->L, 3))
        note(r, (TapeCall){OP_SET_ROOT, NIL, {value_at(r, 3)}, {root_named(r->L)}});
    else if (r->root_before != NO_ROOT)
        note(r, (TapeCall){OP_REMOVE_ROOT, .numbers = {r->root_before}});
}

static void did_collect(const Returned *r) {
    const char *kind = r->last_argument >= 2 ? lua_tostring(r->L, 2) : NULL;
    bool is_minor = kind && strcmp(kind, "minor") == 0;
    note(r, (TapeCall){OP_PAUSE, .numbers = {is_minor ? PAUSE_MINOR : PAUSE_FULL}});
}

static void did_set_threshold(const Returned *r) {
    note(r, (TapeCall){OP_SET_THRESHOLD, .numbers = {vm_config(r->vm)->threshold}});
}

static void did_reset_stats(const Returned *r) {
    note(r, (TapeCall){.op = OP_RESET_STATS});
}

/* In place of vm:replay(), since a trace is noted line by line. */
static int record_trace(lua_State *L) {
    Recording *recording = lua_touserdata(L, lua_upvalueindex(UP_RECORDING));
    if (recording->is_over) raise_error(L, "the recording has ended");
    lua_settop(L, 2);
    Input input = open_file_to_read(L);
    Box *box = box_to_change(L);
    Status status = vm_record_replay(box->vm, input, &recording->recorder);
    if (recording->recorder.status == STATUS_OK) conclude(L, box, status);
    return 0;
}

typedef struct Entry {
    const char *name;
    void (*note)(const Returned *r); /* NULL if there is nothing to replay */
    lua_CFunction substitute;
} Entry;

/* The methods whose answers no option and no collector can change. */
static const Entry entries[] = {
    {"push", did_push, NULL},
    {"push_int", did_push, NULL},
    {"push_pair", did_push_pair, NULL},
    {"push_record", did_push_record, NULL},
    {"push_weak", did_push_weak, NULL},
    {"push_ephemeron", did_push_ephemeron, NULL},
    {"build", did_build, NULL},
    {"churn", did_churn, NULL},
    {"pop", did_pop, NULL},
    {"peek", did_peek, NULL},
    {"get", did_get, NULL},
    {"set", did_set, NULL},
    {"root", did_root, NULL},
    {"set_root", did_set_root, NULL},
    {"kind", did_touch, NULL},
    {"value", did_touch, NULL},
    {"slots", did_touch, NULL},
    {"bytes", did_touch, NULL},
    {"label", did_touch, NULL},
    {"set_label", did_touch, NULL},
    {"collect", did_collect, NULL},
    {"set_threshold", did_set_threshold, NULL},
    {"reset_stats", did_reset_stats, NULL},
    {"height", NULL, NULL},
    {"id", NULL, NULL},
    {"replay", NULL, record_trace},
};

/* ---- Calling and noting ---- */

/* Why the recording is of no use, as one of gcsim.TapeObstacle; or NULL. */
static const char *obstacle(const Recording *recording) {
    if (recording->has_read_weak_slot) return "weak";
    if (recording->recorder.status == STATUS_REFUSED) return "limit";
    return recording->recorder.status == STATUS_OK ? NULL : "memory";
}

static int call_and_note(lua_State *L) {
    Recording *recording = lua_touserdata(L, lua_upvalueindex(UP_RECORDING));
    const Entry *entry = lua_touserdata(L, lua_upvalueindex(UP_ENTRY));
    if (!lua_rawequal(L, 1, lua_upvalueindex(UP_STAND_IN))) raise_not_vm(L);
    lua_copy(L, lua_upvalueindex(UP_VM), 1);
    if (recording->running) recording->failed = recording->running;
    recording->running = entry->name;

    Returned returned = {.L = L, .recording = recording, .last_argument = lua_gettop(L)};
    if (entry->note == did_set_root && lua_gettop(L) >= 2) returned.root_before = root_named(L);
    int results = lua_tocfunction(L, lua_upvalueindex(UP_METHOD))(L);
    returned.vm = vm_to_read(L);
    if (entry->note && !recording->failed && !recording->is_over) entry->note(&returned);
    recording->running = NULL;
    if (obstacle(recording)) raise_error(L, "the recording has ended");
    return results;
}

/* Returns the tape; or else nil, an obstacle, and the method that met it. */
static int finish(lua_State *L) {
    Recording *recording = luaL_checkudata(L, 1, recording_type);
    Tape *tape = push_tape(L);
    if (recording->is_over) raise_error(L, "the recording has ended");
    recording->is_over = true;
    const char *failed = recording->failed ? recording->failed : recording->running;
    if (!failed && !obstacle(recording) && recorder_finish(&recording->recorder, tape) == STATUS_OK)
        return 1;
    lua_pushnil(L);
    lua_pushstring(L, obstacle(recording) ? obstacle(recording) : "error");
    lua_pushstring(L, failed);
    return 3;
}

static int close_recording(lua_State *L) {
    Recording *recording = luaL_checkudata(L, 1, recording_type);
    recording->is_over = true;
    recorder_close(&recording->recorder);
    return 0;
}

static void push_recording(lua_State *L, size_t limit) {
    static const luaL_Reg methods[] = {
        {"finish", finish}, {"__close", close_recording}, {"__gc", close_recording}, {NULL, NULL}};
    Recording *recording = push_object(L, sizeof *recording, recording_type, methods);
    const Vm *vm = vm_to_read(L);
    const Config *config = vm_config(vm);
    if (!vm_is_new(vm) || config->collector != default_config().collector)
        raise_error(L, "a tape is recorded in a new VM with the default collector");
    recording->recorder = (Recorder){.vm = vm, .limit = limit};
}

/* Returns the recording, and the noting methods for a stand-in. */
static int record_tape(lua_State *L) {
    enum { VM = 1, STAND_IN, LIMIT, RECORDING, METHODS };
    lua_settop(L, LIMIT);
    push_recording(L, (size_t)check_integer(L, LIMIT, "limit", 1, MAX_TAPE_BYTES));
    lua_newtable(L);
    for (const Entry *entry = entries; entry < entries + COUNT_OF(entries); entry++) {
        lua_pushvalue(L, RECORDING);
        lua_pushvalue(L, VM);
        lua_pushvalue(L, STAND_IN);
        if (entry->substitute)
            lua_pushcfunction(L, entry->substitute);
        else
            lua_getfield(L, VM, entry->name);
        if (!lua_iscfunction(L, -1)) raise_error(L, "vm:%s has been replaced", entry->name);
        lua_pushlightuserdata(L, (void *)entry);
        lua_pushcclosure(L, call_and_note, UP_ENTRY);
        lua_setfield(L, METHODS, entry->name);
    }
    return 2;
}

/* Unlike a table, a userdata cannot be read behind its metatable's back, as with `next`. */
static int sealed(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_newuserdatauv(L, 0, 0);
    lua_pushvalue(L, 1);
    lua_setmetatable(L, -2);
    return 1;
}

const luaL_Reg tape_functions[] = {{"record_tape", record_tape}, {"sealed", sealed}, {NULL, NULL}};

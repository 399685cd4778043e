/* vm:capture(): the graph of the running Lua program.
 *
 * The walk is breadth first, so the nodes are scanned in the order of their numbers, as a Graph
 * wants them. It uses only raw access, and Lua's collector is stopped meanwhile: no Lua code runs,
 * no weak entry vanishes, and an address names one object throughout. */
#include <string.h>

#include "binding/import/capture.h"

/* The sizes of Lua 5.4's own structures on a 64-bit machine. */
enum {
    TABLE_BYTES = 56,
    VALUE_BYTES = 16,
    HASH_ENTRY_BYTES = 24,
    STRING_BYTES = 25,
    CLOSURE_BYTES = 32,
    UPVALUE_BYTES = 40,
    USERDATA_BYTES = 32,
    THREAD_BYTES = 208,
    FRAME_BYTES = 64,
    SPARE_STACK_SLOTS = 45,
};

/* The walk's Lua stack. QUEUE holds each node's object, or for a weak node its two targets. */
enum { CAPTURE = 1, START, QUEUE, OBJECT };

static void need_memory(const Capture *capture, bool enough) {
    if (!enough) check_status(capture->L, STATUS_NO_MEMORY);
}

/* ---- Nodes and edges ---- */

/* Whether Lua allocated it. A C function with no upvalues is only an address. */
static bool is_object(lua_State *L, int index) {
    if (!lua_iscfunction(L, index)) return lua_type(L, index) >= LUA_TSTRING;
    bool has_upvalue = lua_getupvalue(L, index, 1) != NULL;
    if (has_upvalue) lua_pop(L, 1);
    return has_upvalue;
}

/* A weak table keeps its strings, as it keeps its numbers. */
static bool can_be_cleared(lua_State *L, int index) {
    return lua_type(L, index) != LUA_TSTRING && is_object(L, index);
}

/* Pops the next node's entry into the queue. */
static Target enqueue(Capture *capture) {
    if (capture->found == MAX_NODES)
        raise_error(capture->L, "out of memory: a heap holds at most %d objects", (int)MAX_NODES);
    lua_rawseti(capture->L, QUEUE, ++capture->found);
    return capture->found;
}

static Target target_of(Capture *capture, int index) {
    lua_State *L = capture->L;
    /* An empty userdata's address may also be the next object's. */
    uint64_t address = (uintptr_t)lua_topointer(L, index) + (lua_type(L, index) == LUA_TUSERDATA);
    Target target = (Target)map_get(&capture->targets, address);
    if (target != NO_TARGET) return target;
    lua_pushvalue(L, index);
    target = enqueue(capture);
    need_memory(capture, map_put(&capture->targets, address, target));
    return target;
}

static void add_edge(Capture *capture, Target target, Name name) {
    Status status = graph_append_edge(capture->graph, target, name.kind, name.number);
    if (status == STATUS_REFUSED)
        raise_error(capture->L, "out of memory: a record has at most %d slots, and a heap %d",
                    MAX_SLOTS, (int)MAX_EDGES);
    check_status(capture->L, status);
}

/* Pops a value, which gets a slot if it is an object. */
static void link_top(Capture *capture, const char *name) {
    if (is_object(capture->L, -1))
        add_edge(capture, target_of(capture, -1), named(word(capture, name)));
    lua_pop(capture->L, 1);
}

static uint64_t weak_node_bytes(Target value) {
    return value == NO_TARGET ? WEAK_BYTES : EPHEMERON_BYTES;
}

/* Links an ephemeron or, without a value, a weak reference. Returns its size. */
static uint64_t link_weakly(Capture *capture, Target key, Target value, Name name) {
    lua_pushinteger(capture->L, (lua_Integer)key << 32 | value);
    add_edge(capture, enqueue(capture), name);
    return weak_node_bytes(value);
}

static void add_node(Capture *capture, Kind kind, uint64_t bytes, uint32_t label) {
    check_status(capture->L, graph_append_node(capture->graph, kind, bytes, label));
    capture->scanned++;
}

/* ---- Each type's references. These return the size of OBJECT. ---- */

static void link_metatable(Capture *capture) {
    if (lua_getmetatable(capture->L, OBJECT)) link_top(capture, "(metatable)");
}

/* For the key and the value on top. Returns the size of the weak nodes that it made. */
static uint64_t link_entry(Capture *capture, const char *mode) {
    lua_State *L = capture->L;
    int value = lua_gettop(L), key = value - 1;
    bool weak_key = strchr(mode, 'k') && can_be_cleared(L, key), weak_values = strchr(mode, 'v');
    bool has_value = is_object(L, value);
    if (weak_key && has_value && !weak_values) {
        Target first = target_of(capture, key);
        return link_weakly(capture, first, target_of(capture, value), name_of_key(capture, key));
    }
    uint64_t bytes = 0;
    if (weak_values && can_be_cleared(L, value))
        bytes =
            link_weakly(capture, target_of(capture, value), NO_TARGET, name_of_key(capture, key));
    else if (has_value)
        add_edge(capture, target_of(capture, value), name_of_key(capture, key));
    if (weak_key) {
        Name name = named(word(capture, "(key)"));
        return bytes + link_weakly(capture, target_of(capture, key), NO_TARGET, name);
    }
    lua_pushvalue(L, key);
    link_top(capture, "(key)");
    return bytes;
}

static uint64_t capacity_for(uint64_t count) {
    return count <= 1 ? count : UINT64_C(2) << highest_bit(count - 1);
}

static uint64_t scan_table(Capture *capture) {
    lua_State *L = capture->L;
    bool is_weak = luaL_getmetafield(L, OBJECT, "__mode") == LUA_TSTRING;
    const char *mode = is_weak ? lua_tostring(L, -1) : "";
    lua_Unsigned length = lua_rawlen(L, OBJECT);
    uint64_t in_array = 0, in_hash = 0, in_weak_nodes = 0;
    for (lua_pushnil(L); lua_next(L, OBJECT); lua_pop(L, 1)) {
        if (lua_isinteger(L, -2) && (lua_Unsigned)lua_tointeger(L, -2) - 1 < length)
            in_array++;
        else
            in_hash++;
        in_weak_nodes += link_entry(capture, mode);
    }
    link_metatable(capture);
    uint64_t parts =
        VALUE_BYTES * capacity_for(in_array) + HASH_ENTRY_BYTES * capacity_for(in_hash);
    return TABLE_BYTES + parts - least(parts, in_weak_nodes);
}

/* Closures may share an upvalue. The first that the walk meets is charged for it. */
static uint64_t upvalue_bytes(Capture *capture, int upvalue) {
    if (lua_iscfunction(capture->L, OBJECT)) return VALUE_BYTES;
    uint64_t address = (uintptr_t)lua_upvalueid(capture->L, OBJECT, upvalue);
    if (map_get(&capture->upvalues, address)) return sizeof(void *);
    need_memory(capture, map_put(&capture->upvalues, address, 1));
    return sizeof(void *) + UPVALUE_BYTES;
}

static uint64_t scan_function(Capture *capture) {
    uint64_t bytes = CLOSURE_BYTES;
    const char *name;
    for (int i = 1; (name = lua_getupvalue(capture->L, OBJECT, i)) != NULL; i++) {
        link_top(capture, *name ? name : "(upvalue)");
        bytes += upvalue_bytes(capture, i);
    }
    return bytes;
}

static uint64_t scan_userdata(Capture *capture) {
    lua_State *L = capture->L;
    uint64_t count = 0;
    for (; lua_getiuservalue(L, OBJECT, (int)count + 1) != LUA_TNONE; count++)
        link_top(capture, "(user value)");
    link_metatable(capture);
    uint64_t user_values = count == 0 ? 0 : sizeof(void *) + VALUE_BYTES * count;
    return USERDATA_BYTES + user_values + lua_rawlen(L, OBJECT);
}

/* lua_getstack counts from the top each time, which would make a deep stack quadratic. In every
 * release of Lua 5.4 a frame's third word is its caller, and the last caller is no function. */
static bool go_to_caller(lua_Debug *frame) {
    enum { CALLER = 2 };
    void *const *caller = ((void *const *)frame->i_ci)[CALLER];
    frame->i_ci = (void *)caller;
    return caller[CALLER] != NULL;
}

/* Locals and temporaries count from 1, and the arguments in `...` from -1. */
static uint64_t link_locals(Capture *capture, lua_State *thread, const lua_Debug *frame, int step) {
    const char *name;
    int count = 0;
    for (; (name = lua_getlocal(thread, frame, (count + 1) * step)) != NULL; count++) {
        lua_xmove(thread, capture->L, 1);
        link_top(capture, name);
    }
    return (uint64_t)count;
}

static uint64_t scan_thread(Capture *capture) {
    enum { OWN_FRAMES = 2 }; /* the method and the walk */
    lua_State *L = capture->L, *thread = lua_tothread(L, OBJECT);
    uint64_t bytes = THREAD_BYTES, slots = SPARE_STACK_SLOTS;
    need_memory(capture, lua_checkstack(thread, 1));
    lua_Debug frame;
    bool has_frame = lua_getstack(thread, thread == L ? OWN_FRAMES : 0, &frame);
    for (int i = 1; !has_frame && thread != L && i <= lua_gettop(thread); i++) {
        lua_pushvalue(thread, i);
        lua_xmove(thread, L, 1);
        link_top(capture, "(stack)");
    }
    for (; has_frame; has_frame = go_to_caller(&frame)) {
        lua_getinfo(thread, "f", &frame);
        lua_xmove(thread, L, 1);
        link_top(capture, "(function)");
        slots += 1 + link_locals(capture, thread, &frame, 1);
        slots += link_locals(capture, thread, &frame, -1);
        bytes += FRAME_BYTES;
    }
    return bytes + VALUE_BYTES * slots;
}

static uint64_t scan_object(Capture *capture) {
    switch (lua_type(capture->L, OBJECT)) {
    case LUA_TTABLE: return scan_table(capture);
    case LUA_TFUNCTION: return scan_function(capture);
    case LUA_TUSERDATA: return scan_userdata(capture);
    case LUA_TTHREAD: return scan_thread(capture);
    default: return STRING_BYTES + lua_rawlen(capture->L, OBJECT);
    }
}

/* ---- The walk ---- */

static void scan_weak_node(Capture *capture, lua_Integer targets) {
    Target key = (Target)(targets >> 32), value = (Target)targets;
    add_edge(capture, key, named(word(capture, value ? "(key)" : "(target)")));
    if (value) add_edge(capture, value, named(word(capture, "(value)")));
    add_node(capture, value ? KIND_EPHEMERON : KIND_WEAK, weak_node_bytes(value),
             word(capture, value ? "weak key" : "weak reference"));
}

static int walk(lua_State *L);

/* The roots of Lua's own collector. The globals come first, for the sake of short chains. */
static void link_everything(Capture *capture) {
    lua_State *L = capture->L;
    lua_pushglobaltable(L);
    link_top(capture, "_G");
    lua_pushvalue(L, LUA_REGISTRYINDEX);
    link_top(capture, "(registry)");
    lua_pushthread(L);
    link_top(capture, "(running)");

    /* A value of each type that has one metatable for all. */
    lua_pushliteral(L, "");
    lua_pushnil(L);
    lua_pushboolean(L, false);
    lua_pushinteger(L, 0);
    lua_pushlightuserdata(L, NULL);
    lua_pushcfunction(L, walk);
    lua_pushthread(L);
    for (; lua_gettop(L) > QUEUE; lua_pop(L, 1)) {
        if (!lua_getmetatable(L, -1)) continue;
        Name name = named(phrase(capture, "(%s metatable)", luaL_typename(L, -2)));
        add_edge(capture, target_of(capture, -1), name);
        lua_pop(L, 1);
    }
}

static int walk(lua_State *L) {
    Capture *capture = lua_touserdata(L, CAPTURE);
    lua_newtable(L);
    if (is_object(L, START)) {
        target_of(capture, START);
    } else {
        bool everything = lua_isnil(L, START);
        capture->found = 1;
        if (everything) link_everything(capture);
        add_node(capture, KIND_RECORD, 0,
                 word(capture, everything ? "Lua" : luaL_typename(L, START)));
    }
    for (; capture->scanned < capture->found; lua_settop(L, QUEUE)) {
        if (lua_rawgeti(L, QUEUE, capture->scanned + 1) == LUA_TNUMBER) {
            scan_weak_node(capture, lua_tointeger(L, OBJECT));
            continue;
        }
        uint64_t bytes = least(scan_object(capture), MAX_RECORD_BYTES);
        add_node(capture, KIND_RECORD, bytes, label_of_object(capture, OBJECT));
    }
    return 0;
}

static void free_maps(Capture *capture) {
    map_free(&capture->targets);
    map_free(&capture->upvalues);
}

static int release_capture(lua_State *L) {
    Capture *capture = luaL_checkudata(L, 1, "gcsim.capture");
    free_maps(capture);
    if (capture->graph) graph_close(capture->graph);
    capture->graph = NULL;
    return 0;
}

static int capture_graph(lua_State *L) {
    box_to_change(L);
    lua_settop(L, 2);
    bool was_running = lua_gc(L, LUA_GCISRUNNING) == 1;
    Capture *capture = push_scoped(L, sizeof *capture, "gcsim.capture", release_capture);
    *capture = (Capture){.L = L, .graph = graph_open()};
    need_memory(capture, capture->graph != NULL);
    lua_pushcfunction(L, walk);
    lua_pushlightuserdata(L, capture);
    lua_pushvalue(L, 2);
    if (was_running) lua_gc(L, LUA_GCSTOP);
    int outcome = lua_pcall(L, 2, 0, 0);
    if (was_running) lua_gc(L, LUA_GCRESTART);
    if (outcome != LUA_OK) return lua_error(L);
    free_maps(capture);
    Box *box = box_to_change(L);
    return return_top(L, box, vm_import(box->vm, capture->graph));
}

const luaL_Reg capture_methods[] = {{"capture", capture_graph}, {NULL, NULL}};

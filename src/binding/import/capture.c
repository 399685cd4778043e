/* vm:capture(): the graph of the running Lua program.
 *
 * The walk is breadth first, so the nodes are scanned in the order of their numbers, as a Graph
 * wants them. It uses only raw access, and Lua's collector is stopped meanwhile: no Lua code runs,
 * no weak entry vanishes, and an address names one object throughout. */
#include <string.h>

#include "binding/import/capture.h"
#include "binding/import/lua_sizes.h"

/* The walk's Lua stack. QUEUE holds each node's object, or for a weak node its two targets. */
enum { CAPTURE = 1, START, MODULES, QUEUE, OBJECT };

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
    Status status = graph_append_edge(&capture->graph, (Edge){target, name.type, name.number});
    if (status == STATUS_REFUSED)
        raise_error(capture->L, "out of memory: a record has at most %d slots, and a heap %d",
                    MAX_SLOTS, (int)MAX_EDGES);
    check_status(capture->L, status);
}

static Name internal(Capture *capture, const char *name) {
    return (Name){EDGE_INTERNAL, word(capture, name)};
}

/* Pops a value, which gets a slot if it is an object. */
static void link_top(Capture *capture, EdgeType type, const char *name) {
    if (is_object(capture->L, -1))
        add_edge(capture, target_of(capture, -1), (Name){type, word(capture, name)});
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

static void add_node(Capture *capture, Shape shape, NodeType type, uint32_t label) {
    check_status(capture->L, graph_append_node(&capture->graph, shape, type, label));
    capture->bytes += shape.bytes;
}

/* ---- Each type's references. These return the size of OBJECT. ---- */

static void link_metatable(Capture *capture) {
    if (lua_getmetatable(capture->L, OBJECT)) link_top(capture, EDGE_INTERNAL, "(metatable)");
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
        Name name = internal(capture, "(key)");
        return bytes + link_weakly(capture, target_of(capture, key), NO_TARGET, name);
    }
    lua_pushvalue(L, key);
    link_top(capture, EDGE_INTERNAL, "(key)");
    return bytes;
}

/* The registry and the table of modules gain entries of gcsim's own as it first needs them. */
static bool is_library_entry(const Capture *capture, int key) {
    lua_State *L = capture->L;
    bool is_index = lua_rawequal(L, OBJECT, LUA_REGISTRYINDEX) || lua_rawequal(L, OBJECT, MODULES);
    return is_index && lua_type(L, key) == LUA_TSTRING &&
           strncmp(lua_tostring(L, key), "gcsim.", strlen("gcsim.")) == 0;
}

static uint64_t scan_table(Capture *capture) {
    lua_State *L = capture->L;
    bool is_weak = luaL_getmetafield(L, OBJECT, "__mode") == LUA_TSTRING;
    const char *mode = is_weak ? lua_tostring(L, -1) : "";
    uint64_t parts = table_parts_bytes(L, OBJECT), in_weak_nodes = 0;
    for (lua_pushnil(L); lua_next(L, OBJECT); lua_pop(L, 1))
        if (!is_library_entry(capture, -2)) in_weak_nodes += link_entry(capture, mode);
    link_metatable(capture);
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

/* What gcsim's own functions hold, such as the results so far, is no part of the program. */
static bool is_in_library(const Capture *capture, const lua_Debug *function) {
    Text library = capture->library;
    return library.length > 0 && strncmp(function->source, library.bytes, library.length) == 0;
}

/* A chunk is on the stack while Lua compiles or loads it, and gets its upvalues only at the end.
 * To ask for one before then would crash. */
static const char *push_upvalue(lua_State *L, int upvalue) {
    if (!lua_iscfunction(L, OBJECT) && !lua_upvalueid(L, OBJECT, upvalue)) return NULL;
    return lua_getupvalue(L, OBJECT, upvalue);
}

static uint64_t scan_function(Capture *capture) {
    lua_State *L = capture->L;
    lua_Debug function;
    lua_pushvalue(L, OBJECT);
    lua_getinfo(L, ">Su", &function);
    if (is_in_library(capture, &function)) return CLOSURE_BYTES;
    uint64_t bytes = CLOSURE_BYTES;
    const char *name;
    for (int i = 1; i <= function.nups && (name = push_upvalue(L, i)) != NULL; i++) {
        link_top(capture, EDGE_CONTEXT, *name ? name : "(upvalue)");
        bytes += upvalue_bytes(capture, i);
    }
    return bytes;
}

static uint64_t scan_userdata(Capture *capture) {
    uint64_t bytes = userdata_bytes(capture->L, OBJECT);
    /* The first user values of the VM that we fill are options, which differ from run to run. */
    int first = lua_touserdata(capture->L, OBJECT) == capture->box ? USER_LISTENER : 1;
    for (int i = first; lua_getiuservalue(capture->L, OBJECT, i) != LUA_TNONE; i++)
        link_top(capture, EDGE_INTERNAL, "(user value)");
    link_metatable(capture);
    return bytes;
}

/* Locals and temporaries count from 1, and the arguments in `...` from -1. */
static uint64_t link_locals(Capture *capture, lua_State *thread, const lua_Debug *frame, int step) {
    const char *name;
    int count = 0;
    for (; (name = lua_getlocal(thread, frame, (count + 1) * step)) != NULL; count++) {
        lua_xmove(thread, capture->L, 1);
        link_top(capture, EDGE_CONTEXT, name);
    }
    return (uint64_t)count;
}

/* A C function that the library called, such as pcall, has the library's values as arguments. */
static bool is_library_frame(const Capture *capture, lua_State *thread, lua_Debug frame) {
    lua_getinfo(thread, "S", &frame);
    if (*frame.what == 'C' && go_to_caller(&frame)) lua_getinfo(thread, "S", &frame);
    return is_in_library(capture, &frame);
}

static uint64_t scan_thread(Capture *capture) {
    lua_State *L = capture->L, *thread = lua_tothread(L, OBJECT);
    uint64_t bytes = thread_bytes(thread), calls = 0, values = 0;
    need_memory(capture, lua_checkstack(thread, 1));
    lua_Debug frame;
    bool has_frame = lua_getstack(thread, thread == L ? capture->own_frames : 0, &frame);
    bool is_active = thread == L || (has_frame && lua_status(thread) == LUA_OK);
    for (int i = 1; !has_frame && thread != L && i <= lua_gettop(thread); i++) {
        lua_pushvalue(thread, i);
        lua_xmove(thread, L, 1);
        link_top(capture, EDGE_INTERNAL, "(stack)");
    }
    for (; has_frame; has_frame = go_to_caller(&frame)) {
        if (is_library_frame(capture, thread, frame)) continue;
        lua_getinfo(thread, "f", &frame);
        lua_xmove(thread, L, 1);
        link_top(capture, EDGE_INTERNAL, "(function)");
        values += 1 + link_locals(capture, thread, &frame, 1);
        values += link_locals(capture, thread, &frame, -1);
        calls++;
    }
    /* The spare room of an active stack comes and goes with our own calls. */
    return is_active ? thread_bytes_in_use(calls, values) : bytes;
}

static uint64_t scan_string(Capture *capture) {
    StringBytes bytes = string_bytes(capture->L, OBJECT);
    capture->external_bytes += bytes.external;
    return bytes.counted + bytes.external;
}

static uint64_t scan_object(Capture *capture) {
    switch (lua_type(capture->L, OBJECT)) {
    case LUA_TTABLE: return scan_table(capture);
    case LUA_TFUNCTION: return scan_function(capture);
    case LUA_TUSERDATA: return scan_userdata(capture);
    case LUA_TTHREAD: return scan_thread(capture);
    default: return scan_string(capture);
    }
}

/* ---- The walk ---- */

static void scan_weak_node(Capture *capture, lua_Integer targets) {
    Target key = (Target)(targets >> 32), value = (Target)targets;
    add_edge(capture, key, internal(capture, value ? "(key)" : "(target)"));
    if (value) add_edge(capture, value, internal(capture, "(value)"));
    add_node(capture, (Shape){weak_node_bytes(value), value ? KIND_EPHEMERON : KIND_WEAK},
             NODE_OBJECT, word(capture, value ? "weak key" : "weak reference"));
}

static void add_object(Capture *capture) {
    lua_State *L = capture->L;
    Shape shape = {least(scan_object(capture), MAX_RECORD_BYTES), KIND_RECORD};
    Labeller labeller = capture->labeller;
    const char *label =
        labeller.label ? labeller.label(labeller.context, L, OBJECT, capture->graph.nodes) : NULL;
    if (label)
        add_node(capture, shape, NODE_OBJECT, word(capture, label));
    else
        add_node(capture, shape, lua_type(L, OBJECT) == LUA_TSTRING ? NODE_STRING : NODE_OBJECT,
                 label_of_object(capture, OBJECT));
}

static int walk(lua_State *L);

/* The roots of Lua's own collector. The globals come first, for the sake of short chains. */
static void link_everything(Capture *capture) {
    lua_State *L = capture->L;
    lua_pushglobaltable(L);
    link_top(capture, EDGE_INTERNAL, "_G");
    lua_pushvalue(L, LUA_REGISTRYINDEX);
    link_top(capture, EDGE_INTERNAL, "(registry)");
    lua_pushthread(L);
    link_top(capture, EDGE_INTERNAL, "(running)");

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
        Name name = {EDGE_INTERNAL, phrase(capture, "(%s metatable)", luaL_typename(L, -2))};
        add_edge(capture, target_of(capture, -1), name);
        lua_pop(L, 1);
    }
}

static int walk(lua_State *L) {
    Capture *capture = lua_touserdata(L, CAPTURE);
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(L);
    if (is_object(L, START)) {
        target_of(capture, START);
    } else {
        bool everything = lua_isnil(L, START);
        capture->found = 1;
        if (everything) link_everything(capture);
        add_node(capture, (Shape){0, KIND_RECORD}, NODE_SYNTHETIC,
                 word(capture, everything ? "Lua" : luaL_typename(L, START)));
    }
    for (; capture->graph.nodes < capture->found; lua_settop(L, QUEUE)) {
        if (lua_rawgeti(L, QUEUE, capture->graph.nodes + 1) == LUA_TNUMBER)
            scan_weak_node(capture, lua_tointeger(L, OBJECT));
        else
            add_object(capture);
    }
    return 0;
}

/* ---- The method ---- */

static const char library_key = 0; /* its address is a key of the registry */

static void free_maps(Capture *capture) {
    map_free(&capture->targets);
    map_free(&capture->upvalues);
}

static int release_capture(lua_State *L) {
    Capture *capture = luaL_checkudata(L, 1, "gcsim.capture");
    free_maps(capture);
    graph_free(&capture->graph);
    return 0;
}

/* Walks from the value on top, which it pops. If that fails, the error takes the value's place. */
static bool walk_protected(Capture *capture) {
    lua_State *L = capture->L;
    bool was_running = lua_gc(L, LUA_GCISRUNNING) == 1;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &library_key);
    capture->library.bytes = lua_tolstring(L, -1, &capture->library.length);
    lua_pop(L, 1); /* the registry keeps it */

    lua_pushcfunction(L, walk);
    lua_pushlightuserdata(L, capture);
    lua_rotate(L, -3, 2);
    if (was_running) lua_gc(L, LUA_GCSTOP);
    int outcome = lua_pcall(L, 2, 0, 0);
    if (was_running) lua_gc(L, LUA_GCRESTART);
    free_maps(capture);
    return outcome == LUA_OK;
}

bool capture_state(lua_State *L, Labeller labeller, Graph *graph) {
    Capture capture = {.L = L, .own_frames = 1, .labeller = labeller};
    lua_pushnil(L);
    if (walk_protected(&capture)) {
        *graph = capture.graph;
        return true;
    }
    lua_pop(L, 1);
    graph_free(&capture.graph);
    return false;
}

static int capture_graph(lua_State *L) {
    finalize_in_advance(L);
    lua_settop(L, START);
    Capture *capture = push_scoped(L, sizeof *capture, "gcsim.capture", release_capture);
    *capture = (Capture){.L = L, .box = to_box(L), .own_frames = 2}; /* this and the walk */
    /* Within a __gc function, later releases of Lua answer -1. */
    lua_Integer lua_bytes = (lua_Integer)lua_gc(L, LUA_GCCOUNT) * 1024 + lua_gc(L, LUA_GCCOUNTB);
    lua_pushvalue(L, START);
    if (!walk_protected(capture)) return lua_error(L);

    Box *box = box_to_change(L);
    return_top(L, box, vm_import(box->vm, &capture->graph));
    if (!lua_isnil(L, START) || lua_bytes < 0) return 1;
    lua_bytes += (lua_Integer)capture->external_bytes;
    lua_pushinteger(L, lua_bytes - (lua_Integer)least(capture->bytes, (uint64_t)lua_bytes));
    return 2;
}

static int leave_out_of_captures(lua_State *L) {
    check_string(L, 1, "the start of a source");
    lua_settop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &library_key);
    return 0;
}

static int uncounted_bytes(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)external_string_bytes(L));
    return 1;
}

const luaL_Reg capture_methods[] = {{"capture", capture_graph}, {NULL, NULL}};
const luaL_Reg capture_functions[] = {{"leave_out_of_captures", leave_out_of_captures},
                                      {"uncounted_bytes", uncounted_bytes},
                                      {NULL, NULL}};

/* What `check` and the viewer may ask about a collector written in Lua. None of it is counted. */
#include "binding/callbacks/mem.h"

static Vm *vm_with_mirror(lua_State *L) {
    Vm *vm = vm_to_read(L);
    if (vm_config(vm)->collector != CHOICE_HOST)
        raise_error(L, "this VM's collector is not written in Lua");
    return vm;
}

static void set_word(lua_State *L, const char *field, int64_t word) {
    set_integer(L, field, (uint64_t)word);
}

static int mirror(lua_State *L) {
    MirrorState state = mirror_state(vm_with_mirror(L));
    uint64_t objects = vm_count(vm_with_mirror(L));
    lua_createtable(L, 0, 7);
    set_integer(L, "size", state.size);
    set_integer(L, "used", state.used);
    set_integer(L, "objects", objects);
    set_integer(L, "roots", state.roots);
    set_integer(L, "wanted", state.wanted);
    set_integer(L, "calls", state.calls);
    if (state.running != ROUTINES) set_string(L, "running", routine_names[state.running]);
    return 1;
}

static int leak(lua_State *L) {
    Vm *vm = vm_with_mirror(L);
    Ref object;
    bool held;
    check_status(L, mirror_find_leak(vm, &object, &held));
    push_ref(L, vm, object);
    if (object == NIL) return 1;
    lua_pushboolean(L, held);
    return 2;
}

static int words(lua_State *L) {
    lua_Integer size = (lua_Integer)mirror_state(vm_with_mirror(L)).size;
    lua_Integer first = check_integer(L, 2, "first", 1, size + 1);
    lua_Integer last = check_integer(L, 3, "last", first - 1, size);
    lua_newtable(L);
    lua_newtable(L);
    for (lua_Integer address = first; address <= last; address++) {
        uint64_t owner;
        lua_pushinteger(L, mirror_peek(vm_with_mirror(L), address, &owner));
        lua_rawseti(L, -3, address - first + 1);
        lua_pushinteger(L, (lua_Integer)owner);
        lua_rawseti(L, -2, address - first + 1);
    }
    return 2;
}

/* Adds to the list on top. Without a `root`, the word is a temporary root. */
static void list_root_word(lua_State *L, int64_t address, const Root *root) {
    uint64_t owner;
    int64_t value = mirror_peek(vm_with_mirror(L), address, &owner);
    lua_createtable(L, 0, 3);
    set_word(L, "address", address);
    set_word(L, "value", value);
    root ? push_root_name(L, *root) : (void)lua_pushliteral(L, "a temporary root");
    lua_setfield(L, -2, "via");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static int root_words(lua_State *L) {
    vm_with_mirror(L);
    lua_newtable(L);
    Root root;
    int64_t address;
    for (size_t i = 0; vm_root_at(vm_with_mirror(L), i, &root); i++)
        if ((address = mirror_root_address(vm_with_mirror(L), i)) != 0)
            list_root_word(L, address, &root);
    for (size_t i = 0; (address = mirror_temporary_root(vm_with_mirror(L), i)) != 0; i++)
        list_root_word(L, address, NULL);
    return 1;
}

static void push_step(lua_State *L, const Mem *mem, const Step *step) {
    static const char *const names[STEP_TYPES] = {
        "alloc", "collect", "minor", "barrier", "return", "read",  "write", "size",
        "slots", "root",    "move",  "free",    "freed",  "place", "store", "fault"};
    lua_createtable(L, 0, 7);
    set_string(L, "type", names[step->type]);
    set_word(L, "address", step->address);
    set_word(L, "value", step->value);
    set_integer(L, "count", step->count);
    set_integer(L, "id", step->id);
    if (step->source_line == 0) return;
    set_string(L, "file", file_of(mem, step->source_line));
    set_word(L, "line", line_of(step->source_line));
}

static int mem_events(lua_State *L) {
    vm_with_mirror(L);
    lua_getiuservalue(L, 1, USER_MEM);
    const Mem *mem = lua_touserdata(L, -1);
    Buffer *buffer = push_buffer(L);
    size_t count;
    bool complete = mirror_take_steps(vm_with_mirror(L), buffer, &count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_step(L, mem, (Step *)buffer->data + i);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    buffer_free(buffer);
    lua_pushboolean(L, complete);
    return 2;
}

const luaL_Reg word_functions[] = {
    {"mirror", mirror},         {"leak", leak}, {"words", words}, {"root_words", root_words},
    {"mem_events", mem_events}, {NULL, NULL},
};

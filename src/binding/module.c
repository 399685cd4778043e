/* The module's entry point, and the beginning and end of a VM. */
#include "binding/binding.h"

const char box_tag = 0;

/* What the files of the binding add to a VM, and to the module. */
/* clang-format off */
#define METHODS(each) \
    each(callback_methods) \
    each(capture_methods) \
    each(chain_methods) \
    each(control_methods) \
    each(figure_methods) \
    each(import_methods) \
    each(label_methods) \
    each(mmu_methods) \
    each(mutator_methods) \
    each(question_methods) \
    each(snapshot_methods)

#define FUNCTIONS(each) \
    each(background_functions) \
    each(callback_functions) \
    each(capture_functions) \
    each(catalog_functions) \
    each(control_functions) \
    each(draft_functions) \
    each(error_functions) \
    each(figure_functions) \
    each(mmu_functions) \
    each(option_functions) \
    each(profile_functions) \
    each(space_functions) \
    each(survey_functions) \
    each(survival_functions) \
    each(system_functions) \
    each(tape_functions) \
    each(trial_functions) \
    each(watch_functions) \
    each(word_functions)
/* clang-format on */

#define DECLARE(list) extern const luaL_Reg list[];
#define ENTRY(list) list,

METHODS(DECLARE)
FUNCTIONS(DECLARE)

static const luaL_Reg *const methods[] = {METHODS(ENTRY) NULL};
static const luaL_Reg *const functions[] = {FUNCTIONS(ENTRY) NULL};

enum { NEW_METATABLE = 1, NEW_MEMORY_MARK }; /* the upvalues of `new` */

/* Lua's collector cannot see the core's memory, so dropped VMs would pile up, and in generational
 * mode no step is sure to find them. A full cycle each time that memory doubles costs, over all,
 * no more than filling it did. */
static void collect_dropped_vms(lua_State *L) {
    enum { SLACK = 32 << 20 };
    size_t mark = (size_t)lua_tointeger(L, lua_upvalueindex(NEW_MEMORY_MARK));
    if (buffers_total() >= mark) {
        if (lua_gc(L, LUA_GCISRUNNING) != 1) return;
        if (buffers_total() < 2 * mark + (size_t)lua_gc(L, LUA_GCCOUNT) * 1024 + SLACK) return;
        lua_gc(L, LUA_GCCOLLECT);
    }
    lua_pushinteger(L, (lua_Integer)buffers_total());
    lua_replace(L, lua_upvalueindex(NEW_MEMORY_MARK));
}

static int new_vm(lua_State *L) {
    lua_settop(L, 1);
    collect_dropped_vms(L);
    Box *box = lua_newuserdatauv(L, sizeof *box, USER_VALUES);
    *box = (Box){.tag = &box_tag};
    Config config = check_options(L, 1, 2);
    lua_pushvalue(L, lua_upvalueindex(NEW_METATABLE));
    lua_setmetatable(L, 2);
    Error error;
    Status status = vm_open(&config, host_for(box), &box->vm, &error);
    if (status == STATUS_REFUSED) {
        push_error(L, "%s", error.message);
        classify_error(L, error.kind, NO_OBJECT);
        raise_top(L);
    }
    check_status(L, status);
    lua_remove(L, 1);
    if (config.collector == CHOICE_HOST) set_up_lua_collector(L);
    return 1;
}

static int close_vm(lua_State *L) {
    Box *box = to_box(L);
    if (!box->vm) return 0;
    vm_close(box_to_change(L)->vm);
    box->vm = NULL;
    for (int i = 1; i <= USER_VALUES; i++) {
        lua_pushnil(L);
        lua_setiuservalue(L, 1, i);
    }
    return 0;
}

static int vm_to_string(lua_State *L) {
    const Box *box = to_box(L);
    if (box->vm)
        lua_pushfstring(L, "gcsim VM (%I objects): %p", (lua_Integer)vm_count(box->vm), box);
    else
        lua_pushfstring(L, "gcsim VM (closed): %p", box);
    return 1;
}

static void push_table_of(lua_State *L, const luaL_Reg *const lists[]) {
    lua_newtable(L);
    for (; *lists; lists++) luaL_setfuncs(L, *lists, 0);
}

static void push_methods(lua_State *L) {
    push_table_of(L, methods);
    lua_pushcfunction(L, close_vm);
    lua_setfield(L, -2, "close");
}

__attribute__((visibility("default"))) int luaopen_gcsim_core(lua_State *L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", close_vm}, {"__close", close_vm}, {"__tostring", vm_to_string}, {NULL, NULL}};
    luaL_checkversion(L);
    push_table_of(L, functions);
    int module = lua_gettop(L);

    luaL_newlib(L, metamethods);
    set_string(L, "__name", "gcsim.vm");
    push_methods(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, module, "methods"); /* the library adds those that are written in Lua */
    lua_setfield(L, -2, "__index");

    lua_pushinteger(L, 0);
    lua_pushcclosure(L, new_vm, 2);
    lua_setfield(L, module, "new");
    return 1;
}

/* Minimum mutator utilisation, of a VM's run or of a list of pauses. */
#include <math.h>
#include <stdlib.h>

#include "binding/binding.h"

static double number_or_nan(lua_State *L, int index) {
    return lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
}

static double check_window(lua_State *L, int index) {
    double window = number_or_nan(L, index);
    if (!(window > 0))
        raise_error(L, "window must be a number above 0, got %s", describe(L, index));
    return window;
}

static int mmu_of_vm(lua_State *L) {
    const Vm *vm = vm_to_read(L);
    double utilisation;
    bool exact;
    check_status(L, vm_mmu(vm, check_window(L, 2), &utilisation, &exact));
    lua_pushnumber(L, utilisation);
    lua_pushboolean(L, exact);
    return 2;
}

static Stretch check_pause(lua_State *L, lua_Integer number, double total) {
    double times[2] = {NAN, NAN};
    bool is_table = lua_rawgeti(L, 1, number) == LUA_TTABLE;
    for (int i = 0; is_table && i < 2; i++) {
        lua_rawgeti(L, -1, i + 1);
        times[i] = number_or_nan(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    if (!(0 <= times[0] && times[0] <= times[1] && times[1] <= total))
        raise_error(L, "pause %I must be { start, stop }, with 0 <= start <= stop <= total",
                    number);
    return (Stretch){times[0], times[1], times[1] - times[0]};
}

static int by_time(const void *a, const void *b) {
    const Stretch *first = a, *second = b;
    if (first->start != second->start) return first->start < second->start ? -1 : 1;
    return (first->stop > second->stop) - (first->stop < second->stop);
}

static int mmu_of_list(lua_State *L) {
    if (!lua_istable(L, 1)) raise_error(L, "pauses must be a list, got %s", describe(L, 1));
    double total = number_or_nan(L, 2);
    if (!(total >= 0 && isfinite(total)))
        raise_error(L, "total must be a finite number from 0, got %s", describe(L, 2));
    double window = check_window(L, 3);

    Buffer *buffer = push_buffer(L);
    size_t count = lua_rawlen(L, 1);
    for (size_t i = 0; i < count; i++) {
        Stretch pause = check_pause(L, (lua_Integer)i + 1, total);
        if (!buffer_reserve(buffer, (i + 1) * sizeof pause)) check_status(L, STATUS_NO_MEMORY);
        ((Stretch *)buffer->data)[i] = pause;
    }
    Stretch *pauses = buffer->data;
    if (count > 1) qsort(pauses, count, sizeof *pauses, by_time);
    for (size_t i = 1; i < count; i++)
        if (pauses[i].start < pauses[i - 1].stop)
            raise_error(L, "pauses must not overlap, but two do at %f", pauses[i].start);
    lua_pushnumber(L, minimum_utilisation(pauses, count, total, window));
    buffer_free(buffer);
    return 1;
}

const luaL_Reg mmu_methods[] = {{"mmu", mmu_of_vm}, {NULL, NULL}};

const luaL_Reg mmu_functions[] = {{"mmu", mmu_of_list}, {NULL, NULL}};

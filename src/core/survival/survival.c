/* The moment of each death, after Hertz, Blackburn, Moss, McKinley and Stefanovic's Merlin.
 *
 * A collection finds garbage long after it died. But an object can only die when some reference is
 * lost: one to itself, or one to an object that leads to it. So a barrier stamps each object that
 * loses a reference with the time, and a dead object died at the latest stamp among the dead
 * objects that lead to it, itself included. Passing stamps on from the latest down visits each only
 * once. */
#include "core/survival/survival.h"

#include <stdlib.h>

#include "core/phases/phases.h"

typedef struct Times {
    uint64_t born, last_held;
} Times;

typedef struct Stamped {
    uint64_t last_held;
    Ref object;
} Stamped;

typedef struct Survival {
    Lifetimes lifetimes;
    Buffer memory;
} Survival;

static void close_survival(void *part) {
    buffer_free(&((Survival *)part)->memory);
}

static const PartKind lifetimes_part = {sizeof(Survival), close_survival};

static Lifetimes *lifetimes_of(const Vm *vm) {
    return vm_part(vm, &lifetimes_part);
}

static Times *times_of(const Vm *vm, Ref object) {
    return heap_side(&vm->heap, object);
}

/* ---- While the program runs ---- */

static void stamp_birth(Vm *vm, Ref object) {
    Tally *allocated = &lifetimes_of(vm)->allocated;
    allocated->objects++;
    allocated->bytes += heap_bytes(&vm->heap, object);
    *times_of(vm, object) = (Times){allocated->bytes, allocated->bytes};
}

static void stamp_loss(Vm *vm, const Ref *holder, Ref value) {
    (void)value;
    if (*holder != NIL) times_of(vm, *holder)->last_held = lifetimes_of(vm)->allocated.bytes;
}

/* A key was never held, and a value that the collector clears was lost before now. */
static void stamp_loss_from_slot(Vm *vm, Ref object, Ref *slot, Ref value) {
    bool is_key = is_weak(object) && slot == &heap_words(&vm->heap, object)[KEY];
    if (!is_key && vm->pause.clock == CLOCK_STOPPED) stamp_loss(vm, slot, value);
}

/* ---- In a collection ---- */

static int latest_first(const void *a, const void *b) {
    uint64_t first = ((const Stamped *)a)->last_held, second = ((const Stamped *)b)->last_held;
    return (first < second) - (first > second);
}

static size_t list_the_dead(const Vm *vm, Stamped *dead) {
    size_t count = 0;
    FOR_EACH_OBJECT(object, &vm->heap, FIRST_CELL) {
        if (!heap_is_marked(&vm->heap, object))
            dead[count++] = (Stamped){times_of(vm, object)->last_held, object};
    }
    qsort(dead, count, sizeof *dead, latest_first);
    return count;
}

static void pass_stamp_on(const Vm *vm, Stamped from, Ref *stack) {
    size_t height = 0;
    for (stack[height++] = from.object; height > 0;) {
        Slots slots = heap_strong_slots(&vm->heap, stack[--height]);
        for (uint32_t i = 0; i < slots.count; i++) {
            Ref child = slots.at[i];
            if (child == NIL || times_of(vm, child)->last_held >= from.last_held) continue;
            times_of(vm, child)->last_held = from.last_held;
            if (!heap_is_marked(&vm->heap, child)) stack[height++] = child;
        }
    }
}

static void count_death(const Vm *vm, Ref object) {
    Times *times = times_of(vm, object);
    uint64_t lifetime = times->last_held - times->born;
    Tally *died = &lifetimes_of(vm)->died[lifetime == 0 ? 0 : highest_bit(lifetime) + 1];
    died->objects++;
    died->bytes += heap_bytes(&vm->heap, object);
    *times = (Times){0};
}

static Status reserve(Vm *vm, PauseKind kind) {
    (void)kind;
    Survival *survival = vm_part(vm, &lifetimes_part);
    size_t bytes = (vm->heap.live.objects + 1) * (sizeof(Stamped) + sizeof(Ref));
    return buffer_reserve(&survival->memory, bytes) ? STATUS_OK : STATUS_NO_MEMORY;
}

static void date_the_dead(Vm *vm) {
    Stamped *dead = ((Survival *)vm_part(vm, &lifetimes_part))->memory.data;
    size_t count = list_the_dead(vm, dead);
    for (size_t i = 0; i < count; i++)
        if (times_of(vm, dead[i].object)->last_held == dead[i].last_held)
            pass_stamp_on(vm, dead[i], (Ref *)(dead + vm->heap.live.objects + 1));
    for (size_t i = 0; i < count; i++) count_death(vm, dead[i].object);
}

/* ---- The host's side ---- */

Status vm_measure_lifetimes(Vm *vm) {
    static const Barrier stamps = {.after_allocation = stamp_birth,
                                   .before_root_write = stamp_loss,
                                   .before_slot_write = stamp_loss_from_slot};
    static const Observer observer = {&stamps, .before_pause = reserve,
                                      .before_sweep = date_the_dead};
    const Collector *collector = vm->collector;
    if (vm->last_id > 0 || collector->traits.moves || collector->side_size > 0)
        return set_error(&vm->error, ERROR_PROTOCOL, NO_OBJECT,
                         "lifetimes are measured in a new VM that marks and sweeps");
    Heap heap;
    if (!heap_open(&heap, (Extras){sizeof(Times), has_spaces(vm), false}) ||
        !vm_add_part(vm, &lifetimes_part)) {
        heap_close(&heap);
        return STATUS_NO_MEMORY;
    }
    heap_close(&vm->heap);
    vm->heap = heap;
    vm_add_observer(vm, &observer);
    return STATUS_OK;
}

const Lifetimes *vm_lifetimes(const Vm *vm) {
    return lifetimes_of(vm);
}

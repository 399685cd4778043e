/* The remembering barrier: it notes each old slot that is given a young object.
 *
 * A minor collection does not look at the old objects, so it would miss a young one that only they
 * hold.
 *
 * Invariant: every old slot that holds a young object is in the remembered set.
 * Time:      a test at each write, and two more if the object is old.
 * Space:     4 bytes for each remembered slot, and a bit for every slot. */
#include "core/barrier/barriers.h"
#include "core/phases/generations.h"

static void log_remembering(Vm *vm, Ref object, const Ref *slot, Ref value) {
    Via via =
        because_of_slot(REASON_REMEMBER, NIL, (uint32_t)(slot - heap_slots(&vm->heap, object).at));
    Event event = event_via(&vm->heap, EVENT_BARRIER, object, via);
    event.other = vm_id(vm, value);
    log_append(&vm->log, event);
}

static void before_slot_write(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (!heap_is_old(&vm->heap, object) || !heap_is_young(&vm->heap, value)) return;
    Stats *totals = &vm->ledger.totals;
    totals->barrier_hits++;
    totals->remembered_peak = most(totals->remembered_peak, remember_slot(vm, slot));
    if (UNLIKELY(vm->log.watched)) log_remembering(vm, object, slot, value);
}

bool add_remembering_barrier(Vm *vm) {
    static const Barrier barrier = {.before_slot_write = before_slot_write,
                                    .ignores_young_objects = true};
    if (vm->config.barrier != BARRIER_NONE) vm_add_barrier(vm, &barrier);
    return open_generations(vm);
}

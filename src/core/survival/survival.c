/* An observer that passes what the VM does on to deaths.c and proofs.c. */
#include "core/survival/survival.h"

#include "core/survival/deaths.h"
#include "core/survival/proofs.h"
#include "core/vm/vm.h"

/* A barrier cannot fail, so a failure waits here for the next allocation or pause. */
typedef struct Survival {
    Deaths deaths;
    Proofs proofs;
    bool checks_uses;
    bool lacks_memory;
    uint64_t misused; /* the id of an object that was used while unreachable, or 0 */
} Survival;

static void close_survival(void *part) {
    Survival *survival = part;
    deaths_close(&survival->deaths);
    proofs_close(&survival->proofs);
}

static const PartKind survival_part = {sizeof(Survival), close_survival};

static Survival *survival_of(const Vm *vm) {
    return vm_part(vm, &survival_part);
}

static bool has_failed(const Survival *survival) {
    return survival->lacks_memory || survival->proofs.lacks_memory || survival->misused != 0;
}

static Status report_failure(Vm *vm) {
    const Survival *survival = survival_of(vm);
    if (LIKELY(!has_failed(survival))) return STATUS_OK;
    if (survival->misused == 0) return STATUS_NO_MEMORY;
    return set_error(&vm->error, ERROR_FREED, survival->misused,
                     "the trace uses an object that is unreachable");
}

static bool is_misuse(Survival *survival, Ref object) {
    return survival->checks_uses && !has_failed(survival) &&
           !prove_reachable(&survival->proofs, object);
}

/* A trace's reader asks before each use, and so can give the line. A tape does not ask. */
static bool is_abandoned(const Vm *vm, Ref object) {
    return is_misuse(survival_of(vm), object);
}

static void check_use(Survival *survival, Ref object) {
    if (is_misuse(survival, object)) survival->misused = vm_id(survival->proofs.vm, object);
}

static void after_allocation(Vm *vm, Ref object) {
    Survival *survival = survival_of(vm);
    if (!survival->lacks_memory && !deaths_see_birth(&survival->deaths, object))
        survival->lacks_memory = true;
    if (survival->checks_uses) proofs_see_birth(&survival->proofs, object);
}

static void before_root_write(Vm *vm, const Ref *root, Ref value) {
    Survival *survival = survival_of(vm);
    check_use(survival, value);
    if (has_failed(survival)) return;
    if (survival->checks_uses) proofs_see_root_write(&survival->proofs, *root, value);
    if (*root != NIL) deaths_see_loss(&survival->deaths, *root);
}

/* A key is not held, but an ephemeron's value is lost with it. */
static void before_slot_write(Vm *vm, Ref object, Ref *slot, Ref value) {
    Survival *survival = survival_of(vm);
    check_use(survival, object);
    check_use(survival, value);
    if (has_failed(survival)) return;
    if (survival->checks_uses) proofs_see_slot_write(&survival->proofs, object, slot, value);
    Ref lost = is_weak(object) ? heap_words(&vm->heap, object)[VALUE] : *slot;
    if (lost != NIL) deaths_see_loss(&survival->deaths, lost);
}

static Status before_pause(Vm *vm, PauseKind kind) {
    (void)kind;
    TRY(report_failure(vm));
    proofs_see_pause(&survival_of(vm)->proofs);
    return deaths_date_all(&survival_of(vm)->deaths);
}

Status vm_measure_lifetimes(Vm *vm, bool checks_uses) {
    static const Barrier barrier = {.before_allocation = report_failure,
                                    .after_allocation = after_allocation,
                                    .before_slot_write = before_slot_write,
                                    .before_root_write = before_root_write};
    static const Observer observer = {&barrier, .before_pause = before_pause,
                                      .is_abandoned = is_abandoned};
    const Traits *traits = &vm->collector->traits;
    if (vm->last_id > 0 || traits->moves || traits->counts || traits->slices)
        return set_error(&vm->error, ERROR_PROTOCOL, NO_OBJECT,
                         "lifetimes are measured in a new VM that marks and sweeps");
    Survival *survival = vm_add_part(vm, &survival_part);
    if (!survival) return STATUS_NO_MEMORY;
    survival->deaths.vm = survival->proofs.vm = vm;
    survival->checks_uses = checks_uses;
    vm_add_observer(vm, &observer);
    return STATUS_OK;
}

const Lifetimes *vm_lifetimes(const Vm *vm) {
    return survival_of(vm) ? &survival_of(vm)->deaths.lifetimes : NULL;
}

#include "core/vm/handles.h"

#include <stdatomic.h>

#include "core/vm/vm.h"

static atomic_uint_least32_t next_lease = FIRST_HANDLE >> 32;

bool leases_open(Leases *leases) {
    enum { KEPT_FOR_OPEN_VMS = 1 << 26 };
    if (next_lease > UINT32_MAX - KEPT_FOR_OPEN_VMS) return false;
    *leases = (Leases){.first = {atomic_fetch_add(&next_lease, 1)}};
    return true;
}

Handle vm_handle_of_id(Vm *vm, uint64_t id) {
    if (LIKELY(id <= UINT32_MAX)) return (Handle)vm->leases.first[0] << 32 | id;
    uint64_t ordinal = (id >> 32) + 1;
    unsigned lease = highest_bit(ordinal);
    uint32_t *first = &vm->leases.first[lease];
    if (UNLIKELY(*first == 0)) *first = atomic_fetch_add(&next_lease, (uint32_t)bit_at(lease));
    return (*first + ordinal - bit_at(lease)) << 32 | (uint32_t)id;
}

Handle vm_handle(Vm *vm, Ref object) {
    handles_track(&vm->heap, object);
    return vm_handle_of_id(vm, *heap_id(&vm->heap, object));
}

Ref vm_find(const Vm *vm, uint64_t id) {
    Ref object = handles_find(&vm->heap, id);
    return heap_is_condemned(&vm->heap, object) ? NIL : object;
}

uint64_t vm_id_of_handle(const Vm *vm, Handle handle) {
    for (unsigned lease = 0; lease < LEASES; lease++) {
        uint64_t offset = (handle >> 32) - vm->leases.first[lease];
        if (offset < bit_at(lease)) return (bit_at(lease) + offset - 1) << 32 | (uint32_t)handle;
    }
    return 0;
}

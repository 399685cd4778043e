/* Making many records at once, each as vm_push_record and a pop would. */
#include "core/vm/vm.h"

static size_t count_before_pause(const Vm *vm, const uint64_t *headers, size_t count) {
    Tally live = vm->heap.live, limit = vm->pause_limit;
    count = least(count, limit.objects - least(live.objects, limit.objects));
    if (live.bytes + count * MAX_RECORD_BYTES < limit.bytes) return count;
    size_t fitting = 0;
    while (fitting < count && (live.bytes += header_bytes(headers[fitting])) < limit.bytes)
        fitting++;
    return fitting;
}

size_t vm_make_records(Vm *vm, const uint64_t *headers, size_t count, Ref *records) {
    if (vm->roots.height >= vm->ledger.totals.peak_height) return 0;
    uint64_t addresses[MOST_RECORDS_AT_ONCE], bytes_before = vm->heap.live.bytes;
    Space *space = vm->spaces.list[0];
    count = count_before_pause(vm, headers, count);
    if (space) count = space_place_records(space, headers, count, addresses);

    size_t made = heap_place_records(&vm->heap, headers, count, vm->last_id + 1,
                                     space ? addresses : NULL, records);
    vm->last_id += made;
    vm->allocated_bytes += vm->heap.live.bytes - bytes_before;
    while (space && count-- > made) { /* the machine has no memory for their cells */
        uint64_t block = block_for(space, header_bytes(headers[count]));
        space_take_back(space, (Run){addresses[count], block, block});
    }
    return made;
}

#include "core/tape/reel.h"

#include "core/vm/vm.h"

static bool add_change(Reel *reel, Change change) {
    if (!buffer_reserve(&reel->changes, (reel->change_count + 1) * sizeof change)) return false;
    ((Change *)reel->changes.data)[reel->change_count++] = change;
    return true;
}

static bool set_number(Reel *reel, ChangeKind kind, uint64_t number) {
    if (reel->numbers[kind - NUMBER_THREAD] == number) return true;
    reel->numbers[kind - NUMBER_THREAD] = number;
    return add_change(reel, (Change){(uint32_t)number, (uint32_t)(number >> 32), kind});
}

static uint32_t number_of(const Reel *reel, const Vm *vm, Ref ref) {
    return ref == NIL ? 0 : (uint32_t)(*heap_id(&vm->heap, ref) - reel->last_id);
}

static bool set_thread(Reel *reel, uint64_t thread) {
    reel->needs_pins |= reel->birth_count > 0 && thread != reel->numbers[0];
    return set_number(reel, NUMBER_THREAD, thread);
}

bool reel_note_birth(Reel *reel, uint64_t thread, uint32_t slots, uint64_t bytes) {
    size_t count = reel->birth_count + 1;
    if (!set_thread(reel, thread) || !buffer_reserve(&reel->headers, count * sizeof(uint64_t)) ||
        !buffer_reserve(&reel->changes_before, count * sizeof(uint32_t)))
        return false;
    ((uint64_t *)reel->headers.data)[reel->birth_count] = make_header(slots, bytes);
    ((uint32_t *)reel->changes_before.data)[reel->birth_count++] = (uint32_t)reel->change_count;
    reel->cells += cells_for(KIND_RECORD, slots);
    reel->bytes += bytes;
    return true;
}

bool reel_note_write(Reel *reel, const Vm *vm, Ref object, uint32_t slot, Ref value) {
    return add_change(reel,
                      (Change){number_of(reel, vm, object), number_of(reel, vm, value), slot});
}

bool reel_note_root(Reel *reel, const Vm *vm, ChangeKind kind, RootId id, Ref value) {
    return add_change(reel, (Change){id, number_of(reel, vm, value), kind});
}

bool reel_note_new_root(Reel *reel, const Vm *vm, RootId id, Root root) {
    if (root.kind == ROOT_THREAD)
        return set_thread(reel, root.first) &&
               reel_note_root(reel, vm, CHANGE_ADD_ROOT, id, root.ref);
    return set_number(reel, NUMBER_CLASS, root.first) &&
           set_number(reel, NUMBER_FIELD, root.second) &&
           reel_note_root(reel, vm, CHANGE_ADD_STATIC, id, root.ref);
}

/* A birth is plain once its own thread has gone on, with no other thread and no lock so far. */
bool reel_note_thread(Reel *reel, ChangeKind kind, uint64_t thread) {
    if (!set_thread(reel, thread)) return false;
    reel->needs_pins |= kind != CHANGE_SEE_THREAD;
    if (reel->needs_pins) return add_change(reel, (Change){.slot = kind});
    reel->plain_births = reel->birth_count;
    return true;
}

size_t reel_size(const Reel *reel) {
    return reel->birth_count * (sizeof(uint64_t) + sizeof(uint32_t)) +
           reel->change_count * sizeof(Change);
}

void reel_free(Reel *reel) {
    buffer_free(&reel->headers);
    buffer_free(&reel->changes_before);
    buffer_free(&reel->changes);
}

/* What a host's collector can do to its memory: read, write, move and free.
 *
 * Each operation checks its addresses before it changes anything, and counts its cost. */
#include "core/mirror/state.h"

static void charge(Vm *vm, int64_t reads, int64_t writes) {
    vm->ledger.totals.reads += (uint64_t)reads;
    vm->ledger.totals.writes += (uint64_t)writes;
}

static uint64_t id_at(const Vm *vm, int64_t address) {
    return address < 0 ? 0 : id_or_zero(&vm->heap, word_at(vm, address)->object);
}

/* ---- Checks ---- */

static bool fail_for_address(Vm *vm, int64_t address) {
    if (address == 0)
        return fail(vm, (Blame){.kind = ERROR_ADDRESS, .source_line = present_line(vm)},
                    "used address 0, which means nil");
    return fail(vm, (Blame){ERROR_BOUNDS, present_line(vm), address, NIL, NIL},
                "address %" PRId64 " is neither a root nor within the heap, words 1 to %" PRId64,
                address, mirror_of(vm)->size);
}

HOT_INLINE bool check_address(Vm *vm, int64_t address) {
    const Mirror *mirror = mirror_of(vm);
    if (address == 0 || address > mirror->size || address < -(int64_t)mirror->root_words.count)
        return fail_for_address(vm, address);
    return is_sound(vm);
}

/* NIL after a fault. */
static Ref object_at(Vm *vm, const char *method, int64_t address) {
    if (!check_address(vm, address)) return NIL;
    if (address > 0 && test_bit(mirror_of(vm)->starts.data, (size_t)address))
        return word_at(vm, address)->object;
    fail_as_no_object(vm, method, address);
    return NIL;
}

static bool check_in_pause(Vm *vm, const char *method) {
    if (mirror_of(vm)->in_pause) return is_sound(vm);
    return fail(vm, (Blame){.kind = ERROR_PROTOCOL, .source_line = present_line(vm)},
                "mem:%s works only in a pause; to start one, return nil from alloc. "
                "gcsim has no read barrier, so no collector can copy while the program runs",
                method);
}

/* ---- Reading and writing ---- */

bool mirror_read(Vm *vm, int64_t address, int64_t *value) {
    if (!check_address(vm, address)) return false;
    *value = word_at(vm, address)->value;
    charge(vm, 1, 0);
    LOG_STEP(vm, STEP_READ, present_line(vm), address, *value, .id = id_at(vm, address));
    return true;
}

static bool is_spoiled(const Vm *vm, int64_t address, const Word *word) {
    if (address < 0) return word->value != address_of(vm, word->object);
    int64_t offset = address - address_of(vm, word->object);
    return offset > 0 && word->value != true_word(vm, word->object, offset);
}

/* A wrong value is no fault yet, as the collector may put it right before it returns. */
bool mirror_write(Vm *vm, int64_t address, int64_t value) {
    if (!check_address(vm, address)) return false;
    Mirror *mirror = mirror_of(vm);
    Word *word = word_at(vm, address);
    word->value = value;
    charge(vm, 0, 1);
    LOG_STEP(vm, STEP_WRITE, present_line(vm), address, value, .id = id_at(vm, address));
    if (word->object != NIL && is_spoiled(vm, address, word)) {
        if (!mirror->in_pause && word->spoiled_at == 0) add_address(vm, &mirror->spoiled, address);
        word->spoiled_at = present_line(vm);
    }
    return is_sound(vm);
}

bool mirror_size(Vm *vm, int64_t address, int64_t *words) {
    Ref object = object_at(vm, "size", address);
    if (object == NIL) return false;
    *words = words_of(vm, object);
    charge(vm, 1, 0);
    LOG_STEP(vm, STEP_SIZE, present_line(vm), address, *words, .id = vm_id(vm, object));
    return true;
}

bool mirror_slots(Vm *vm, int64_t address, int64_t *slots) {
    Ref object = object_at(vm, "slots", address);
    if (object == NIL) return false;
    *slots = heap_strong_slots(&vm->heap, object).count;
    charge(vm, 1, 0);
    LOG_STEP(vm, STEP_SLOTS, present_line(vm), address, *slots, .id = vm_id(vm, object));
    return true;
}

/* ---- Roots, in the order in which the built-in collectors scan them ---- */

bool mirror_begin_roots(Vm *vm) {
    return check_in_pause(vm, "roots");
}

static const Ref *root_in(const RootSet *roots, size_t position) {
    for (const Span *span = roots->spans; span < roots->spans + SPANS; span++) {
        if (position < span->count) return span->refs + position;
        position -= span->count;
    }
    return NULL;
}

bool mirror_next_root(Vm *vm, size_t *position, int64_t *address) {
    if (!check_in_pause(vm, "roots")) return false;
    RootSet roots = root_set(&vm->roots);
    *address = 0;
    for (const Ref *root; *address == 0 && (root = root_in(&roots, *position)); ++*position) {
        if (*root == NIL) continue;
        *address = address_of_root(vm, root);
        LOG_STEP(vm, STEP_ROOT, present_line(vm), *address, .id = vm_id(vm, *root));
    }
    return true;
}

/* ---- Placing, moving and freeing ---- */

static void occupy(Vm *vm, Ref object, int64_t address) {
    note_of(vm, object)->address = (uint32_t)address;
    set_bit(mirror_of(vm)->starts.data, (size_t)address);
}

/* Those of the object's words that lie outside [kept, kept_end) become free, as they are. */
static void vacate(Vm *vm, Ref object, int64_t count, int64_t kept, int64_t kept_end) {
    int64_t first = address_of(vm, object);
    uint64_t former = *heap_id(&vm->heap, object) << KIND_BITS | kind_of(object);
    clear_bit(mirror_of(vm)->starts.data, (size_t)first);
    for (int64_t address = first; address < first + count; address++) {
        if (address >= kept && address < kept_end) continue;
        Word *word = word_at(vm, address);
        word->object = NIL;
        word->former = address == first && former <= UINT32_MAX ? (uint32_t)former : 0;
    }
}

/* The header stays as the collector left it. */
void place_object(Vm *vm, Ref object) {
    int64_t address = mirror_of(vm)->granted, count = words_of(vm, object);
    mirror_of(vm)->granted = 0;
    Word *words = word_at(vm, address);
    words[0] = (Word){.value = words[0].value, .object = object};
    for (int64_t i = 1; i < count; i++) words[i] = (Word){.object = object};
    *note_of(vm, object) = (Note){0};
    occupy(vm, object, address);
    set_bit(heap_marks(&vm->heap), cell_of(object));
    mirror_of(vm)->used += (uint64_t)count;
    LOG_STEP(vm, STEP_PLACE, 0, address, vm_slot_count(vm, object), (uint64_t)count,
             vm_id(vm, object));
}

bool mirror_move(Vm *vm, int64_t from, int64_t to) {
    Ref object = check_in_pause(vm, "move") ? object_at(vm, "move", from) : NIL;
    if (object == NIL) return false;
    int64_t count = words_of(vm, object);
    SourceLine source_line = present_line(vm);
    if (!check_room(vm, to, count, object, source_line)) return false;
    charge(vm, count, count);
    LOG_STEP(vm, STEP_MOVE, source_line, from, to, (uint64_t)count, vm_id(vm, object));
    if (to == from) return true;

    memmove(word_at(vm, to), word_at(vm, from), (size_t)count * sizeof(Word));
    vacate(vm, object, count, to, to + count);
    occupy(vm, object, to);
    note_of(vm, object)->source_line = source_line;
    vm->pause.record.moved++;
    vm->pause.record.moved_bytes += heap_bytes(&vm->heap, object);
    log_number(&vm->log, &vm->heap, EVENT_MOVE, object, vm_address(vm, object));
    return true;
}

/* A pause knows what is reachable. At other times the next audit finds out. */
static bool free_object(Vm *vm, Ref object) {
    Mirror *mirror = mirror_of(vm);
    if (!was_garbage_at_pause(vm, object)) {
        if (mirror->in_pause) return fail_as_lost(vm, &mirror->walk, object, present_line(vm));
        note_of(vm, object)->source_line = present_line(vm);
    }
    int64_t count = words_of(vm, object);
    LOG_STEP(vm, STEP_FREED, present_line(vm), address_of(vm, object), 0, (uint64_t)count,
             vm_id(vm, object));
    vm_log(vm, EVENT_FREE, object);
    vacate(vm, object, count, 0, 0);
    mirror->used -= (uint64_t)count;
    bury(vm, object);
    return true;
}

static bool check_wholly_inside(Vm *vm, int64_t edge, int64_t first, int64_t count) {
    Ref object = word_at(vm, edge)->object;
    if (object == NIL) return true;
    int64_t start = address_of(vm, object), end = start + words_of(vm, object);
    if (start >= first && end <= first + count) return true;
    return fail(vm, (Blame){ERROR_ADDRESS, present_line(vm), edge, object, NIL},
                "mem:free(%" PRId64 ", %" PRId64 ") covers only part of " NAME_OBJECT
                ", words %" PRId64 " to %" PRId64,
                first, count, start, end - 1);
}

static bool check_range(Vm *vm, int64_t first, int64_t count) {
    int64_t size = mirror_of(vm)->size;
    if (count < 0)
        return fail(vm, (Blame){ERROR_PROTOCOL, present_line(vm), first, NIL, NIL},
                    "mem:free needs a count of words after the address, not %" PRId64, count);
    if (first == 0) return fail_for_address(vm, first);
    if (first < 0 || first > size - count + 1)
        return fail(vm, (Blame){ERROR_BOUNDS, present_line(vm), first, NIL, NIL},
                    "mem:free(%" PRId64 ", %" PRId64
                    ") does not lie within the heap, words 1 to %" PRId64,
                    first, count, size);
    return check_wholly_inside(vm, first, first, count) &&
           check_wholly_inside(vm, first + count - 1, first, count);
}

bool mirror_free(Vm *vm, int64_t first, int64_t count) {
    if (count == 0 || !is_sound(vm)) return is_sound(vm);
    if (!check_range(vm, first, count)) return false;
    LOG_STEP(vm, STEP_FREE, present_line(vm), first, .count = (uint64_t)count);
    ledger_note_peak(&vm->ledger, vm->heap.live);
    const uint64_t *starts = mirror_of(vm)->starts.data;
    for (int64_t base = first - first % 64; base < first + count; base += 64) {
        uint64_t bits =
            starts[base / 64] & (base < first ? bits_from((uint64_t)first) : UINT64_MAX);
        while (bits) {
            int64_t address = base + take_lowest_bit(&bits);
            if (address >= first + count) break;
            if (!free_object(vm, word_at(vm, address)->object)) return false;
        }
    }
    return true;
}

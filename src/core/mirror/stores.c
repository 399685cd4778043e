/* The program's stores, on their way from the true graph to the words.
 *
 * A program may use an object that no root holds until its next allocation, but a collector that
 * counts references frees at once. So if the collector has a `write`, stores wait until the next
 * allocation or pause. While they are delivered, whatever one overwrites is held by a temporary
 * root, in case a later one needs it. A root that the program clears becomes such a root too.
 *
 * A root has a word only while it holds an object. */
#include "core/mirror/state.h"

enum { MOST_WAITING = 1 << 16 }; /* more stores than this are delivered early */

typedef struct Store {
    int32_t address;
    Ref object; /* NIL for a root */
    Ref old, value;
} Store;

/* ---- The roots' words ---- */

/* 0 after a failure for memory. */
static int32_t take_root_word(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    List *spare = &mirror->spare_roots;
    if (spare->count == 0 && !list_extend(vm, &mirror->root_words, sizeof(Word))) return 0;
    int32_t address =
        spare->count > 0 ? addresses_in(spare)[--spare->count] : -(int32_t)mirror->root_words.count;
    Word *word = word_at(vm, address);
    if (word->value != 0) LOG_STEP(vm, STEP_STORE, .address = address);
    *word = (Word){0};
    return address;
}

static bool is_within(const Ref *root, const void *start, size_t size) {
    return (uintptr_t)root - (uintptr_t)start < size;
}

/* Where the address of a true root's word is kept. NULL if there is no memory for that. */
static int32_t *entry_for(const Vm *vm, const Ref *root) {
    Mirror *mirror = mirror_of(vm);
    const Roots *roots = &vm->roots;
    if (is_within(root, roots->operands, sizeof roots->operands))
        return &mirror->operand_addresses[root - roots->operands];
    bool on_stack = is_within(root, roots->stack.data, roots->stack.size);
    Buffer *entries = on_stack ? &mirror->stack_addresses : &mirror->table_addresses;
    size_t index = on_stack ? (size_t)(root - (const Ref *)roots->stack.data)
                            : root_id_at(roots, (size_t)(root - (const Ref *)roots->table.data));
    if (!buffer_reserve(entries, (index + 1) * sizeof(int32_t))) return NULL;
    return (int32_t *)entries->data + index;
}

int64_t address_of_root(const Vm *vm, const Ref *root) {
    const int32_t *entry = *root == NIL ? NULL : entry_for(vm, root);
    return entry ? *entry : 0;
}

/* ---- Delivery ---- */

static bool check_unfreed(Vm *vm, Ref ref) {
    if (!is_freed(vm, ref)) return true;
    return audit_frees(vm) &&
           fail(vm,
                (Blame){ERROR_LOST, note_of(vm, ref)->source_line, address_of(vm, ref), ref, NIL},
                "freed " NAME_OBJECT " at %" PRId64 " while the program was still using it",
                address_of(vm, ref));
}

static bool pass_barrier(Vm *vm, Store store) {
    Call call = {
        .routine = ROUTINE_WRITE,
        .arguments = {address_of(vm, store.object), store.address, address_of(vm, store.value)}};
    return check_unfreed(vm, store.object) && check_unfreed(vm, store.value) &&
           call_routine(vm, &call) && check_unfreed(vm, store.object) &&
           check_unfreed(vm, store.value);
}

static bool deliver(Vm *vm, Store store) {
    if (!is_sound(vm) || (mirror_of(vm)->has[ROUTINE_WRITE] && !pass_barrier(vm, store)))
        return false;
    Ref object = store.object != NIL ? store.object : store.value;
    *word_at(vm, store.address) = (Word){.value = address_of(vm, store.value), .object = object};
    LOG_STEP(vm, STEP_STORE, 0, store.address, address_of(vm, store.value),
             .id = id_or_zero(&vm->heap, store.object));
    return true;
}

static void clear_root(Vm *vm, int32_t address) {
    if (deliver(vm, (Store){.address = address}))
        add_address(vm, &mirror_of(vm)->spare_roots, address);
}

/* Counts that root among the first, which are known to hold different objects. */
static void count_as_pinned(Vm *vm, size_t index) {
    Mirror *mirror = mirror_of(vm);
    int32_t *roots = addresses_in(&mirror->temporary_roots), address = roots[index];
    roots[index] = roots[mirror->pinned_roots];
    roots[mirror->pinned_roots++] = address;
    note_of(vm, word_at(vm, address)->object)->pinned = true;
}

static void pin(Vm *vm, Ref object) {
    List *roots = &mirror_of(vm)->temporary_roots;
    if (object == NIL || is_freed(vm, object) || note_of(vm, object)->pinned) return;
    int32_t address = take_root_word(vm);
    add_address(vm, roots, address);
    if (deliver(vm, (Store){.address = address, .value = object}))
        count_as_pinned(vm, roots->count - 1);
}

/* After the last store of all, nothing needs what it overwrites. */
static void deliver_waiting(Vm *vm, bool more_may_follow) {
    List *stores = &mirror_of(vm)->stores;
    for (size_t i = 0; i < stores->count && is_sound(vm); i++) {
        Store store = ((Store *)stores->items.data)[i];
        if (store.old != store.value && (more_may_follow || i + 1 < stores->count))
            pin(vm, store.old);
        deliver(vm, store);
    }
    stores->count = 0;
}

/* A program that stores without allocating needs only one temporary root for each object. */
static void deliver_early(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    List *roots = &mirror->temporary_roots;
    deliver_waiting(vm, true);
    while (roots->count > mirror->pinned_roots && is_sound(vm)) {
        int32_t address = addresses_in(roots)[roots->count - 1];
        if (note_of(vm, word_at(vm, address)->object)->pinned) {
            roots->count--;
            clear_root(vm, address);
        } else {
            count_as_pinned(vm, roots->count - 1);
        }
    }
}

bool deliver_stores(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    List *roots = &mirror->temporary_roots;
    deliver_waiting(vm, false);
    for (size_t i = 0; i < roots->count && is_sound(vm); i++) {
        int32_t address = addresses_in(roots)[i];
        note_of(vm, word_at(vm, address)->object)->pinned = false;
        clear_root(vm, address);
    }
    roots->count = mirror->pinned_roots = 0;
    return is_sound(vm) && audit_changes(vm, ROUTINE_WRITE);
}

/* ---- The barriers of the true graph. They cannot fail, so a failure waits for the next call
 * that allocates or collects. ---- */

static void send(Vm *vm, Store store) {
    if (!mirror_of(vm)->has[ROUTINE_WRITE]) {
        deliver(vm, store);
        return;
    }
    Store *waiting = list_extend(vm, &mirror_of(vm)->stores, sizeof store);
    if (waiting) *waiting = store;
}

static void send_slot(Vm *vm, Ref object, const Ref *slot, Ref old, Ref value) {
    int64_t offset = 1 + (slot - heap_strong_slots(&vm->heap, object).at);
    send(vm, (Store){(int32_t)(address_of(vm, object) + offset), object, old, value});
}

/* False if the collector has failed, after which the words stay as they are. */
static bool change_holders(Vm *vm, const Ref *place, Ref value) {
    const Mirror *mirror = mirror_of(vm);
    size_t waiting = mirror->stores.count + mirror->temporary_roots.count - mirror->pinned_roots;
    if (UNLIKELY(waiting > MOST_WAITING) && is_sound(vm)) deliver_early(vm);
    if (!is_sound(vm)) return false;
    if (value != NIL) note_of(vm, value)->holders++;
    drop_holder(vm, *place);
    return true;
}

/* An int's value is no pointer, so `write` does not see it. */
void note_first_values(Vm *vm, Ref object) {
    if (kind_of(object) == KIND_INT) {
        int64_t address = address_of(vm, object) + 1, value = vm_value(vm, object);
        word_at(vm, address)->value = value;
        LOG_STEP(vm, STEP_STORE, 0, address, value, .id = vm_id(vm, object));
    }
    Slots slots = heap_strong_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        if (slots.at[i] != NIL) note_of(vm, slots.at[i])->holders++;
    mirror_of(vm)->newborn = object;
}

static void send_first_values(Vm *vm, Ref object) {
    Slots slots = heap_strong_slots(&vm->heap, object);
    for (uint32_t i = 0; i < slots.count; i++)
        if (slots.at[i] != NIL) send_slot(vm, object, &slots.at[i], NIL, slots.at[i]);
    mirror_of(vm)->newborn = NIL;
}

void note_slot_store(Vm *vm, Ref object, Ref *slot, Ref value) {
    if (change_holders(vm, slot, value)) send_slot(vm, object, slot, *slot, value);
}

void note_root_store(Vm *vm, const Ref *root, Ref value) {
    Mirror *mirror = mirror_of(vm);
    if ((*root == NIL && value == NIL) || !change_holders(vm, root, value)) return;
    int32_t *address = entry_for(vm, root);
    if (!address) {
        fail_for_memory(vm);
    } else if (value != NIL) {
        if (*root == NIL) *address = take_root_word(vm);
        send(vm, (Store){*address, NIL, *root, value});
        if (value == mirror->newborn) send_first_values(vm, value);
    } else if (mirror->has[ROUTINE_WRITE]) {
        add_address(vm, &mirror->temporary_roots, *address);
    } else {
        clear_root(vm, *address);
    }
}

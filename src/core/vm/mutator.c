/* What a program does to the heap: allocate, push, pop, read and write.
 *
 * Any allocation may collect, and a collection may move objects. So a call first reserves the
 * memory that it will need, keeps its arguments among the operands while it allocates, and
 * changes the stack or a slot only when nothing can fail any more. */
#include <inttypes.h>

#include "core/vm/allocate.h"

/* ---- The stack ---- */

static Ref *stack_of(const Vm *vm) {
    return vm->roots.stack.data;
}

HOT_INLINE Status reserve_entry(Vm *vm) {
    Roots *roots = &vm->roots;
    if (UNLIKELY(roots->height == MAX_HEIGHT))
        return set_error(&vm->error, ERROR_LIMIT, NO_OBJECT,
                         "the stack is full: it holds at most %d entries", MAX_HEIGHT);
    bool reserved = buffer_reserve(&roots->stack, (roots->height + 1) * sizeof(Ref));
    return reserved ? STATUS_OK : STATUS_NO_MEMORY;
}

HOT_INLINE void push(Vm *vm, Ref ref) {
    Ref *entry = &stack_of(vm)[vm->roots.height++];
    *entry = NIL;
    store_root(vm, entry, ref);
    if (UNLIKELY(vm->roots.height > vm->ledger.totals.peak_height))
        vm->ledger.totals.peak_height = vm->roots.height;
}

HOT_INLINE void pop(Vm *vm) {
    store_root(vm, &stack_of(vm)[--vm->roots.height], NIL);
}

void vm_pop(Vm *vm, size_t count) {
    while (count-- > 0) pop(vm);
    vm->roots.old_entries = least(vm->roots.old_entries, vm->roots.height);
}

Ref vm_peek(const Vm *vm, size_t depth) {
    return stack_of(vm)[vm->roots.height - depth];
}

size_t vm_height(const Vm *vm) {
    return vm->roots.height;
}

/* ---- Allocation ---- */

static Status refuse_growth(Vm *vm, uint64_t cells) {
    if (vm->heap.top * GROUP_CELLS + cells <= MAX_CELLS) return STATUS_NO_MEMORY;
    return set_error(&vm->error, ERROR_LIMIT, NO_OBJECT,
                     "out of memory: a heap holds at most %" PRIu64 " cells of 8 bytes", MAX_CELLS);
}

HOT_INLINE Status tell_of_allocation(Vm *vm) {
    const Barrier *barrier = &vm->listeners.active;
    return barrier->before_allocation ? barrier->before_allocation(vm) : STATUS_OK;
}

static Status make_room(Vm *vm, const Request *request) {
    vm->error.wanted_bytes = request->total.bytes;
    const Placement *placement = vm->collector->placement;
    Status status = placement ? placement->make_room(vm, request) : policy_make_room(vm, request);
    for (int i = 0; i < OPERANDS; i++) vm->roots.last_operands[i] = vm->roots.operands[i];
    return status;
}

Ref vm_refused_operand(const Vm *vm, int index) {
    return vm->roots.last_operands[index];
}

uint64_t vm_last_id(const Vm *vm) {
    return vm->last_id;
}

static void cancel_room(Vm *vm, const Request *request) {
    if (vm->collector->placement) vm->collector->placement->cancel(vm, request);
    spaces_cancel(vm);
}

/* Runs any pause that is due, and finds cells as for one object of that kind. When the machine
 * cannot let the heap grow, it is full too, and a collection may still make room. */
HOT_INLINE Status find_room(Vm *vm, const Request *request, Kind kind, Cell *first) {
    uint32_t cells = (uint32_t)request->cells;
    uint64_t pauses = vm->ledger.totals.pauses;
    TRY(make_room(vm, request));
    if (LIKELY((*first = heap_find_cells(&vm->heap, kind, cells)) != 0)) return STATUS_OK;

    cancel_room(vm, request);
    if (has_collected_since(vm, pauses)) return refuse_growth(vm, cells);
    TRY(policy_collect_full_heap(vm));
    if (vm->collector->placement || has_spaces(vm)) TRY(make_room(vm, request));
    if ((*first = heap_find_cells(&vm->heap, kind, cells)) != 0) return STATUS_OK;
    cancel_room(vm, request);
    return refuse_growth(vm, cells);
}

static Status allocate_slowly(Vm *vm, Kind kind, uint32_t slots, uint64_t bytes, Ref *object) {
    Request request = request_alike(1, (ObjectSize){kind, slots, bytes});
    Cell first;
    TRY(find_room(vm, &request, kind, &first));
    *object = make_object(vm, first, kind, slots, bytes);
    if (vm->collector->placement) vm->collector->placement->place(vm, *object);
    spaces_give_out(vm, first);
    return STATUS_OK;
}

/* The caller fills the slots, and then announces the object. */
HOT_INLINE Status allocate(Vm *vm, Kind kind, uint32_t slots, uint64_t bytes, Ref *object) {
    TRY(tell_of_allocation(vm));
    *object = allocate_quickly(vm, kind, slots, bytes);
    if (LIKELY(*object != NIL)) return STATUS_OK;
    Ref made; /* so that the caller's `*object` can stay in a register */
    TRY(allocate_slowly(vm, kind, slots, bytes, &made));
    *object = made;
    return STATUS_OK;
}

HOT_INLINE void announce(Vm *vm, Ref object) {
    if (vm->listeners.active.after_allocation) vm->listeners.active.after_allocation(vm, object);
}

HOT_INLINE Status allocate_int(Vm *vm, int64_t integer, Ref *object) {
    TRY(allocate(vm, KIND_INT, 0, INT_BYTES, object));
    heap_set_first_cell(&vm->heap, *object, (uint64_t)integer);
    announce(vm, *object);
    return STATUS_OK;
}

HOT_INLINE Status to_ref(Vm *vm, Value value, Ref *ref) {
    *ref = value.ref;
    return value.is_integer ? allocate_int(vm, value.integer, ref) : STATUS_OK;
}

Status vm_push(Vm *vm, Value value) {
    Ref ref;
    TRY(reserve_entry(vm));
    TRY(to_ref(vm, value, &ref));
    push(vm, ref);
    return STATUS_OK;
}

/* heap_place_ints for ints that take up space. It stops where the next would need a pause. */
static uint64_t place_ints_in_space(Vm *vm, uint64_t count, uint64_t first_value,
                                    uint64_t first_id) {
    Heap *heap = &vm->heap;
    uint64_t made = 0;
    while (made < count && (heap->free_at_cursor || heap_advance_cursor(heap))) {
        uint64_t cells = heap->free_at_cursor;
        uint64_t taken = spaces_take_alike(vm, KIND_INT, least(count - made, count_bits(cells)));
        if (taken == 0) break;
        made += heap_place_ints(heap, taken, first_value + made, first_id + made);
        spaces_hand_out(vm, cells & ~heap->free_at_cursor);
    }
    return made;
}

/* While nothing is due and no barrier watches, a push that is popped at once leaves no trace. */
static uint64_t churn_unobserved(Vm *vm, uint64_t round, uint64_t rounds) {
    Heap *heap = &vm->heap;
    if (!hears_only_slot_writes(&vm->listeners.active) || may_pause(vm, (Tally){1, INT_BYTES}))
        return round;
    uint64_t room = least(vm->pause_limit.objects - heap->live.objects,
                          (vm->pause_limit.bytes - heap->live.bytes - 1) / INT_BYTES);
    uint64_t count = least(room, rounds - round), id = vm->last_id + 1;
    count = has_spaces(vm) ? place_ints_in_space(vm, count, round, id)
                           : heap_place_ints(heap, count, round, id);
    vm->last_id += count;
    vm->allocated_bytes += count * INT_BYTES;
    return round + count;
}

Status vm_churn(Vm *vm, uint64_t rounds) {
    TRY(reserve_entry(vm));
    for (uint64_t round = 0; round < rounds; round = churn_unobserved(vm, round + 1, rounds)) {
        Ref object;
        TRY(allocate_int(vm, (int64_t)round, &object));
        push(vm, object);
        pop(vm);
    }
    return STATUS_OK;
}

Status vm_push_record(Vm *vm, uint32_t slots, uint64_t bytes) {
    Ref record;
    TRY(reserve_entry(vm));
    TRY(allocate(vm, KIND_RECORD, slots, bytes, &record));
    announce(vm, record);
    push(vm, record);
    return STATUS_OK;
}

/* `roots` points at two roots, which are read only after any collection has updated them. */
HOT_INLINE Status allocate_from(Vm *vm, Kind kind, Ref *(*roots)(Vm *), Ref *object) {
    TRY(allocate(vm, kind, 0, bytes_for(kind), object));
    heap_words(&vm->heap, *object)[0] = roots(vm)[0];
    heap_words(&vm->heap, *object)[1] = roots(vm)[1];
    announce(vm, *object);
    return STATUS_OK;
}

static Ref *top_two(Vm *vm) {
    return &stack_of(vm)[vm->roots.height - 2];
}

static Ref *operands(Vm *vm) {
    return vm->roots.operands;
}

Status vm_join_top_two(Vm *vm) {
    Ref pair;
    TRY(allocate_from(vm, KIND_PAIR, top_two, &pair));
    vm_pop(vm, 2);
    push(vm, pair);
    return STATUS_OK;
}

static Status hold_new_int(Vm *vm, Ref *operand, int64_t integer) {
    Ref object;
    TRY(allocate_int(vm, integer, &object));
    store_root(vm, operand, object);
    return STATUS_OK;
}

/* Operands are nil between calls, and no barrier needs to hear of nil in place of nil. */
HOT_INLINE void set_operand(Vm *vm, int index, Ref value) {
    if (operands(vm)[index] != value) store_root(vm, &operands(vm)[index], value);
}

/* Both objects are held before either integer is allocated. */
HOT_INLINE Status hold_operands(Vm *vm, Value first, Value second) {
    set_operand(vm, 0, first.ref);
    set_operand(vm, 1, second.ref);
    if (first.is_integer) TRY(hold_new_int(vm, &operands(vm)[0], first.integer));
    if (second.is_integer) TRY(hold_new_int(vm, &operands(vm)[1], second.integer));
    return STATUS_OK;
}

HOT_INLINE void release_operands(Vm *vm) {
    set_operand(vm, 0, NIL);
    set_operand(vm, 1, NIL);
}

Status vm_push_empty_pair(Vm *vm) {
    Ref pair;
    TRY(reserve_entry(vm));
    TRY(allocate(vm, KIND_PAIR, 0, PAIR_BYTES, &pair));
    announce(vm, pair);
    push(vm, pair);
    return STATUS_OK;
}

Status vm_push_two(Vm *vm, Kind kind, Value first, Value second) {
    Ref object = NIL;
    TRY(reserve_entry(vm));
    Status status = hold_operands(vm, first, second);
    if (status == STATUS_OK) {
        /* A constant kind lets the compiler drop all that a pair does not need. */
        status = kind == KIND_PAIR ? allocate_from(vm, KIND_PAIR, operands, &object)
                                   : allocate_from(vm, kind, operands, &object);
    }
    if (status == STATUS_OK) push(vm, object);
    release_operands(vm);
    return status;
}

Status reservation_begin(Vm *vm, const Request *request, Reservation *reservation) {
    if (request->cells >= MAX_CELLS) return refuse_growth(vm, request->cells);
    TRY(reserve_entry(vm));
    TRY(tell_of_allocation(vm));
    TRY(find_room(vm, request, KIND_RECORD, &reservation->first));
    reservation->next = reservation->first;
    vm->allocated_bytes += request->total.bytes;
    return STATUS_OK;
}

static void announce_all(Vm *vm, const Reservation *reservation) {
    spaces_give_out(vm, reservation->first);
    for (Cell cell = reservation->first;
         vm->listeners.active.after_allocation && cell < reservation->next;) {
        Ref object = heap_object_at(&vm->heap, cell);
        announce(vm, object);
        cell += heap_cell_count(&vm->heap, object);
    }
}

Status reservation_end(Vm *vm, const Reservation *reservation, Ref root) {
    if (vm->collector->placement)
        TRY(vm->collector->placement->adopt(vm, reservation->first, reservation->next));
    else
        announce_all(vm, reservation);
    push(vm, root);
    return STATUS_OK;
}

/* ---- Reading and writing ---- */

Ref vm_get(Vm *vm, Ref object, uint32_t slot) {
    if (is_weak(object) && vm->listeners.active.before_weak_read)
        vm->listeners.active.before_weak_read(vm, object, slot);
    return heap_slots(&vm->heap, object).at[slot];
}

__attribute__((noinline)) static Status set_new_int(Vm *vm, Ref object, uint32_t slot,
                                                    Value value) {
    Status status = hold_operands(vm, (Value){.ref = object}, value);
    const Ref *held = operands(vm);
    if (status == STATUS_OK)
        store_slot(vm, held[0], &heap_slots(&vm->heap, held[0]).at[slot], held[1]);
    release_operands(vm);
    return status;
}

Status vm_set(Vm *vm, Ref object, uint32_t slot, Value value) {
    if (value.is_integer) return set_new_int(vm, object, slot, value);
    store_slot(vm, object, &heap_slots(&vm->heap, object).at[slot], value.ref);
    return STATUS_OK;
}

Status vm_set_root(Vm *vm, RootId *id, Value value) {
    Ref ref;
    TRY(to_ref(vm, value, &ref));
    if (*id == NO_ROOT) return vm_add_root(vm, (Root){.kind = ROOT_NAMED, .ref = ref}, id);
    vm_write_root(vm, *id, ref);
    return STATUS_OK;
}

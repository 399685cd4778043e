/* Replaying. Each call goes to the function of gcsim.h that the program called, but for those that
 * burst.c takes while the collector has no need to see them.
 *
 * Registers are not roots, so the object in one may have been freed or moved. It is trusted only
 * while its cell still has its id. Before a pause moves anything, each gets a handle to be found
 * by.
 */
#include "core/tape/player.h"

/* ---- Registers ---- */

HOT_INLINE bool is_in_place(const Player *player, unsigned reg) {
    const Heap *heap = &player->vm->heap;
    Ref object = player->refs[reg];
    return object != FREED && cell_of(object) < heap->top * GROUP_CELLS &&
           heap_group_of(heap, object)->starts[kind_of(object)] & bit_at(cell_of(object)) &&
           *heap_id(heap, object) == player->ids[reg] && !heap_is_condemned(heap, object);
}

static Ref find_or_freed(const Vm *vm, uint64_t id) {
    Ref object = vm_find(vm, id);
    return object == NIL ? FREED : object;
}

HOT_INLINE void update_register(Player *player, unsigned reg) {
    if (UNLIKELY(!is_in_place(player, reg)) && player->refs[reg] != FREED)
        player->refs[reg] = find_or_freed(player->vm, player->ids[reg]);
}

static void update_registers(Player *player) {
    for (unsigned reg = FIRST_REGISTER; reg < player->tape->registers; reg++)
        update_register(player, reg);
    player->is_current = true;
}

static void note_ids(Player *player) {
    for (unsigned reg = FIRST_REGISTER; reg < player->tape->registers; reg++)
        if (player->refs[reg] != FREED)
            player->ids[reg] = *heap_id(&player->vm->heap, player->refs[reg]);
    player->is_current = false;
}

/* A chunk may hold thousands of long pauses, so
 * the host is polled before each. */
static Status prepare_for_pause(Vm *vm, PauseKind kind) {
    (void)kind;
    Player *player = vm->player;
    TRY(player->poll(vm->host.context));
    if (player->is_current) note_ids(player);
    if (vm->collector->traits.moves) {
        for (unsigned reg = FIRST_REGISTER; reg < player->tape->registers; reg++)
            if (is_in_place(player, reg)) handles_track(&vm->heap, player->refs[reg]);
    }
    return STATUS_OK;
}

/* ---- Reading a call ---- */

Status refuse_freed(Vm *vm, Ref object, uint64_t id) {
    if (object != FREED) handles_track(&vm->heap, object); /* for the host to look into */
    return set_error(&vm->error, ERROR_FREED, id, "the tape uses a freed object");
}

/* A collector of the host's may keep garbage. That can be looked at, but not used. */
HOT_INLINE Status read_value(Player *player, const uint8_t **at, Op op, Value *value) {
    Vm *vm = player->vm;
    unsigned reg = *(*at)++;
    *value = (Value){.is_integer = reg == INTEGER_REGISTER};
    if (value->is_integer) value->integer = (int64_t)read_number(at);
    if (reg < FIRST_REGISTER) return STATUS_OK;

    if (!player->is_current) update_register(player, reg);
    value->ref = player->refs[reg];
    bool is_strict = vm->config.collector == CHOICE_HOST && op != OP_TOUCH;
    if (LIKELY(value->ref != FREED && !(is_strict && vm_is_abandoned(vm, value->ref))))
        return STATUS_OK;
    return refuse_freed(vm, value->ref, player->ids[reg]);
}

HOT_INLINE Status read_call(Player *player, const uint8_t **at, Op op, TapeCall *call) {
    Format format = formats[op];
    if (format.values > 0) TRY(read_value(player, at, op, &call->values[0]));
    if (format.values > 1) TRY(read_value(player, at, op, &call->values[1]));
#pragma GCC unroll 3
    for (unsigned i = 0; i < format.numbers; i++) call->numbers[i] = read_number(at);
    return STATUS_OK;
}

/* ---- Making it ---- */

RootId *player_root(Player *player, uint64_t recorded) {
    if (!buffer_reserve(&player->roots, (recorded + 1) * sizeof(RootId))) return NULL;
    return (RootId *)player->roots.data + recorded;
}

static Status change_root(Player *player, TapeCall call) {
    RootId *id = player_root(player, call.numbers[0]);
    if (!id) return STATUS_NO_MEMORY;
    if (call.op == OP_SET_ROOT) return vm_set_root(player->vm, id, call.values[0]);
    vm_remove_root(player->vm, *id);
    *id = NO_ROOT;
    return STATUS_OK;
}

HOT_INLINE Status top_after(const Vm *vm, Status status, Ref *result) {
    if (status == STATUS_OK) *result = ((const Ref *)vm->roots.stack.data)[vm->roots.height - 1];
    return status;
}

HOT_INLINE Status make_call(Player *player, TapeCall *call) {
    Vm *vm = player->vm;
    const Value *values = call->values;
    const uint64_t *n = call->numbers;
    Ref *result = &call->result;
    PauseRecord record;
    switch (call->op) {
    case OP_EMPTY_PAIR: return top_after(vm, vm_push_empty_pair(vm), result);
    case OP_JOIN: return top_after(vm, vm_join_top_two(vm), result);
    case OP_PUSH: return top_after(vm, vm_push(vm, values[0]), result);
    case OP_TWO: return top_after(vm, vm_push_two(vm, (Kind)n[0], values[0], values[1]), result);
    case OP_RECORD: return top_after(vm, vm_push_record(vm, (uint32_t)n[0], n[1]), result);
    case OP_BUILD: return top_after(vm, vm_build(vm, (int)n[0], (uint32_t)n[1], n[2]), result);
    case OP_CHURN: return vm_churn(vm, n[0]);
    case OP_POP:
        *result = vm_peek(vm, 1);
        vm_pop(vm, n[0]);
        break;
    case OP_PEEK: *result = vm_peek(vm, n[0]); break;
    case OP_GET: *result = vm_get(vm, values[0].ref, (uint32_t)n[0]); break;
    case OP_SET: return vm_set(vm, values[0].ref, (uint32_t)n[0], values[1]);
    case OP_SET_ROOT:
    case OP_REMOVE_ROOT: return change_root(player, *call);
    case OP_ROOT: *result = vm_root(vm, ((RootId *)player->roots.data)[n[0]]); break;
    case OP_PAUSE: return vm_pause(vm, (PauseKind)n[0], &record);
    case OP_SET_THRESHOLD: vm_set_threshold(vm, n[0]); break;
    case OP_RESET_STATS: vm_reset_stats(vm); break;
    case OP_REEL: return play_reel(player, (const Reel *)player->tape->reels.data + n[0]);
    case OP_LOAD: *result = find_or_freed(vm, n[0]); break;
    default: break;
    }
    return STATUS_OK;
}

HOT_INLINE Status play_as(Player *player, const uint8_t **at, Op op) {
    Heap *heap = &player->vm->heap;
    bool needs_handle = *(*at)++ & NEEDS_HANDLE;
    unsigned reg = formats[op].has_result ? *(*at)++ : UNUSED_REGISTER;
    TapeCall call = {.op = op};
    TRY(read_call(player, at, op, &call));
    TRY(make_call(player, &call));
    if (needs_handle) handles_track(heap, call.result);
    if (reg == UNUSED_REGISTER) return STATUS_OK;
    player->refs[reg] = call.result;
    player->ids[reg] = op == OP_LOAD ? call.numbers[0] : *heap_id(heap, call.result);
    return STATUS_OK;
}

/* For a constant Op, the compiler drops all that the call does not need. */
HOT_INLINE Status play_call(Player *player, const uint8_t **at) {
    Op op = **at & ~NEEDS_HANDLE;
    switch (op) {
    case OP_EMPTY_PAIR: return play_as(player, at, OP_EMPTY_PAIR);
    case OP_JOIN: return play_as(player, at, OP_JOIN);
    case OP_POP: return play_as(player, at, OP_POP);
    case OP_GET: return play_as(player, at, OP_GET);
    case OP_SET: return play_as(player, at, OP_SET);
    case OP_TOUCH: return play_as(player, at, OP_TOUCH);
    case OP_TWO: return play_as(player, at, OP_TWO);
    case OP_RECORD: return play_as(player, at, OP_RECORD);
    case OP_LOAD: return play_as(player, at, OP_LOAD);
    default: return play_as(player, at, op);
    }
}

/* ---- The whole ---- */

/* Where a burst is allowed, only a pause frees or moves an object. */
static Status play_chunk(Player *player, const uint8_t **position) {
    const uint8_t *at = *position;
    const Barrier *barrier = &player->vm->listeners.active;
    while (*at != OP_END_CHUNK) {
        if (is_for_burst(*at) &&
            (hears_only_slot_writes(barrier) || (barrier->shortcut && *at <= OP_JOIN))) {
            if (!player->is_current) update_registers(player);
            at = play_burst(player, at);
            if (*at == OP_END_CHUNK) break;
        }
        TRY(play_call(player, &at));
    }
    *position = at + 1;
    return STATUS_OK;
}

static Status play_chunks(Player *player) {
    const uint8_t *at = player->tape->code.data, *end = at + player->tape->size;
    while (at < end) {
        TRY(play_chunk(player, &at));
        TRY(player->poll(player->vm->host.context));
    }
    return STATUS_OK;
}

bool vm_is_new(const Vm *vm) {
    return vm->last_id == 0 && vm->roots.height == 0 && vm->roots.last_id == NO_ROOT;
}

Status vm_play(Vm *vm, const Tape *tape, Status (*poll)(void *context)) {
    static const Observer observer = {.before_pause = prepare_for_pause};
    Player player = {.vm = vm, .tape = tape, .poll = poll};
    for (unsigned reg = NIL_REGISTER + 1; reg < REGISTERS; reg++) player.refs[reg] = FREED;
    vm->player = &player;
    vm_add_observer(vm, &observer);
    Status status = play_chunks(&player);
    vm_remove_observer(vm, &observer);
    vm->player = NULL;
    buffer_free(&player.roots);
    return status;
}

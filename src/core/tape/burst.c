/* A burst: the commonest calls, played from local variables.
 *
 * It does what mutator.c does, in the same cells and with the same ids. But it takes its cells from
 * one group, and brings the bitmaps and the totals up to date only as it ends. It ends before any
 * call that could pause, fail or need more memory, and play.c makes that one. */
#include "core/tape/player.h"

typedef struct Burst {
    Player *player;
    Heap heap;                /* a copy, which no store to a slot can be thought to change */
    Ref *top, *lowest, *room; /* in the stack: its end now, at its lowest, and at most */
    uint64_t free, last_id;   /* the cells that it may still take, in the allocator's group */
    Ref first_cell;           /* of that group */
    void (*barrier)(Vm *vm, Ref object, Ref *slot, Ref value);
} Burst;

/* As many of the allocator's next cells as can take a pair before a pause is due. */
static uint64_t cells_on_offer(const Vm *vm) {
    Tally live = vm->heap.live, limit = vm->quick_limit;
    uint64_t cells = vm->heap.free_at_cursor;
    if (is_below(live, (Tally){GROUP_CELLS, GROUP_CELLS * PAIR_BYTES}, limit)) return cells;
    uint64_t rest = cells;
    for (uint64_t n = 1; rest && is_below(live, (Tally){n, n * PAIR_BYTES}, limit); n++)
        take_lowest_bit(&rest);
    return cells & ~rest;
}

static void account_for_pairs(Vm *vm, uint64_t cells, uint64_t count) {
    Heap *heap = &vm->heap;
    Group *group = heap_group(heap, heap->cursor);
    group->used |= cells;
    group->starts[KIND_PAIR] |= cells;
    heap->free_at_cursor &= ~cells;
    heap->live.objects += count;
    heap->live.bytes += count * PAIR_BYTES;
    vm->allocated_bytes += count * PAIR_BYTES;
    vm->last_id += count;
}

/* ---- The calls. Each returns the next, or NULL if it has done nothing. ---- */

HOT_INLINE void push_new_pair(Burst *burst, unsigned reg, Ref left, Ref right) {
    Ref pair = burst->first_cell + make_ref(take_lowest_bit(&burst->free), KIND_PAIR);
    Ref *slots = heap_words(&burst->heap, pair);
    UNPOISON(slots, CELL_BYTES);
    slots[0] = left;
    slots[1] = right;
    burst->player->ids[reg] = *heap_id(&burst->heap, pair) = ++burst->last_id;
    burst->player->refs[reg] = *burst->top++ = pair;
}

HOT_INLINE void drop(Burst *burst, uint64_t count) {
    burst->top -= count;
    burst->lowest = burst->top < burst->lowest ? burst->top : burst->lowest;
}

HOT_INLINE void keep_result(Burst *burst, unsigned reg, Ref result) {
    burst->player->refs[reg] = result;
    burst->player->ids[reg] = *heap_id(&burst->heap, result);
}

HOT_INLINE Ref *slot_of(const Burst *burst, Ref object, uint64_t slot) {
    return heap_words(&burst->heap, object) + (kind_of(object) == KIND_RECORD ? 2 : 0) + slot;
}

HOT_INLINE const uint8_t *empty_pair(Burst *burst, const uint8_t *at) {
    if (UNLIKELY(burst->free == 0 || burst->top >= burst->room)) return NULL;
    push_new_pair(burst, at[1], NIL, NIL);
    return at + 2;
}

HOT_INLINE const uint8_t *join(Burst *burst, const uint8_t *at) {
    if (UNLIKELY(burst->free == 0)) return NULL;
    drop(burst, 2);
    /* Each was stored by itself, so one load of both would have to wait for the cache. */
    const volatile Ref *entries = burst->top;
    push_new_pair(burst, at[1], entries[0], entries[1]);
    return at + 2;
}

HOT_INLINE const uint8_t *push(Burst *burst, const uint8_t *at) {
    Ref value = burst->player->refs[at[2]];
    if (UNLIKELY(value == FREED || burst->top >= burst->room)) return NULL;
    *burst->top++ = value;
    keep_result(burst, at[1], value);
    return at + 3;
}

HOT_INLINE const uint8_t *pop(Burst *burst, const uint8_t *at) {
    if (at[1] != UNUSED_REGISTER) keep_result(burst, at[1], burst->top[-1]);
    at += 2;
    drop(burst, read_number(&at));
    return at;
}

HOT_INLINE const uint8_t *get(Burst *burst, const uint8_t *at) {
    unsigned reg = at[1];
    Ref object = burst->player->refs[at[2]];
    if (UNLIKELY(object == FREED)) return NULL;
    at += 3;
    keep_result(burst, reg, *slot_of(burst, object, read_number(&at)));
    return at;
}

/* The register for an integer always holds FREED. */
HOT_INLINE const uint8_t *set(Burst *burst, const uint8_t *at) {
    Ref object = burst->player->refs[at[1]], value = burst->player->refs[at[2]];
    if (UNLIKELY(object == FREED || value == FREED)) return NULL;
    at += 3;
    Ref *slot = slot_of(burst, object, read_number(&at));
    if (burst->barrier) burst->barrier(burst->player->vm, object, slot, value);
    *slot = value;
    return at;
}

HOT_INLINE const uint8_t *try_call(Burst *burst, const uint8_t *at) {
    switch (*at) {
    case OP_EMPTY_PAIR: return empty_pair(burst, at);
    case OP_JOIN: return join(burst, at);
    case OP_PUSH: return push(burst, at);
    case OP_POP: return pop(burst, at);
    case OP_GET: return get(burst, at);
    case OP_SET: return set(burst, at);
    case OP_TOUCH: return burst->player->refs[at[1]] == FREED ? NULL : at + 2;
    default: return NULL;
    }
}

const uint8_t *play_burst(Player *player, const uint8_t *at) {
    Vm *vm = player->vm;
    Roots *roots = &vm->roots;
    Ref *stack = roots->stack.data;
    if (!stack) return at;
    uint64_t offered = cells_on_offer(vm);
    Burst burst = {
        .player = player,
        .heap = {.cells = vm->heap.cells, .ids = vm->heap.ids},
        .top = stack + roots->height,
        .lowest = stack + roots->height,
        .room = stack + least(vm->ledger.totals.peak_height, roots->stack.size / sizeof(Ref)),
        .free = offered,
        .last_id = vm->last_id,
        .first_cell = make_ref(vm->heap.cursor * GROUP_CELLS, KIND_PAIR),
        .barrier = vm->collector.traits.slices ? NULL : vm->collector.before_slot_write,
    };
    for (const uint8_t *next; (next = try_call(&burst, at)) != NULL;) at = next;

    if (burst.free != offered)
        account_for_pairs(vm, offered & ~burst.free, burst.last_id - vm->last_id);
    roots->height = (size_t)(burst.top - stack);
    roots->old_entries = least(roots->old_entries, (size_t)(burst.lowest - stack));
    return at;
}

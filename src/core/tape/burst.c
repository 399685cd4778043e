/* A burst: the commonest calls, played from local variables.
 *
 * It does what mutator.c does, in the same cells and with the same ids. A burst of pairs takes its
 * cells from an offer, and brings the VM up to date only once for each. Any other burst makes
 * records. It ends before a call that could pause or fail, and play.c makes that one. */
#include "core/base/processor.h"
#include "core/tape/offer.h"
#include "core/tape/player.h"
#include "core/vm/allocate.h"

typedef void SlotBarrier(Vm *vm, Ref object, Ref *slot, Ref value);

typedef struct Burst {
    Player *player;
    uint64_t *cells;          /* the heap's */
    Ref *top, *lowest, *room; /* in the stack: its end now, at its lowest, and at most */
    uint64_t free, last_id;   /* the cells that it may still take, in the allocator's group */
    uint64_t *ids;            /* of that group */
    size_t first_cell;
    SlotBarrier *barrier; /* only a collector with one cares how low the stack has been */
    const uint64_t *old;  /* if the barrier ignores young objects, the bitmap that tells */
    const uint64_t
        *marks; /* on a shortcut: only an object that has one may be stored, or else NULL */
    bool is_shortcut;
} Burst;

/* ---- The calls. Each returns the next, or NULL if it has done nothing. ---- */

HOT_INLINE void push_new_pair(Burst *burst, unsigned reg, Ref left, Ref right) {
    size_t index = take_lowest_bit(&burst->free), cell = burst->first_cell + index;
    UNPOISON(&burst->cells[cell], CELL_BYTES);
    memcpy(&burst->cells[cell], (Ref[]){left, right}, CELL_BYTES);
    burst->ids[index] = ++burst->last_id;
    burst->player->refs[reg] = *burst->top++ = make_ref(cell, KIND_PAIR);
}

HOT_INLINE bool needs_barrier(const Burst *burst, Ref value) {
    return burst->is_shortcut && burst->marks && value != NIL &&
           !test_bit(burst->marks, cell_of(value));
}

HOT_INLINE void drop(Burst *burst, uint64_t count) {
    burst->top -= count;
    if (burst->barrier) burst->lowest = burst->top < burst->lowest ? burst->top : burst->lowest;
}

/* Reads a slot's number, which for a pair is one byte. False if the object is gone. */
HOT_INLINE bool read_slot(const Burst *burst, Ref object, const uint8_t **at, Ref **slot) {
    if (LIKELY(kind_of(object) == KIND_PAIR)) {
        *slot = (Ref *)((char *)burst->cells + object) + *(*at)++;
        return true;
    }
    if (UNLIKELY(object == FREED)) return false;
    *slot =
        (Ref *)&burst->cells[cell_of(object) + (kind_of(object) == KIND_RECORD)] + read_number(at);
    return true;
}

HOT_INLINE const uint8_t *empty_pair(Burst *burst, const uint8_t *at) {
    if (UNLIKELY(burst->free == 0 || burst->top >= burst->room)) return NULL;
    push_new_pair(burst, at[1], NIL, NIL);
    return at + 2;
}

HOT_INLINE const uint8_t *join(Burst *burst, const uint8_t *at) {
    if (UNLIKELY(burst->free == 0)) return NULL;
    if (needs_barrier(burst, burst->top[-2]) || needs_barrier(burst, burst->top[-1])) return NULL;
    drop(burst, 2);
    /* Each was stored by itself, so one load of both would have to wait for the cache. */
    const volatile Ref *entries = burst->top;
    push_new_pair(burst, at[1], entries[0], entries[1]);
    return at + 2;
}

HOT_INLINE const uint8_t *push(Burst *burst, const uint8_t *at) {
    Ref value = burst->player->refs[at[2]];
    if (UNLIKELY(value == FREED || burst->top >= burst->room || needs_barrier(burst, value)))
        return NULL;
    burst->player->refs[at[1]] = *burst->top++ = value;
    return at + 3;
}

HOT_INLINE const uint8_t *pop(Burst *burst, const uint8_t *at) {
    burst->player->refs[at[1]] = burst->top[-1];
    at += 2;
    drop(burst, read_number(&at));
    return at;
}

HOT_INLINE const uint8_t *get(Burst *burst, const uint8_t *at) {
    const uint8_t *next = at + 3;
    Ref *slot;
    if (!read_slot(burst, burst->player->refs[at[2]], &next, &slot)) return NULL;
    burst->player->refs[at[1]] = *slot;
    return next;
}

/* The register for an integer always holds FREED. */
HOT_INLINE const uint8_t *set(Burst *burst, const uint8_t *at) {
    Ref object = burst->player->refs[at[1]], value = burst->player->refs[at[2]];
    if (UNLIKELY(value == FREED || needs_barrier(burst, value))) return NULL;
    if (burst->is_shortcut && is_weak(object)) return NULL;
    at += 3;
    Ref *slot;
    if (!read_slot(burst, object, &at, &slot)) return NULL;
    if (burst->barrier && (!burst->old || test_bit(burst->old, cell_of(object))))
        burst->barrier(burst->player->vm, object, slot, value);
    *slot = value;
    return at;
}

HOT_INLINE const uint8_t *load(Burst *burst, const uint8_t *at) {
    const uint8_t *next = at + 2;
    Ref object = handles_find(&burst->player->vm->heap, read_number(&next));
    if (UNLIKELY(object == NIL)) return NULL;
    burst->player->refs[at[1]] = object;
    return next;
}

/* The heap may grow, and then its tables move. */
HOT_INLINE const uint8_t *record(Burst *burst, const uint8_t *at) {
    if (UNLIKELY(burst->top >= burst->room)) return NULL;
    Vm *vm = burst->player->vm;
    const uint8_t *next = at + 2;
    uint32_t slots = (uint32_t)read_number(&next);
    Ref object = allocate_quickly(vm, KIND_RECORD, slots, read_number(&next));
    if (UNLIKELY(object == NIL)) return NULL;
    burst->cells = vm->heap.cells.data;
    if (burst->old) burst->old = heap_old(&vm->heap);
    if (*at & NEEDS_HANDLE) handles_track(&vm->heap, object);
    burst->player->refs[at[1]] = object;
    *burst->top++ = object;
    return next;
}

HOT_INLINE bool makes_pair(const uint8_t *at) {
    return *at == OP_EMPTY_PAIR || *at == OP_JOIN;
}

/* Tests are guessed right more often than the jump of a switch is. */
HOT_INLINE const uint8_t *try_call(Burst *burst, const uint8_t *at, bool of_pairs) {
    if (of_pairs && *at == OP_EMPTY_PAIR) return empty_pair(burst, at);
    if (LIKELY(*at == OP_SET)) return set(burst, at);
    if (of_pairs && LIKELY(*at == OP_JOIN)) return join(burst, at);
    if (!of_pairs && *at == OP_LOAD) return load(burst, at);
    if (!of_pairs && (*at & ~NEEDS_HANDLE) == OP_RECORD) return record(burst, at);
    if (LIKELY(*at == OP_POP)) return pop(burst, at);
    if (LIKELY(*at == OP_GET)) return get(burst, at);
    if (*at == OP_PUSH) return push(burst, at);
    return *at == OP_TOUCH && burst->player->refs[at[1]] != FREED ? at + 2 : NULL;
}

/* ---- The whole ---- */

typedef enum Loop { OF_PAIRS, OF_RECORDS, ON_A_SHORTCUT } Loop;

HOT_INLINE const uint8_t *play_calls(Burst *burst, const uint8_t *at, SlotBarrier *barrier,
                                     Loop loop) {
    Burst local = *burst;
    local.barrier = barrier;
    local.is_shortcut = loop == ON_A_SHORTCUT;
    for (const uint8_t *next; (next = try_call(&local, at, loop != OF_RECORDS)) != NULL;) at = next;
    burst->top = local.top;
    burst->lowest = local.lowest;
    burst->free = local.free;
    burst->last_id = local.last_id;
    return at;
}

/* Compiled by itself and without a call in it, the loop keeps all it needs in the processor. */
BIT_LOOP static const uint8_t *play_without_barrier(Burst *burst, const uint8_t *at) {
    return play_calls(burst, at, NULL, OF_PAIRS);
}

BIT_LOOP static const uint8_t *play_with_barrier(Burst *burst, const uint8_t *at) {
    return play_calls(burst, at, burst->barrier, OF_PAIRS);
}

BIT_LOOP static const uint8_t *play_records(Burst *burst, const uint8_t *at) {
    return play_calls(burst, at, burst->barrier, OF_RECORDS);
}

BIT_LOOP static const uint8_t *play_on_shortcut(Burst *burst, const uint8_t *at) {
    return play_calls(burst, at, NULL, ON_A_SHORTCUT);
}

static const uint8_t *play_in_one_group(Player *player, const uint8_t *at) {
    Vm *vm = player->vm;
    Roots *roots = &vm->roots;
    const Barrier *barrier = &vm->listeners.active;
    const Shortcut *shortcut = barrier->shortcut;
    bool minds_white = false;
    uint64_t allowed = shortcut ? shortcut->pairs_allowed(vm, &minds_white) : NO_LIMIT;
    uint64_t offered = makes_pair(at) ? offer_pairs(vm, allowed) : 0;
    if (shortcut && offered == 0) return at;
    if (shortcut) shortcut->before_pairs(vm, offered);
    Ref *stack = roots->stack.data;
    Burst burst = {
        .player = player,
        .marks = minds_white ? heap_marks(&vm->heap) : NULL,
        .cells = vm->heap.cells.data,
        .top = stack + roots->height,
        .lowest = stack + roots->height,
        .room = stack + least(vm->ledger.totals.peak_height, roots->stack.size / sizeof(Ref)),
        .free = offered,
        .last_id = vm->last_id,
        .ids = heap_id(&vm->heap, make_ref(vm->heap.cursor * GROUP_CELLS, KIND_PAIR)),
        .first_cell = vm->heap.cursor * GROUP_CELLS,
        .barrier = barrier->before_slot_write,
        .old = barrier->ignores_young_objects ? heap_old(&vm->heap) : NULL,
    };
    if (shortcut)
        at = play_on_shortcut(&burst, at);
    else if (offered == 0)
        at = play_records(&burst, at);
    else
        at = burst.barrier ? play_with_barrier(&burst, at) : play_without_barrier(&burst, at);

    if (shortcut) shortcut->after_pairs(vm, burst.free, burst.last_id - vm->last_id);
    if (offered) offer_close(vm, offered & ~burst.free, burst.last_id - vm->last_id);
    roots->height = (size_t)(burst.top - stack);
    roots->old_entries = least(roots->old_entries, (size_t)(burst.lowest - stack));
    return at;
}

const uint8_t *play_burst(Player *player, const uint8_t *at) {
    if (!player->vm->roots.stack.data) return at;
    const uint8_t *start;
    do {
        start = at;
        at = play_in_one_group(player, at);
    } while (at != start && makes_pair(at));
    return at;
}

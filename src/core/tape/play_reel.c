/* Replaying a reel.
 *
 * A table has the Ref of each object, by its number. It is no root: an entry is sure only if its
 * object was born after the last pause, and any other is trusted while its cell still has its id.
 * After a pause that moved cells, the survivors are entered again. */
#include "core/base/processor.h"
#include "core/base/spares.h"
#include "core/tape/pins.h"
#include "core/tape/player.h"

enum { BATCHES_BETWEEN_POLLS = 64, AHEAD = 24, STREAM_AHEAD = 256, CACHE_LINE = 64 };

typedef struct Spool {
    Player *player;
    Vm *vm;
    const Reel *reel;
    uint64_t last_id; /* the VM's, before the first birth */
    Ref *refs;
    size_t born, changed;
    uint32_t doubted; /* the objects up to this number may have been freed */
    uint64_t numbers[REEL_NUMBERS];
    Pins pins;
} Spool;

/* ---- Objects ---- */

/* The tables that tell where an object is. As local variables, they stay in the processor. */
typedef struct Finder {
    const Ref *refs;
    const uint64_t *ids;
    const Group *groups;
    uint64_t last_id, end_of_cells;
} Finder;

HOT_INLINE Finder finder_for(const Spool *spool) {
    const Heap *heap = &spool->vm->heap;
    return (Finder){spool->refs, heap_id(heap, NIL), heap->groups.data, spool->last_id,
                    heap->top * GROUP_CELLS};
}

HOT_INLINE bool is_still_there(Finder f, uint32_t number) {
    size_t cell = cell_of(f.refs[number]);
    return cell < f.end_of_cells && f.ids[cell] == f.last_id + number &&
           f.groups[cell / GROUP_CELLS].starts[KIND_RECORD] >> cell % GROUP_CELLS & 1;
}

static Status find(const Spool *spool, uint32_t number, Ref *object) {
    Vm *vm = spool->vm;
    uint64_t id = spool->last_id + number;
    *object = spool->refs[number];
    if (number == 0) return STATUS_OK;
    bool is_there =
        is_still_there(finder_for(spool), number) && !heap_is_condemned(&vm->heap, *object);
    if (LIKELY(is_there && !vm_is_abandoned(vm, *object))) return STATUS_OK;
    return refuse_freed(vm, is_there ? *object : FREED, id);
}

static Status after_pause(Vm *vm) {
    Spool *spool = vm->player->spool;
    const Heap *heap = &vm->heap;
    const uint64_t *ids = heap_id(heap, NIL);
    spool->doubted = (uint32_t)spool->born;
    if (vm->pause.moved_from == 0) return STATUS_OK;
    FOR_EACH_GROUP(group, heap, vm->pause.moved_from / GROUP_CELLS) {
        for (uint64_t records = heap_group(heap, group)->starts[KIND_RECORD]; records;) {
            size_t cell = group * GROUP_CELLS + take_lowest_bit(&records);
            if (ids[cell] > spool->last_id)
                spool->refs[ids[cell] - spool->last_id] = make_ref(cell, KIND_RECORD);
        }
    }
    return STATUS_OK;
}

/* ---- One change, whatever it is ---- */

static uint64_t number_of(const Spool *spool, ChangeKind kind) {
    return spool->numbers[kind - NUMBER_THREAD];
}

static Status write_slot(Spool *spool, Change change) {
    Ref object, value;
    TRY(find(spool, change.object, &object));
    TRY(find(spool, change.value, &value));
    if (spool->pins.locks > 0)
        TRY(pins_keep_if_locked(&spool->pins, vm_slot(spool->vm, object, change.slot)));
    return vm_set(spool->vm, object, change.slot, (Value){.ref = value});
}

static Status change_root(Spool *spool, Change change) {
    Vm *vm = spool->vm;
    RootId *id = player_root(spool->player, change.object);
    Ref value;
    if (!id) return STATUS_NO_MEMORY;
    TRY(find(spool, change.value, &value));
    if (change.slot == CHANGE_ADD_ROOT)
        return vm_add_root(vm, (Root){ROOT_THREAD, value, number_of(spool, NUMBER_THREAD), 0}, id);
    if (change.slot == CHANGE_ADD_STATIC) {
        Root root = {ROOT_STATIC, value, number_of(spool, NUMBER_CLASS),
                     number_of(spool, NUMBER_FIELD)};
        return vm_add_root(vm, root, id);
    }
    if (spool->pins.locks > 0) TRY(pins_keep_if_locked(&spool->pins, vm_root(vm, *id)));
    if (change.slot == CHANGE_SET_ROOT) {
        vm_write_root(vm, *id, value);
    } else {
        vm_remove_root(vm, *id);
        *id = NO_ROOT;
    }
    return STATUS_OK;
}

static Status make_change(Spool *spool, Change change) {
    if (change.slot < CHANGE_ADD_ROOT) return write_slot(spool, change);
    if (change.slot <= CHANGE_REMOVE_ROOT) return change_root(spool, change);
    uint64_t thread = number_of(spool, NUMBER_THREAD);
    switch (change.slot) {
    case CHANGE_SEE_THREAD: return pins_see_thread(&spool->pins, thread);
    case CHANGE_LOCK: pins_lock(&spool->pins, thread); break;
    case CHANGE_UNLOCK: pins_unlock(&spool->pins); break;
    default:
        spool->numbers[change.slot - NUMBER_THREAD] = (uint64_t)change.value << 32 | change.object;
    }
    return STATUS_OK;
}

/* ---- Many at once ---- */

/* A value that is long since born is far away, and so is what tells whether it is still there. */
HOT_INLINE void prefetch_for(Finder f, const Change *soon, const Change *later) {
    __builtin_prefetch(later + STREAM_AHEAD);
    __builtin_prefetch(&f.refs[later->value]);
    if (soon->slot < CHANGE_ADD_ROOT) __builtin_prefetch(&f.ids[cell_of(f.refs[soon->value])]);
}

/* Writes slots for as long as that is all there is to it, and returns the next change. */
BIT_LOOP static const Change *write_slots(const Spool *spool, const Change *at, const Change *end) {
    Vm *vm = spool->vm;
    const Finder f = finder_for(spool);
    const uint32_t doubted = spool->doubted;
    const Barrier *barrier = &vm->listeners.active;
    const uint64_t *old = barrier->ignores_young_objects ? heap_old(&vm->heap) : NULL;
    const bool hears_all = barrier->before_slot_write && !old;
    const Change *last = (const Change *)spool->reel->changes.data + spool->reel->change_count;
    char *first_slots = (char *)vm->heap.cells.data + CELL_BYTES - KIND_RECORD;
    for (; at < end && at->slot < CHANGE_ADD_ROOT; at++) {
        if (last - at > 2 * AHEAD) prefetch_for(f, at + AHEAD, at + 2 * AHEAD);
        Change change = *at;
        Ref object = f.refs[change.object], value = f.refs[change.value];
        Ref *slot = (Ref *)(first_slots + object) + change.slot;
        if (change.value - 1 < doubted && UNLIKELY(!is_still_there(f, change.value))) break;
        if (change.object <= doubted) {
            if (UNLIKELY(!is_still_there(f, change.object))) break;
            if (old && test_bit(old, cell_of(object)))
                /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): `old` implies a barrier */
                barrier->before_slot_write(vm, object, slot, value);
        }
        if (UNLIKELY(hears_all)) barrier->before_slot_write(vm, object, slot, value);
        *slot = value;
    }
    return at;
}

/* Then only a pause frees an object, and nobody need hear of a birth. */
static bool is_unobserved(const Spool *spool) {
    return hears_only_slot_writes(&spool->vm->listeners.active) && spool->pins.locks == 0;
}

static Status catch_up(Spool *spool, size_t count) {
    const Change *changes = spool->reel->changes.data;
    while (spool->changed < count) {
        if (is_unobserved(spool))
            spool->changed =
                (size_t)(write_slots(spool, changes + spool->changed, changes + count) - changes);
        if (spool->changed < count) TRY(make_change(spool, changes[spool->changed++]));
    }
    return STATUS_OK;
}

static Status give_birth(Spool *spool) {
    Vm *vm = spool->vm;
    const Reel *reel = spool->reel;
    const uint64_t *headers = (const uint64_t *)reel->headers.data + spool->born;
    Ref *refs = spool->refs + spool->born + 1;
    size_t plain =
        least(reel->plain_births - least(spool->born, reel->plain_births), MOST_RECORDS_AT_ONCE);
    size_t made = plain > 0 && is_unobserved(spool) ? vm_make_records(vm, headers, plain, refs) : 0;
    /* The processor would notice too late that the next batch follows this one. */
    for (size_t i = 0; i < made; i += CACHE_LINE / sizeof *headers)
        __builtin_prefetch(headers + MOST_RECORDS_AT_ONCE + i);
    uint32_t slots = header_slot_count(*headers);
    if (made == 0 && plain > 0) {
        TRY(vm_push_record(vm, slots, header_bytes(*headers)));
        *refs = vm_peek(vm, 1);
        vm_pop(vm, 1);
    } else if (made == 0) {
        TRY(pins_allocate(&spool->pins, number_of(spool, NUMBER_THREAD), slots,
                          header_bytes(*headers), refs));
    }
    spool->born += most(made, 1);
    return STATUS_OK;
}

/* ---- The whole ---- */

static Status unwind(Spool *spool) {
    const Reel *reel = spool->reel;
    for (size_t turn = 1; spool->born < reel->birth_count; turn++) {
        TRY(catch_up(spool, ((const uint32_t *)reel->changes_before.data)[spool->born]));
        TRY(give_birth(spool));
        if (turn % BATCHES_BETWEEN_POLLS == 0) TRY(spool->player->poll(spool->vm->host.context));
    }
    return catch_up(spool, reel->change_count);
}

/* A table that starts out at its full size, in whole huge pages, saves hundreds of faults. */
static size_t in_huge_pages(size_t bytes) {
    return bytes < HUGE_PAGE / 8 ? bytes : align_up(bytes + bytes / 8, HUGE_PAGE);
}

/* It is only a guess, so it may fail. */
static void reserve_expected_cells(Vm *vm, const Reel *reel) {
    double share = (double)least(vm->config.heap_size, reel->bytes) / (double)most(reel->bytes, 1);
    size_t bytes = in_huge_pages((size_t)(share * (double)reel->cells) * CELL_BYTES);
    (void)heap_reserve(&vm->heap, least(bytes / CELL_BYTES, MAX_CELLS));
}

Status play_reel(Player *player, const Reel *reel) {
    static const Observer observer = {.after_pause = after_pause};
    Vm *vm = player->vm;
    Buffer refs = {0};
    if (!buffer_resize_from_spare(&refs, in_huge_pages((reel->birth_count + 1) * sizeof(Ref))))
        return STATUS_NO_MEMORY;
    *(Ref *)refs.data = NIL;
    reserve_expected_cells(vm, reel);
    Spool spool = {player, vm, reel, vm->last_id, refs.data, .pins.vm = vm};
    player->spool = &spool;
    vm_add_observer(vm, &observer);
    Status status = unwind(&spool);
    vm_remove_observer(vm, &observer);
    player->spool = NULL;
    pins_close(&spool.pins);
    buffer_free_to_spare(&refs);
    return status;
}

/* The moment of each death, after Hertz, Blackburn, Moss, McKinley and Stefanovic's Merlin.
 *
 * A collection finds garbage long after it died. But an object can only die when some reference is
 * lost: one to itself, or one to an object that leads to it. So each object that loses a reference
 * is stamped with the moment. Before a pause, time then runs backwards. A walk from the roots
 * finds what is alive now. Going on from the objects that were stamped at the latest moment finds
 * what died then, and so on back to the pause before.
 *
 * Invariant: once the walk has passed a moment, it has visited just what was reachable then.
 * Time:      one visit to each object, for each pause.
 * Space:     16 bytes for each cell, and 16 for each allocation between two pauses. */
#include "core/survival/deaths.h"

#include "core/space/spaces.h"
#include "core/vm/vm.h"

/* The time from one allocation to the next. They count from 0, which began with the last pause. */
typedef struct Moment {
    uint64_t clock; /* the bytes allocated so far */
    Ref stamped;    /* the first of a list */
} Moment;

typedef struct Life {
    uint64_t born;           /* by that clock */
    Ref next;                /* with the same stamp */
    unsigned stamp : 29;     /* no more moments pass between two pauses than a heap has cells */
    unsigned parity : 1;     /* of the latest walk to visit it */
    unsigned has_died : 1;   /* it waits for its finalizer, or that has brought it back */
    unsigned is_garbage : 1; /* likewise, but not brought back */
} Life;

_Static_assert(MAX_CELLS <= 1 << 29, "a stamp must hold any moment");

#define STILL_ALIVE UINT32_MAX /* in place of the moment of a death */

static Life *life_of(const Deaths *deaths, Ref object) {
    return (Life *)deaths->lives.data + cell_of(object);
}

static Moment *moment_at(const Deaths *deaths, uint32_t moment) {
    return (Moment *)deaths->moments.data + moment;
}

static uint32_t now(const Deaths *deaths) {
    return (uint32_t)(deaths->vm->last_id - deaths->id_at_pause);
}

/* ---- While the program runs ---- */

/* Objects that are made together, as by `build`, all last until the last of them is born. */
bool deaths_see_birth(Deaths *deaths, Ref object) {
    const Heap *heap = &deaths->vm->heap;
    if (!buffer_reserve(&deaths->lives, (cell_of(object) + 1) * sizeof(Life)) ||
        !buffer_reserve(&deaths->moments, ((size_t)now(deaths) + 1) * sizeof(Moment)))
        return false;
    Tally *allocated = &deaths->lifetimes.allocated;
    allocated->objects++;
    allocated->bytes += heap_bytes(heap, object);
    *moment_at(deaths, (uint32_t)(allocated->objects - deaths->id_at_pause)) =
        (Moment){allocated->bytes, NIL};
    *life_of(deaths, object) =
        (Life){.born = allocated->bytes, .stamp = now(deaths), .parity = deaths->parity};
    return true;
}

void deaths_see_loss(Deaths *deaths, Ref object) {
    life_of(deaths, object)->stamp = now(deaths);
}

/* ---- Backwards through time ---- */

typedef struct Sizes {
    uint64_t in[MEASURES];
} Sizes;

static Sizes sizes_of(const Deaths *deaths, uint64_t bytes) {
    uint64_t block = align_up(most(bytes, 1), deaths->vm->config.alignment);
    return (Sizes){{
        [IN_BYTES] = bytes,
        [IN_BLOCKS] = block,
        [IN_SEMISPACES] = block > LARGEST_COPIED ? align_up(block, SPACE_PAGE) : 2 * block,
        [IN_CLASSES] = size_class_space.round(block),
    }};
}

static void count_death(Deaths *deaths, const Life *life, uint32_t moment, uint64_t bytes) {
    uint64_t lifetime = moment_at(deaths, moment)->clock - life->born;
    Tally *died = &deaths->lifetimes.died[lifetime == 0 ? 0 : highest_bit(lifetime) + 1];
    died->objects++;
    died->bytes += bytes;
}

/* An object is dead from when it is unreachable, though the VM keeps it for its finalizer. */
static void date(Deaths *deaths, Ref object, uint32_t moment, Sizes *live) {
    Life *life = life_of(deaths, object);
    bool is_dead = moment != STILL_ALIVE;
    if (is_dead && life->is_garbage) return;
    uint64_t bytes = heap_bytes(&deaths->vm->heap, object);
    if (is_dead && !life->has_died) count_death(deaths, life, moment, bytes);
    life->has_died |= is_dead;
    life->is_garbage = is_dead;
    Sizes sizes = sizes_of(deaths, bytes);
    for (int i = 0; i < MEASURES; i++) live->in[i] += sizes.in[i];
}

static bool is_visited(const Deaths *deaths, Ref object) {
    return life_of(deaths, object)->parity == deaths->parity;
}

HOT_INLINE void visit(Deaths *deaths, Ref object, size_t *height) {
    if (object == NIL || is_visited(deaths, object)) return;
    life_of(deaths, object)->parity = deaths->parity;
    life_of(deaths, object)->stamp = 0;
    ((Ref *)deaths->stack.data)[(*height)++] = object;
}

/* An ephemeron's value lives for as long as both it and its key do. */
static void visit_through_ephemerons(Deaths *deaths, Ref object, size_t *height) {
    const Heap *heap = &deaths->vm->heap;
    const Ref *words = heap_words(heap, object);
    if (kind_of(object) == KIND_EPHEMERON && words[KEY] != NIL) {
        waiting_add(&deaths->ephemerons, words[KEY], object);
        if (is_visited(deaths, words[KEY])) waiting_wake(&deaths->ephemerons, words[KEY]);
    }
    waiting_wake(&deaths->ephemerons, object);
    while (deaths->ephemerons.ready)
        visit(deaths, heap_words(heap, waiting_take_ready(&deaths->ephemerons))[VALUE], height);
}

static void walk_from(Deaths *deaths, Ref first, uint32_t moment, Sizes *live) {
    const Heap *heap = &deaths->vm->heap;
    size_t height = 0;
    for (visit(deaths, first, &height); height > 0;) {
        Ref object = ((Ref *)deaths->stack.data)[--height];
        date(deaths, object, moment, live);
        Slots slots = heap_strong_slots(heap, object);
        for (uint32_t i = 0; i < slots.count; i++) visit(deaths, slots.at[i], &height);
        if (heap->weak_objects > 0) visit_through_ephemerons(deaths, object, &height);
    }
}

static void list_the_dead_by_stamp(Deaths *deaths) {
    const Heap *heap = &deaths->vm->heap;
    FOR_EACH_GROUP(group, heap, 0) {
        for (uint64_t objects = group_objects(heap_group(heap, group)); objects;) {
            Ref object = heap_take_object(heap, group, &objects);
            if (is_visited(deaths, object)) continue;
            Life *life = life_of(deaths, object);
            life->next = moment_at(deaths, life->stamp)->stamped;
            moment_at(deaths, life->stamp)->stamped = object;
        }
    }
}

static void pass_moment(Deaths *deaths, uint32_t moment, Sizes *live) {
    const Moment *at = moment_at(deaths, moment);
    for (Ref object = at->stamped; object != NIL; object = life_of(deaths, object)->next)
        walk_from(deaths, object, moment, live);
    if (moment == 0) return;
    Sizes newborn = sizes_of(deaths, at->clock - at[-1].clock);
    for (int i = 0; i < MEASURES; i++) {
        deaths->lifetimes.peaks[i] = most(deaths->lifetimes.peaks[i], live->in[i]);
        live->in[i] -= newborn.in[i];
    }
}

Status deaths_date_all(Deaths *deaths) {
    const Vm *vm = deaths->vm;
    if (!buffer_reserve(&deaths->stack, vm->heap.live.objects * sizeof(Ref)) ||
        !buffer_reserve(&deaths->moments, sizeof(Moment)) ||
        !waiting_reserve(&deaths->ephemerons, vm->heap.weak_objects))
        return STATUS_NO_MEMORY;
    deaths->parity = !deaths->parity;
    Sizes live = {0};
    Root root;
    for (size_t i = 0; vm_root_at(vm, i, &root); i++)
        if (root.kind != ROOT_FINALIZER) walk_from(deaths, root.ref, STILL_ALIVE, &live);
    list_the_dead_by_stamp(deaths);
    for (uint32_t moment = now(deaths) + 1; moment-- > 0;) pass_moment(deaths, moment, &live);

    waiting_free(&deaths->ephemerons);
    deaths->id_at_pause = vm->last_id;
    *moment_at(deaths, 0) = (Moment){deaths->lifetimes.allocated.bytes, NIL};
    return STATUS_OK;
}

void deaths_close(Deaths *deaths) {
    buffer_free(&deaths->lives);
    buffer_free(&deaths->moments);
    buffer_free(&deaths->stack);
}

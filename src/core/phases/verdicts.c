/* Telling the spaces which of their blocks have died, or which have survived.
 *
 * One pass over the bitmaps serves all spaces. Neighbours often share their fate, so blocks are
 * joined into runs, and each space hears of many runs at once. */
#include "core/base/processor.h"
#include "core/phases/phases.h"

enum { BATCH = 128 };

typedef struct Audience {
    Space *space;
    Hearer *hear; /* NULL if it does not listen */
    Runs list;
    Run runs[BATCH + GROUP_CELLS];
    uint64_t bytes; /* of all that it has been told */
} Audience;

static void flush(Audience *audience) {
    audience->hear(audience->space, audience->runs, audience->list.count);
    audience->list.count = 0;
}

HOT_INLINE Audience *audience_at(Audience *audience, uint64_t address) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): some space has each address */
    while (!lies_in(audience->space->range, address)) audience++;
    return audience;
}

HOT_INLINE void tell(Audience *audience, Run run) {
    if (!audience->hear) return;
    audience->bytes += run.size;
    append_run(&audience->list, run);
    if (UNLIKELY(audience->list.count >= BATCH)) flush(audience);
}

/* Without a branch, so that the compiler can test several at a time. */
HOT_INLINE bool is_one_run(const uint64_t addresses[GROUP_CELLS], uint64_t block) {
    uint64_t expected = addresses[0], differing = 0;
#pragma GCC unroll 8
    for (int i = 0; i < GROUP_CELLS; i++, expected += block) differing |= addresses[i] ^ expected;
    return differing == 0;
}

/* Objects of one kind have one size, so they need not be read. */
HOT_INLINE void tell_of_alike(Audience *all, const uint64_t *addresses, uint64_t objects,
                              Kind kind) {
    while (objects) {
        uint64_t start = addresses[lowest_bit(objects)], end = start;
        Audience *audience = audience_at(all, start);
        uint64_t block = block_for(audience->space, bytes_for(kind));
        uint64_t limit = audience->space->range.end;
        if (objects == UINT64_MAX && addresses[GROUP_CELLS - 1] < limit &&
            is_one_run(addresses, block)) {
            end += GROUP_CELLS * block;
            objects = 0;
        }
        for (; objects && addresses[lowest_bit(objects)] == end && end < limit; end += block)
            take_lowest_bit(&objects);
        tell(audience, (Run){start, end - start, block});
    }
}

/* Takes records off the set for as long as they lie in the space of the first. Whether two are
 * neighbours is hard to guess, so they are joined without a branch. */
HOT_INLINE void tell_of_records(Audience *all, const uint64_t *headers, const uint64_t *addresses,
                                uint64_t *records) {
    Audience *audience = audience_at(all, addresses[lowest_bit(*records)]);
    const Space *space = audience->space;
    const Range range = space->range;
    Run *end = audience->runs + audience->list.count, last = {0};
    uint64_t rest = *records, bytes = 0;
    for (; rest && lies_in(range, addresses[lowest_bit(rest)]); take_lowest_bit(&rest)) {
        uint64_t start = addresses[lowest_bit(rest)];
        uint64_t block = block_for(space, header_bytes(headers[lowest_bit(rest)]));
        uint64_t apart = (((last.start + last.size) ^ start) | (last.block ^ block)) != 0;
        uint64_t joined = last.size & (apart - 1);
        last = (Run){start - joined, joined + block, block};
        end += apart;
        end[-1] = last;
        bytes += block;
    }
    *records = rest;
    if (!audience->hear) return;
    audience->bytes += bytes;
    audience->list.count = (size_t)(end - audience->runs);
    if (audience->list.count >= BATCH) flush(audience);
}

HOT_INLINE void tell_of_group(const Heap *heap, Audience *all, size_t group, uint64_t objects) {
    const uint64_t *starts = heap_group(heap, group)->starts;
    const uint64_t *addresses = heap_address(heap, make_ref(group * GROUP_CELLS, 0));
    const uint64_t *cells = (const uint64_t *)heap->cells.data + group * GROUP_CELLS;
    for (uint64_t records = objects & starts[KIND_RECORD]; records;)
        tell_of_records(all, cells, addresses, &records);
    objects &= ~starts[KIND_RECORD];
    for (Kind kind = 0; objects; objects &= ~starts[kind++])
        tell_of_alike(all, addresses, objects & starts[kind], kind);
}

/* There is a hearer for each space, or NULL. */
BIT_LOOP static void tell_spaces(Vm *vm, Scope scope, bool of_survivors, Hearer *const *hearers) {
    const Heap *heap = &vm->heap;
    Audience all[MOST_SPACES];
    for (size_t i = 0; i < vm->spaces.count; i++) {
        all[i].space = vm->spaces.list[i];
        all[i].hear = hearers[i];
        all[i].list = (Runs){.runs = {all[i].runs, sizeof all[i].runs}};
        all[i].bytes = 0;
    }
    FOR_EACH_GROUP_IN(group, heap, scope) {
        uint64_t marks = heap_marks(heap)[group];
        uint64_t objects = judged_in(heap, scope, group) & (of_survivors ? marks : ~marks);
        if (objects) tell_of_group(heap, all, group, objects);
    }
    for (size_t i = 0; i < vm->spaces.count; i++) {
        if (hearers[i]) flush(&all[i]);
        if (!of_survivors) all[i].space->occupied -= all[i].bytes;
    }
}

void tell_of_survivors(Vm *vm, Space *space, Hearer *hear) {
    Hearer *hearers[MOST_SPACES] = {0};
    for (size_t i = 0; i < vm->spaces.count; i++)
        if (vm->spaces.list[i] == space) hearers[i] = hear;
    tell_spaces(vm, WHOLE_HEAP, true, hearers);
}

/* A free list here is the simulator's own, and far from a real one's cost, so it is not timed. */
static void release_the_dead(Vm *vm, Scope scope) {
    Hearer *hearers[MOST_SPACES] = {0};
    bool is_wanted = false;
    for (size_t i = 0; i < vm->spaces.count; i++) {
        space_settle(vm->spaces.list[i]);
        is_wanted |= (hearers[i] = vm->spaces.list[i]->kind->release) != NULL;
    }
    if (!is_wanted) return;
    Clock clock = pause_switch(vm, CLOCK_STOPPED);
    tell_spaces(vm, scope, false, hearers);
    pause_switch(vm, clock);
}

static void keep_the_living(Vm *vm, Scope scope) {
    Space *const *spaces = vm->spaces.list;
    Hearer *hearers[MOST_SPACES] = {0};
    bool is_wanted = false;
    for (size_t i = 0; i < vm->spaces.count; i++) {
        if (!spaces[i]->kind->keep || (scope.is_minor && spaces[i]->sits_out_minors)) continue;
        hearers[i] = spaces[i]->kind->keep;
        is_wanted |= spaces[i]->occupied > (scope.is_minor ? spaces[i]->swept : 0);
        spaces[i]->kind->begin_sweep(spaces[i], scope.is_minor);
    }
    if (is_wanted) tell_spaces(vm, scope, true, hearers);
    for (size_t i = 0; i < vm->spaces.count; i++) {
        if (hearers[i]) spaces[i]->kind->end_sweep(spaces[i], scope.is_minor);
        if (hearers[i]) spaces[i]->swept = spaces[i]->occupied;
    }
}

void sweep_spaces(Vm *vm, Scope scope) {
    release_the_dead(vm, scope);
    keep_the_living(vm, scope);
}

/* How the elevator takes grey objects from its bitmap and scans them, several hundred at a time. */
#ifndef GCSIM_LOADS_H
#define GCSIM_LOADS_H

#include "core/mark/support/filters.h"
#include "core/mark/support/gather.h"
#include "core/mark/support/passes.h"

enum { LOAD = 512, UNPACKED_AT_ONCE = 8, LOAD_CHILDREN = 2 * (LOAD + GROUP_CELLS) };

typedef struct List {
    size_t count;
    Ref objects[LOAD + GROUP_CELLS + UNPACKED_AT_ONCE];
} List;

/* Each kind has its own list, so that no loop has to guess the kind of the next object. */
typedef struct Load {
    List pairs, records;
} Load;

typedef struct Loads {
    Load both[2];
    Ref children[LOAD_CHILDREN + WIDE + SPARE_SLOTS];
} Loads;

/* The memory of one thread that rides it. */
static inline size_t elevator_bytes(const Elevator *e) {
    return e->end * sizeof(uint64_t) + sizeof(Loads);
}

/* ---- Taking ---- */

/* count_bits is a library call, where the compiler may not assume an instruction for it. */
HOT_INLINE size_t count_bits_inline(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555;
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/* Writes a Ref for each bit, and returns how many. It writes in whole blocks, past the last, so
 * that most words take the same path. */
HOT_INLINE size_t unpack(uint64_t bits, Ref first, Ref *to) {
    size_t count = count_bits_inline(bits);
    for (; bits; to += UNPACKED_AT_ONCE) {
#pragma GCC unroll 8
        for (int i = 0; i < UNPACKED_AT_ONCE; i++, bits &= bits - 1)
            to[i] = first + lowest_bit(bits | bit_at(63)) * CELL_BYTES;
    }
    return count;
}

static inline void report_taken(const Job *job, size_t group, uint64_t objects) {
    while (objects) {
        Ref object = heap_take_object(job->heap, group, &objects);
        if (!has_strong_slots(object)) continue;
        log_event(job->log, job->heap, EVENT_POP, object);
        log_event(job->log, job->heap, EVENT_PREFETCH, object);
    }
}

/* Fills a load with the grey objects from `group` on, and returns the group at which it stopped. */
HOT_INLINE size_t take_load(Elevator *e, size_t group, size_t end, Load *load) {
    enum { GROUPS_AHEAD = 32 };
    const Group *groups = heap_group(e->job->heap, 0);
    const uint64_t *marks = e->marks;
    uint64_t *taken = e->taken;
    size_t pairs = 0, records = 0, others = 0;
    for (; group < end && pairs + records < LOAD; group++) {
        uint64_t grey = marks[group] & ~taken[group];
        if (!grey) continue;
        taken[group] |= grey;
        if (WATCHED) report_taken(e->job, group, grey);
        __builtin_prefetch(&groups[least(group + GROUPS_AHEAD, end)]);
        const uint64_t *starts = groups[group].starts;
        uint64_t some = grey & starts[KIND_PAIR];
        if (some)
            pairs +=
                unpack(some, make_ref(group * GROUP_CELLS, KIND_PAIR), load->pairs.objects + pairs);
        if (!(grey &= ~some)) continue;
        some = grey & starts[KIND_RECORD];
        if (some)
            records += unpack(some, make_ref(group * GROUP_CELLS, KIND_RECORD),
                              load->records.objects + records);
        if (grey &= ~some) others += count_bits_inline(grey);
    }
    load->pairs.count = pairs;
    load->records.count = records;
    e->found += pairs + records + others;
    return group;
}

/* ---- Scanning ---- */

/* One thread writes a bitmap, while those of `parallel` may read it. That needs no lock, and these
 * are the processor's ordinary loads and stores. */
HOT_INLINE uint64_t read_word(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

HOT_INLINE void add_to_word(uint64_t *word, uint64_t bits) {
    __atomic_store_n(word, read_word(word) | bits, __ATOMIC_RELAXED);
}

/* Setting a bit twice does no harm, so there is no test to guess. */
HOT_INLINE void shade_all(uint64_t *marks, const Ref *refs, size_t count) {
    enum { REFS_AHEAD = 48 };
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + REFS_AHEAD < count; i++) {
        __builtin_prefetch(&marks[cell_of(refs[i + REFS_AHEAD]) / 64], 1);
        add_to_word(&marks[cell_of(refs[i]) / 64], bit_at(cell_of(refs[i])));
    }
    for (; i < count; i++) add_to_word(&marks[cell_of(refs[i]) / 64], bit_at(cell_of(refs[i])));
}

/* Most slots of a real heap lead to a few shared objects, and stores to their words would wait for
 * each other. So the marked children of records are dropped first. */
BIT_LOOP static void shade_unmarked(Elevator *e, const Ref *refs, size_t count, Ref *buffer) {
    for (size_t done = 0; done < count; done += LOAD_CHILDREN) {
        size_t some = least(count - done, LOAD_CHILDREN);
        shade_all(e->marks, buffer, copy_unmarked(e->marks, refs + done, some, buffer));
    }
    e->edges += count;
}

/* A burst of prefetches would stall, so the two scans prefetch one of `next` for each object. */
HOT_INLINE void even_out(const char *cells, const List *list, List *next) {
    for (size_t i = list->count; i < next->count; i++) __builtin_prefetch(cells + next->objects[i]);
    for (size_t i = next->count; i < list->count; i++) next->objects[i] = NIL;
}

/* Nils are left out, without a branch, as they would all wait for one word. */
HOT_INLINE void scan_pairs(Elevator *e, const List *pairs, List *next, Ref *children) {
    const char *cells = e->job->heap->cells.data;
    size_t count = 0;
    even_out(cells, pairs, next);
    for (size_t i = 0; i < pairs->count; i++) {
        __builtin_prefetch(cells + next->objects[i]);
        const Ref *slots = (const Ref *)(cells + pairs->objects[i]);
        Ref left = slots[0], right = slots[1];
        children[count] = left;
        count += left != NIL;
        children[count] = right;
        count += right != NIL;
    }
    shade_all(e->marks, children, count);
    e->edges += 2 * pairs->count;
}

HOT_INLINE void scan_records(Elevator *e, const List *records, List *next, Ref *children) {
    const char *cells = e->job->heap->cells.data;
    size_t count = 0;
    even_out(cells, records, next);
    for (size_t i = 0; i < records->count; i++) {
        prefetch_record(cells, next->objects[i]);
        Slots slots = record_slots(cells, records->objects[i]);
        bool gathered = gather(slots, children + count);
        count += gathered ? slots.count : 0;
        if (LIKELY(gathered && count < LOAD_CHILDREN)) continue;
        shade_unmarked(e, children, count, children);
        count = 0;
        if (!gathered) shade_unmarked(e, slots.at, slots.count, children);
    }
    shade_unmarked(e, children, count, children);
}

/* What both scans do, one slot at a time, so that it can be reported. */
static inline void scan_plainly(Elevator *e, const List *list) {
    Marker m = begin_marking(e->job);
    for (size_t i = 0; i < list->count; i++) {
        Ref object = list->objects[i];
        Slots slots = read_slots(&m, object);
        for (uint32_t slot = 0; slot < slots.count; slot++)
            if (discover(&m, slots.at[slot], via_slot(object, slot)))
                report(&m, EVENT_PUSH, slots.at[slot]);
        report_scanned(&m, object);
    }
    e->edges += m.edges;
}

HOT_INLINE void scan_load(Elevator *e, const Load *load, Load *next, Ref *children) {
    if (WATCHED) {
        scan_plainly(e, &load->pairs);
        scan_plainly(e, &load->records);
    } else {
        scan_pairs(e, &load->pairs, &next->pairs, children);
        scan_records(e, &load->records, &next->records, children);
    }
}

HOT_INLINE size_t load_size(const Load *load) {
    return load->pairs.count + load->records.count;
}

#endif

/* The words in which the strategies are written.
 *
 * Each strategy is compiled twice. In the watched copy, which the viewer uses, these helpers report
 * every step and its reason. In the copy that is timed, the reports are not there at all. */
#ifndef GCSIM_MARKER_H
#define GCSIM_MARKER_H

#include "core/base/invariant.h"
#include "core/mark/strategies.h"

#ifdef GCSIM_WATCHED
#define WATCHED true
#define VARIANT(name) name##_watched
#else
#define WATCHED false
#define VARIANT(name) name
#endif

/* The last arguments are its StrategyTraits. */
#define DEFINE_NAMED_STRATEGY(symbol, name, function, summary, ...) \
    const Strategy VARIANT(symbol##_strategy) = {{name, summary}, function, {__VA_ARGS__}}
#define DEFINE_STRATEGY(name, ...) DEFINE_NAMED_STRATEGY(name, #name, __VA_ARGS__)

/* Kept in a local variable, so that it lives in registers. */
typedef struct Marker {
    Job *job;
    const Heap *heap;
    uint64_t *marks;
    uint64_t marked, edges;
    Ref *stack;
    size_t height, peak; /* of the worklist */
} Marker;

HOT_INLINE Marker begin_marking(Job *job) {
    return (Marker){.job = job, .heap = job->heap, .marks = heap_marks(job->heap)};
}

HOT_INLINE Status end_marking(const Marker *m, size_t scratch_bytes) {
    m->job->effort = (Effort){m->marked, m->edges, m->peak, scratch_bytes};
    return STATUS_OK;
}

HOT_INLINE void report(const Marker *m, EventType type, Ref object) {
    if (WATCHED) log_event(m->job->log, m->heap, type, object);
}

HOT_INLINE void report_mark(const Marker *m, Ref object, Via via) {
    if (!WATCHED) return;
    log_via(m->job->log, m->heap, EVENT_MARK, object, via);
    if (m->job->on_mark) m->job->on_mark(m->job, object);
}

/* The object turns black, which every strategy allows only when it has no white child. */
HOT_INLINE void report_scanned(const Marker *m, Ref object) {
    INVARIANT(heap_is_marked(m->heap, object) && heap_children_are_marked(m->heap, object));
    report(m, EVENT_SCANNED, object);
}

/* The next root that is not nil, or NIL when there are no more. */
static inline Ref next_root(Job *job) {
    for (; job->span < SPANS; job->span++, job->index = 0) {
        const Span *span = &job->roots.spans[job->span];
        while (job->index < span->count) {
            Ref root = span->refs[job->index++];
            if (root == NIL) continue;
            if (WATCHED)
                job->root_via =
                    via_root(job->log, job->heap, &job->roots, job->span, job->index - 1);
            return root;
        }
    }
    Ref root = job->more_roots ? job->more_roots(job) : NIL;
    job->out_of_roots = root == NIL;
    return root;
}

/* The Via of the root that next_root has just returned. That of a child is via_slot(). */
HOT_INLINE Via as_root(const Marker *m) {
    return WATCHED ? m->job->root_via : because(REASON_NONE);
}

/* No object has cell 0. While its mark is set, a loop needs no test for NIL. */
static inline void mark_nil(const Job *job) {
    set_bit(heap_marks(job->heap), 0);
}

static inline void unmark_nil(const Job *job) {
    clear_bit(heap_marks(job->heap), 0);
}

HOT_INLINE bool is_unmarked(const Marker *m, Ref ref) {
    return ref != NIL && !test_bit(m->marks, cell_of(ref));
}

HOT_INLINE void set_mark(Marker *m, Ref object, Via via) {
    set_bit(m->marks, cell_of(object));
    m->marked++;
    report_mark(m, object, via);
}

/* Marks an object if it is new. True if it was, and has slots that now need scanning. */
HOT_INLINE bool discover(Marker *m, Ref ref, Via via) {
    if (!is_unmarked(m, ref)) return false;
    set_mark(m, ref, via);
    if (has_strong_slots(ref)) return true;
    report_scanned(m, ref);
    return false;
}

HOT_INLINE Slots read_slots(Marker *m, Ref object) {
    Slots slots = heap_strong_slots(m->heap, object);
    m->edges += slots.count;
    return slots;
}

HOT_INLINE void prefetch(const Marker *m, Ref object) {
    __builtin_prefetch(heap_words(m->heap, object));
}

/* Makes room for one more entry. Only a new peak can need memory. */
HOT_INLINE Status grow_stack(Marker *m) {
    if (LIKELY(m->height < m->peak)) return STATUS_OK;
    if (!buffer_reserve(m->job->scratch, ++m->peak * sizeof(Ref))) return STATUS_NO_MEMORY;
    m->stack = m->job->scratch->data;
    return STATUS_OK;
}

HOT_INLINE Status push(Marker *m, Ref object) {
    INVARIANT(heap_is_marked(m->heap, object));
    TRY(grow_stack(m));
    m->stack[m->height++] = object;
    report(m, EVENT_PUSH, object);
    return STATUS_OK;
}

HOT_INLINE Ref pop(Marker *m) {
    report(m, EVENT_POP, m->stack[m->height - 1]);
    return m->stack[--m->height];
}

/* Pushes an object's new children, the first slot's last, so that it is the next to be popped. */
HOT_INLINE Status push_children(Marker *m, Ref object) {
    Slots slots = read_slots(m, object);
    if (kind_of(object) == KIND_PAIR) {
        Ref left = slots.at[0], right = slots.at[1];
        if (discover(m, right, via_slot(object, 1))) TRY(push(m, right));
        if (discover(m, left, via_slot(object, 0))) TRY(push(m, left));
    } else {
        for (uint32_t i = slots.count; i-- > 0;)
            if (discover(m, slots.at[i], via_slot(object, i))) TRY(push(m, slots.at[i]));
    }
    report_scanned(m, object);
    return STATUS_OK;
}

#endif

/* The roots, as a marker sees them: a few dense arrays of Refs. */
#ifndef GCSIM_ROOT_SET_H
#define GCSIM_ROOT_SET_H

#include "core/measure/events.h"

typedef struct Span {
    Ref *refs;
    size_t count;
} Span;

/* Every collection that stops the world takes them in this order, each from its first entry. Only
 * a minor collection has the last. */
enum { SPAN_TABLE, SPAN_STACK, SPAN_OPERANDS, SPAN_REMEMBERED, SPANS };

typedef struct RootSet {
    Span spans[SPANS];

    /* Only the log needs these. */
    size_t skipped[SPANS];            /* the entries that lie before each span */
    const uint32_t *remembered_slots; /* where that span was read, among the heap's words */
} RootSet;

/* Leaves out the first entries of a span. */
static inline void skip_roots(RootSet *roots, size_t span, size_t count) {
    if (count == 0) return;
    roots->spans[span].refs += count;
    roots->spans[span].count -= count;
    roots->skipped[span] += count;
}

Via describe_root(const Heap *heap, const RootSet *roots, size_t span, size_t index);

HOT_INLINE Via via_root(const Log *log, const Heap *heap, const RootSet *roots, size_t span,
                        size_t index) {
    return UNLIKELY(log->watched) ? describe_root(heap, roots, span, index) : because(REASON_NONE);
}

#endif

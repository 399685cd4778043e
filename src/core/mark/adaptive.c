/* adaptive: follow what is near at once, and prefetch what is far.
 *
 * Two things make marking slow on a scattered heap: waiting for memory, and guessing wrongly
 * whether a child is marked. Neither happens where objects lie in the order of the walk, and there
 * any remedy only costs time. So there are two loops, in batches.h, and addresses choose:
 *
 *   near  Depth first, straight from parent to child, with the stack only for siblings.
 *   far   In batches. One is prefetched while the one before it is scanned, and the children are
 *         marked and pushed without a branch.
 *
 * Invariant: a marked object is on the stack, in a batch or being scanned, or
 *            has only marked children.
 * Time:      one visit to each object, with a batch's waits for memory overlapped.
 * Space:     that of `stack` where the heap is in order. Where it is not, it follows two batches
 *            of paths at once, so up to 2 * BATCH times the stack of a tree. */
#include "core/mark/support/batches.h"

static Status mark_all(Job *job) {
    Marker m = begin_marking(job);
    size_t most_held = 0;
    TRY(mark_adaptively(&m, NO_LIMIT, SIZE_MAX, &most_held));
    size_t scratch_bytes = m.peak * sizeof(Ref) + sizeof(Buffers);
    m.peak = most_held;
    return end_marking(&m, scratch_bytes);
}

static Status mark(Job *job) {
    return with_nil_marked(job, mark_all);
}

DEFINE_STRATEGY(adaptive, mark, "Follows near children at once, and prefetches far ones",
                .worklist = MARK_STACK);

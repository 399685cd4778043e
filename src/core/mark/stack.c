/* stack: depth first, with an explicit stack in place of the C stack.
 *
 * An object is marked as it is pushed, so none is pushed twice. An int has nothing to scan, so it
 * is marked and never pushed.
 *
 * Invariant: a marked object is on the stack, or has only marked children.
 * Time:      one push and one pop for each object. On a scattered heap, each pop waits for memory.
 * Space:     4 bytes for each object that waits: one entry on a list, the depth on a tree, and a
 *            fair share of the heap on a dense graph. */
#include "core/mark/support/marker.h"

static Status mark(Job *job) {
    Marker m = begin_marking(job);
    for (Ref root; (root = next_root(job)) != NIL;) {
        if (discover(&m, root, as_root(&m))) TRY(push(&m, root));
        while (m.height > 0) TRY(push_children(&m, pop(&m)));
    }
    return end_marking(&m, m.peak * sizeof(Ref));
}

DEFINE_STRATEGY(stack, mark, "Depth first on an explicit stack: the article's second version",
                .worklist = MARK_STACK);

/* prefetch: a stack that feeds a short queue, the ring.
 *
 * A plain stack needs each object the moment it learns of it, and so waits for memory. Here an
 * object that leaves the stack is prefetched and joins the ring. By the time it has passed
 * through, it is in the cache.
 *
 * Invariant: a marked object is on the stack or in the ring, or has only marked children.
 * Time:      that of `stack` and a little more, but up to RING waits for memory overlap.
 * Space:     it follows RING paths at once, so up to RING times the stack of a tree. */
#include "core/mark/support/marker.h"

enum { RING = 32 };

static Status mark(Job *job) {
    Marker m = begin_marking(job);
    Ref ring[RING];
    size_t entered = 0, left = 0, most_held = 0;
    for (;;) {
        most_held = most(most_held, m.height + entered - left);
        while (m.height > 0 && entered - left < RING) {
            Ref object = ring[entered++ % RING] = pop(&m);
            prefetch(&m, object);
            report(&m, EVENT_PREFETCH, object);
        }
        if (left < entered) {
            TRY(push_children(&m, ring[left++ % RING]));
            continue;
        }
        for (Ref root; m.height < RING && (root = next_root(job)) != NIL;)
            if (discover(&m, root, as_root(&m))) TRY(push(&m, root));
        if (m.height == 0) break;
    }
    size_t scratch_bytes = m.peak * sizeof(Ref) + sizeof ring;
    m.peak = most_held;
    return end_marking(&m, scratch_bytes);
}

DEFINE_STRATEGY(prefetch, mark, "A stack that feeds a prefetch ring", .worklist = MARK_STACK);

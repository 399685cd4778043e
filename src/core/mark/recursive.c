/* recursive: mark an object, then mark whatever it refers to.
 *
 * Invariant: the calls in progress are a path from a root, and every other marked object has
 *            only marked children.
 * Time:      one call for each object.
 * Space:     one C frame for each object on the longest path followed. The C stack is small and
 *            cannot grow, so a deep heap is an error. */
#include <inttypes.h>

#include "core/base/machine.h"
#include "core/mark/support/marker.h"
#include "core/vm/vm.h"

typedef struct Recursion {
    Marker marker;
    uintptr_t lowest_frame, floor;
} Recursion;

/* Frames are all alike, so only a depth that is new can be too deep. */
static Status reach_new_depth(Recursion *r, uintptr_t frame) {
    const Job *job = r->marker.job;
    size_t depth = r->marker.peak++;
    r->lowest_frame = frame;
    if (LIKELY(depth < job->config->max_depth && frame > r->floor)) return STATUS_OK;
    return set_error(&job->vm->error, ERROR_DEPTH, NO_OBJECT,
                     "recursive marking reached depth %zu, where %s max_depth (%" PRIu64
                     "); choose a strategy that does not recurse, such as 'stack'",
                     depth, frame > r->floor ? "it would pass" : "the C stack ran short before",
                     job->config->max_depth);
}

/* Never inlined, and with work to do after its last call, so each object costs a real frame. */
__attribute__((noinline)) static Status visit(Recursion *r, Ref object) {
    Marker *m = &r->marker;
    if (UNLIKELY(m->height++ == m->peak))
        TRY(reach_new_depth(r, (uintptr_t)__builtin_frame_address(0)));
    set_mark(m, object);
    report(m, EVENT_PUSH, object);

    Slots slots = read_slots(m, object);
    if (kind_of(object) == KIND_PAIR) {
        if (is_unmarked(m, slots.at[0])) TRY(visit(r, slots.at[0]));
        if (is_unmarked(m, slots.at[1])) TRY(visit(r, slots.at[1]));
    } else {
        for (const Ref *slot = slots.at, *end = slot + slots.count; slot < end; slot++)
            if (is_unmarked(m, *slot)) TRY(visit(r, *slot));
    }

    report(m, EVENT_SCANNED, object);
    report(m, EVENT_POP, object);
    m->height--;
    return STATUS_OK;
}

static Status mark(Job *job) {
    uintptr_t first_frame = (uintptr_t)__builtin_frame_address(0);
    Recursion r = {begin_marking(job), first_frame, c_stack_floor()};
    for (Ref root; (root = next_root(job)) != NIL;)
        if (is_unmarked(&r.marker, root)) TRY(visit(&r, root));
    return end_marking(&r.marker, first_frame - r.lowest_frame);
}

DEFINE_STRATEGY(recursive, mark, "Depth first on the C stack: the article's first version",
                .worklist = {"call stack", "calls"}, .option = "max_depth");

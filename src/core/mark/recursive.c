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

typedef struct Recursion {
    Marker marker;
    uintptr_t lowest_frame, floor;
    Via via; /* of the call that is beginning: as an argument, the timed copy would pay for it */
} Recursion;

__attribute__((noinline)) static Status refuse_depth(const Job *job, size_t depth, bool has_room) {
    return set_error(job->error, ERROR_DEPTH, NO_OBJECT,
                     "recursive marking reached depth %zu, where %s max_depth (%" PRIu64
                     "); choose a strategy that does not recurse, such as 'stack'",
                     depth, has_room ? "it would pass" : "the C stack ran short before",
                     job->max_depth);
}

/* Frames are all alike, so only a depth that is new can be too deep. */
static Status reach_new_depth(Recursion *r, uintptr_t frame) {
    const Job *job = r->marker.job;
    size_t depth = r->marker.peak++;
    r->lowest_frame = frame;
    bool has_room = frame > r->floor && depth < MOST_NESTED_CALLS;
    if (LIKELY(depth < job->max_depth && has_room)) return STATUS_OK;
    return refuse_depth(job, depth, has_room);
}

static Status visit(Recursion *r, Ref object);

HOT_INLINE Status visit_if_unmarked(Recursion *r, Ref ref, Via via) {
    if (!is_unmarked(&r->marker, ref)) return STATUS_OK;
    if (WATCHED) r->via = via;
    return visit(r, ref);
}

/* Never inlined, and with work to do after its last call, so each object costs a real frame. */
__attribute__((noinline)) static Status visit(Recursion *r, Ref object) {
    Marker *m = &r->marker;
    if (UNLIKELY(m->height++ == m->peak))
        TRY(reach_new_depth(r, (uintptr_t)__builtin_frame_address(0)));
    set_mark(m, object, r->via);
    report(m, EVENT_PUSH, object);

    Slots slots = read_slots(m, object);
    if (kind_of(object) == KIND_PAIR) {
        TRY(visit_if_unmarked(r, slots.at[0], via_slot(object, 0)));
        TRY(visit_if_unmarked(r, slots.at[1], via_slot(object, 1)));
    } else {
        for (const Ref *slot = slots.at, *end = slot + slots.count; slot < end; slot++)
            TRY(visit_if_unmarked(r, *slot, via_slot(object, (uint32_t)(slot - slots.at))));
    }

    report_scanned(m, object);
    report(m, EVENT_POP, object);
    m->height--;
    return STATUS_OK;
}

static Status mark(Job *job) {
    uintptr_t first_frame = (uintptr_t)__builtin_frame_address(0);
    Recursion r = {
        .marker = begin_marking(job), .lowest_frame = first_frame, .floor = c_stack_floor()};
    for (Ref root; (root = next_root(job)) != NIL;)
        TRY(visit_if_unmarked(&r, root, as_root(&r.marker)));
    return end_marking(&r.marker, first_frame - r.lowest_frame);
}

DEFINE_STRATEGY(recursive, mark, "Depth first on the C stack: the article's first version",
                .worklist = {"call stack", "calls"}, .option = "max_depth");

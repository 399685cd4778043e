/* Marking a value may mark more keys, so the textbook passes over the ephemerons again and again,
 * until a pass finds nothing. That needs no memory, and real heaps need two or three passes.
 *
 * A chain, in which each value leads to the next key, could need a pass for every link. So after a
 * few passes, the ephemerons that remain are filed under their keys, and each becomes ready as its
 * key is marked. Only the watched copy of a strategy tells of each mark, so that one takes over.
 *
 * Time: linear in the heap, whatever the order of the ephemerons. */
#include "core/phases/ephemerons.h"

#include "core/heap/waiting.h"
#include "core/measure/ledger.h"

enum { MOST_PASSES = 4 };

typedef struct Search {
    Cell cursor; /* of the pass under way */
    uint64_t work;
    Waiting waiting;
    bool failed; /* for lack of memory */
} Search;

static bool is_marked_object(const Heap *heap, Ref ref) {
    return ref != NIL && heap_is_marked(heap, ref);
}

static bool has_white_value(const Heap *heap, Ref ephemeron) {
    Ref value = heap_words(heap, ephemeron)[VALUE];
    return value != NIL && !heap_is_marked(heap, value);
}

static uint64_t marked_ephemerons(const Heap *heap, size_t group, Cell from) {
    uint64_t objects = heap_group(heap, group)->starts[KIND_EPHEMERON] & heap_marks(heap)[group];
    return objects & group_cells_from(group, from);
}

static Ref value_as_root(Job *job, Ref ephemeron) {
    job->root_via = because_of_slot(REASON_EPHEMERON, ephemeron, VALUE);
    return heap_words(job->heap, ephemeron)[VALUE];
}

/* ---- Passes ---- */

/* Moves the cursor up to the next ephemeron that keeps a white value, and returns it, or NIL. */
static Ref seek(const Heap *heap, Search *search) {
    FOR_EACH_GROUP(group, heap, search->cursor / GROUP_CELLS) {
        search->work++;
        for (uint64_t rest = marked_ephemerons(heap, group, search->cursor); rest; search->work++) {
            Ref ephemeron = make_ref(group * GROUP_CELLS + take_lowest_bit(&rest), KIND_EPHEMERON);
            if (!is_marked_object(heap, heap_words(heap, ephemeron)[KEY]) ||
                !has_white_value(heap, ephemeron))
                continue;
            search->cursor = cell_of(ephemeron);
            return ephemeron;
        }
    }
    search->cursor = MAX_CELLS;
    return NIL;
}

static Ref next_value_of_pass(Job *job) {
    Search *search = job->context;
    Ref ephemeron = seek(job->heap, search);
    if (ephemeron == NIL) return NIL;
    search->cursor++;
    return value_as_root(job, ephemeron);
}

/* ---- Filing ---- */

static void file(const Heap *heap, Search *search, Ref ephemeron) {
    Ref key = heap_words(heap, ephemeron)[KEY];
    search->work++;
    if (key == NIL || !has_white_value(heap, ephemeron)) return;
    search->failed |= !waiting_add(&search->waiting, key, ephemeron);
    if (heap_is_marked(heap, key)) waiting_wake(&search->waiting, key);
}

static void file_all(const Heap *heap, Search *search, Cell from) {
    FOR_EACH_GROUP(group, heap, from / GROUP_CELLS) {
        for (uint64_t rest = marked_ephemerons(heap, group, from); rest;)
            file(heap, search, heap_take_object(heap, group, &rest));
    }
}

static void hear_of_mark(Job *job, Ref object) {
    Search *search = job->context;
    waiting_wake(&search->waiting, object);
    if (kind_of(object) == KIND_EPHEMERON) file(job->heap, search, object);
}

static Ref next_ready_value(Job *job) {
    Waiting *waiting = &((Search *)job->context)->waiting;
    return waiting->ready ? value_as_root(job, waiting_take_ready(waiting)) : NIL;
}

/* ---- Both ---- */

static Status run(const Strategy *strategy, Job job, Effort *total) {
    TRY(strategy->mark(&job));
    add_effort(total, job.effort);
    return STATUS_OK;
}

static Status search_and_mark(int index, Job job, Effort *total) {
    const Strategy *watched = strategy_at_watched(index);
    Search *search = job.context;

    job.more_roots = next_value_of_pass;
    for (int passes = 0;; passes++) {
        search->cursor = job.first_unmarked;
        if (seek(job.heap, search) == NIL) return STATUS_OK;
        if (passes == MOST_PASSES) break;
        TRY(run(job.log->watched ? watched : strategy_at(index), job, total));
    }

    file_all(job.heap, search, job.first_unmarked);
    job.more_roots = next_ready_value;
    job.on_mark = hear_of_mark;
    while (search->waiting.ready) TRY(run(watched, job, total));
    total->scratch_bytes += waiting_bytes(&search->waiting);
    return search->failed ? STATUS_NO_MEMORY : STATUS_OK;
}

Status mark_ephemeron_values(int strategy, Job *blank, uint64_t *work) {
    Search search = {0};
    Job job = *blank;
    job.context = &search;
    Status status = search_and_mark(strategy, job, &blank->effort);
    waiting_free(&search.waiting);
    *work += search.work;
    return status;
}

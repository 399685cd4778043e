/* parallel: several threads share the elevator's passes, and each marks in a bitmap of its own.
 *
 * If every thread could set any mark bit, each would need an atomic instruction, and the bitmap's
 * cache lines would travel between the cores. Here they travel once in a pass. Each thread repeats:
 *
 *   - Claim the next stretch of the heap, so a slow core simply gets fewer.
 *   - Copy the other threads' marks for that stretch into my bitmap.
 *   - Scan the grey objects of the stretch, and mark their children in my bitmap.
 *
 * A stretch has one owner in a pass, so no object is taken twice. A mark that comes too late for
 * this pass is found by the next.
 *
 * Threads pay only when there is plenty to do at once. So marking starts as `adaptive`, on one
 * thread, and goes back to that whenever the work runs thin. No thread outlives its pass.
 *
 * Invariant: that of `elevator`, where an object is marked if any thread has marked it.
 * Time:      one visit to each object, over the threads. A pass reads every thread's bitmap.
 * Space:     that of `adaptive`, and a bit for each cell and thread. */
#include <pthread.h>
#include <stdatomic.h>

#include "core/base/machine.h"
#include "core/mark/support/loads.h"

enum {
    STRETCH = 1024,      /* groups */
    SMALL_HEAP = 250000, /* objects: they fit the cache of one core, and threads only cost */
    OBJECTS_TO_PAY_A_THREAD = 16384, /* starting one takes about a third as long */
};

typedef struct Team Team;

typedef struct Worker {
    Team *team;
    pthread_t thread;
    Elevator elevator; /* with its own marks and counters */
} Worker;

/* The first worker is the calling thread, and its bitmap is the heap's. */
struct Team {
    Worker workers[MAX_THREADS];
    size_t size;
    atomic_size_t unclaimed; /* the first group of the next stretch */
};

static void copy_marks(const Team *team, uint64_t *marks, size_t from, size_t to) {
    for (size_t i = 0; i < team->size; i++) {
        const uint64_t *theirs = team->workers[i].elevator.marks;
        if (theirs == marks) continue;
        for (size_t group = from; group < to; group++)
            add_to_word(&marks[group], read_word(&theirs[group]));
    }
}

static void *work(void *argument) {
    Worker *self = argument;
    Elevator e = self->elevator; /* on this thread's stack, so that it shares no cache line */
    for (size_t from; (from = atomic_fetch_add(&self->team->unclaimed, STRETCH)) < e.end;) {
        size_t to = least(from + STRETCH, e.end);
        copy_marks(self->team, e.marks, from, to);
        VARIANT(pass_over)(&e, from, to);
    }
    self->elevator.found = e.found;
    self->elevator.edges = e.edges;
    self->elevator.most_held = e.most_held;
    return NULL;
}

/* Grows the team to `size`, or as far as memory allows. */
static void recruit(Team *team, const Elevator *e, size_t size) {
    for (; team->size < size; team->size++) {
        uint64_t *marks = team->size == 0 ? e->marks : spare_bitmap(e->job, team->size);
        if (!marks) return;
        if (marks != e->marks)
            memcpy(marks + e->first, e->marks + e->first, (e->end - e->first) * sizeof *marks);
        Elevator own = elevator_for(e->job);
        own.marks = marks;
        own.taken = e->taken;
        team->workers[team->size] = (Worker){.team = team, .elevator = own};
    }
}

/* A pass from that group on, by as many of `size` threads as the system grants. */
static void share_a_pass(Team *team, Elevator *e, size_t size, size_t from) {
    atomic_store(&team->unclaimed, from);
    Worker *workers = team->workers;
    size_t started = 1;
    while (started < size &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);

    uint64_t found = 0, held = 0;
    for (size_t i = 0; i < started; i++) {
        if (i > 0) pthread_join(workers[i].thread, NULL);
        Elevator *own = &workers[i].elevator;
        found += own->found;
        held += own->most_held;
        e->edges += own->edges;
        own->found = own->edges = 0;
    }
    e->found += found;
    e->most_held = most(e->most_held, held);
}

static size_t threads_for(const Elevator *e, uint64_t expected) {
    uint64_t price = most(OBJECTS_TO_PAY_A_THREAD, price_of_a_pass(e));
    return least(e->job->threads, 1 + expected / price);
}

/* The last pass tells how much the next will find. But where children tend to lie after their
 * parents, the very first finds half the heap. So a pass that begins alone watches its own rate.
 * Returns the group at which it has called for help, or the end. */
static size_t begin_alone(Elevator *e, uint64_t *expected) {
    size_t from = e->first;
    for (uint64_t before = e->found; from < e->end && threads_for(e, *expected) == 1;) {
        size_t to = least(from + STRETCH, e->end);
        VARIANT(pass_over)(e, from, to);
        from = to;
        uint64_t found = e->found - before;
        if (found >= OBJECTS_TO_PAY_A_THREAD) *expected = found * (e->end - to) / (to - e->first);
    }
    return from;
}

static uint64_t share_passes(Elevator *e, uint64_t expected) {
    uint64_t before = e->found;
    size_t from = begin_alone(e, &expected);
    if (from == e->end) return e->found - before;
    Team team;
    team.size = 0;
    for (size_t wanted; (wanted = threads_for(e, expected)) > 1; from = e->first) {
        recruit(&team, e, wanted);
        share_a_pass(&team, e, least(wanted, team.size), from);
        expected = e->found - before;
        before = e->found;
    }
    copy_marks(&team, e->marks, e->first, e->end);
    e->scratch_bytes = most(e->scratch_bytes, team.size * elevator_bytes(e));
    return expected;
}

static Status mark(Job *job) {
    /* The log has one writer. */
    bool alone = WATCHED || job->threads == 1 || job->heap->live.objects < SMALL_HEAP;
    return VARIANT(mark_adaptively)(job, alone ? VARIANT(passes_for)(job->heap) : share_passes);
}

DEFINE_STRATEGY(parallel, mark, "`threads` workers share the elevator's passes",
                .worklist = MARK_STACK, .option = "threads");

/* parallel: several threads, each the only one to mark its own share of the heap.
 *
 * If every thread could set any mark bit, each would need an atomic instruction, and the bitmap's
 * cache lines would travel between the cores. Here the heap is divided into stripes instead, and
 * work goes to the thread that owns the address. The threads move in rounds:
 *
 *   - Mark the objects that were sent to me in the last round, and push the new ones.
 *   - Between those, scan batches from my stack, and send each child to its owner.
 *   - Wait for the others. The slowest then passes some stripes to the fastest, as cores differ.
 *
 * Threads pay only when there is pcopyy to do at once. So marking starts as `adaptive`, on one
 * thread, and goes back to that whenever the work runs thin. No thread outlives the marking.
 *
 * Invariant: a marked object is on a stack, or each child is marked or in a mailbox.
 * Time:      one visit to each object, and one message for each edge, over the threads.
 * Space:     a stack for each thread, up to a round of paths wide, and two rounds of messages. */
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "core/base/machine.h"
#include "core/mark/support/batches.h"

enum {
    BATCHES_A_ROUND = 64, /* for a worker with an even share */
    CACHE_LINE = 128,
    SMALL_HEAP = 250000, /* objects: they fit the cache of one core, and threads only cost */
    WORTH_SHARING = 256, /* objects waiting; a quarter of this is no longer worth it */
    MARKS_TO_PAY_A_THREAD = 32768, /* starting one takes about a tenth as long */
};

typedef struct Mailbox {
    Block refs;
    size_t count;
} Mailbox;

typedef struct Team Team;

typedef struct Worker {
    alignas(CACHE_LINE) Team *team;
    size_t index;
    pthread_t thread;
    Job job; /* for its scratch block */
    Marker marker;
    Batch waiting;
    Buffers buffers;
    Shares shares;                     /* each has its own copy, and all make the same changes */
    alignas(CACHE_LINE) Block sent[2]; /* for even and odd rounds: a Mailbox for each owner */
    size_t backlog[2];                 /* likewise: what it had pushed or sent by the round's end */
    uint64_t busy_ns[2];
    bool failed[2];
} Worker;

struct Team {
    Worker *workers;
    size_t size;
    alignas(CACHE_LINE) atomic_size_t arrivals;
    atomic_bool is_complete; /* every worker has been started, so `size` is final */
};

/* ---- One worker ---- */

static Mailbox *mailbox(const Worker *from, size_t round, size_t to) {
    return (Mailbox *)from->sent[round % 2].data + to;
}

static Status send(Worker *self, size_t round, const Ref *refs, size_t count) {
    size_t owners = self->team->size;
    Mailbox *boxes = mailbox(self, round, 0);
    Ref *ends[MAX_THREADS];
    for (size_t to = 0; to < owners; to++) {
        if (!block_reserve(&boxes[to].refs, (boxes[to].count + count + 1) * sizeof(Ref)))
            return STATUS_NO_MEMORY;
        ends[to] = (Ref *)boxes[to].refs.data + boxes[to].count;
    }
    deal_to_owners(refs, count, &self->shares, ends);
    for (size_t to = 0; to < owners; to++)
        boxes[to].count = (size_t)(ends[to] - (Ref *)boxes[to].refs.data);
    return STATUS_OK;
}

/* In pieces, because every mailbox must have room for all that is sent at once. */
static Status send_wide(Worker *self, size_t round, Slots slots) {
    for (size_t done = 0; done < slots.count; done += CHILDREN)
        TRY(send(self, round, slots.at + done, least(slots.count - done, CHILDREN)));
    return STATUS_OK;
}

/* Takes a batch of at most `limit` from the stack, and scans the one that was taken before. */
static Status scan_and_send(Worker *self, size_t round, size_t limit) {
    Marker *m = &self->marker;
    Batch batch = self->waiting;
    Buffers *buffers = &self->buffers;
    Batch next =
        take_batch(m, buffers->batches[batch.objects == buffers->batches[0]], limit, batch);
    size_t gathered = 0;
    for (size_t i = 0; i < batch.count; i++) {
        if (i < next.count) prefetch(m, next.objects[i]);
        Slots slots = read_slots(m, batch.objects[i]);
        if (slots.count > WIDE)
            TRY(send_wide(self, round, slots));
        else
            gathered += gather(batch.objects[i], slots, buffers->children + gathered);
        if (UNLIKELY(gathered >= CHILDREN)) {
            TRY(send(self, round, buffers->children, gathered));
            gathered = 0;
        }
    }
    self->waiting = next;
    return send(self, round, buffers->children, gathered);
}

/* Marks the mail from `first` on, at most `limit` of it, and prefetches as much again. */
static Status receive(Worker *self, Mailbox box, size_t first, size_t limit) {
    if (first == box.count) return STATUS_OK;
    const Ref *refs = box.refs.data;
    size_t count = least(box.count - first, limit);
    for (size_t i = first + count; i < least(box.count, first + 2 * count); i += 64 / sizeof(Ref))
        __builtin_prefetch(&refs[i]);
    Marker m = self->marker;
    TRY(discover_all(&m, refs + first, count, (Batch){0}));
    self->marker = m;
    return STATUS_OK;
}

/* Marking and scanning take turns, so that each batch has time to arrive from memory. */
static Status run_round(Worker *self, size_t round) {
    const Team *team = self->team;
    for (size_t to = 0; to < team->size; to++) mailbox(self, round, to)->count = 0;
    size_t batches = 0;
    size_t quota = BATCHES_A_ROUND * team->size * self->shares.sets_held[self->index] / STRIPE_SETS;
    for (size_t from = 0; from < team->size; from++) {
        const Mailbox box = *mailbox(&team->workers[from], round + 1, self->index);
        for (size_t done = 0; done < box.count; done += CHILDREN) {
            TRY(receive(self, box, done, CHILDREN));
            if (batches++ < quota) TRY(scan_and_send(self, round, BATCH));
        }
    }
    while (batches++ < quota && self->marker.height > 0) TRY(scan_and_send(self, round, BATCH));
    TRY(scan_and_send(self, round, 0));

    size_t backlog = self->marker.height;
    for (size_t to = 0; to < team->size; to++) backlog += mailbox(self, round, to)->count;
    self->backlog[round % 2] = backlog;
    return STATUS_OK;
}

/* Rounds are short, so spin first. Then yield, as there may be more threads than cores. */
static void wait_for_all(Team *team, size_t round) {
    enum { SPINS = 20000 };
    atomic_fetch_add(&team->arrivals, 1);
    for (size_t spins = 0; atomic_load(&team->arrivals) < (round + 1) * team->size; spins++)
        if (spins > SPINS) sched_yield();
}

/* Every worker reads the same figures, so all stop after the same round. */
static bool is_worth_another_round(const Team *team, size_t round) {
    size_t backlog = 0;
    for (size_t i = 0; i < team->size; i++) {
        if (team->workers[i].failed[round % 2]) return false;
        backlog += team->workers[i].backlog[round % 2];
    }
    return backlog >= WORTH_SHARING / 4;
}

/* Moves stripes from the slowest worker to the fastest. No address ever has two owners, because all
 * the mail of a round is addressed by the same shares, and is all marked in the next round. */
static void rebalance(Worker *self, size_t round) {
    const Worker *workers = self->team->workers, *fastest = workers, *slowest = workers;
    for (const Worker *other = workers; other < workers + self->team->size; other++) {
        if (other->busy_ns[round % 2] < fastest->busy_ns[round % 2]) fastest = other;
        if (other->busy_ns[round % 2] > slowest->busy_ns[round % 2]) slowest = other;
    }
    give_stripes(&self->shares, slowest->index, fastest->index);
}

static void *work(void *argument) {
    Worker *self = argument;
    Team *team = self->team;
    while (!atomic_load(&team->is_complete)) sched_yield();
    self->shares = even_shares(team->size);
    Status status;
    size_t round = 0;
    for (;; round++) {
        uint64_t start = now_ns();
        status = run_round(self, round);
        self->busy_ns[round % 2] = now_ns() - start;
        self->failed[round % 2] = status != STATUS_OK;
        wait_for_all(team, round);
        if (!is_worth_another_round(team, round)) break;
        rebalance(self, round);
    }
    for (size_t from = 0; status == STATUS_OK && from < team->size; from++) {
        status = receive(self, *mailbox(&team->workers[from], round, self->index), 0, SIZE_MAX);
    }
    return status == STATUS_OK ? self : NULL;
}

/* ---- The team ---- */

static bool start_worker(Team *team, const Job *job) {
    Worker *worker = &team->workers[team->size];
    *worker = (Worker){.team = team, .index = team->size, .job = *job};
    worker->job.scratch = (Block *)job->thread_scratch->data + worker->index;
    worker->marker = begin_marking(&worker->job);
    size_t bytes = job->threads * sizeof(Mailbox) + CACHE_LINE;
    bool started = block_resize(&worker->sent[0], bytes) && block_resize(&worker->sent[1], bytes) &&
                   (team->size == 0 || pthread_create(&worker->thread, NULL, work, worker) == 0);
    team->size += started;
    for (size_t round = 0; !started && round < 2; round++) block_free(&worker->sent[round]);
    return started;
}

/* Takes back a worker's figures and what is left on its stack. */
static Status finish_worker(Worker *worker, Marker *m, Effort *shared) {
    Marker *theirs = &worker->marker;
    m->marked += theirs->marked;
    m->edges += theirs->edges;
    shared->worklist_peak += theirs->peak;
    shared->scratch_bytes += theirs->peak * sizeof(Ref);
    for (size_t round = 0; round < 2; round++) {
        for (size_t to = 0; to < worker->team->size; to++) {
            shared->scratch_bytes += mailbox(worker, round, to)->refs.size;
            block_free(&mailbox(worker, round, to)->refs);
        }
        block_free(&worker->sent[round]);
    }
    Status status = STATUS_OK;
    while (status == STATUS_OK && theirs->height > 0) status = push(m, pop(theirs));
    return status;
}

/* Works on the marker's stack with as many threads as the system grants, until it runs thin. */
static Status mark_in_parallel(Marker *m, Worker *workers, Effort *shared) {
    Team team = {.workers = workers};
    while (team.size < m->job->threads && start_worker(&team, m->job)) continue;
    if (team.size == 0) return STATUS_NO_MEMORY;
    bool done = true;
    for (size_t i = 0; done && m->height > 0; i++)
        done = push(&workers[i % team.size].marker, pop(m)) == STATUS_OK;

    atomic_store(&team.is_complete, true);
    done &= work(&workers[0]) != NULL;
    for (size_t i = 1; i < team.size; i++) {
        void *result;
        pthread_join(workers[i].thread, &result);
        done &= result != NULL;
    }
    for (size_t i = 0; i < team.size; i++)
        done &= finish_worker(&workers[i], m, shared) == STATUS_OK;
    return done ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status mark_with_team(Marker *m, Effort *peaks) {
    size_t threads = m->job->threads;
    Block memory = {0};
    if (!block_resize(m->job->thread_scratch, threads * sizeof(Block)) ||
        !block_resize(&memory, (threads + 1) * sizeof(Worker)))
        return STATUS_NO_MEMORY;
    char *start = memory.data;
    Effort shared = {0};
    Status status =
        mark_in_parallel(m, (Worker *)(start + -(uintptr_t)start % CACHE_LINE), &shared);
    block_free(&memory);
    peaks->worklist_peak = most(peaks->worklist_peak, shared.worklist_peak);
    peaks->scratch_bytes = most(peaks->scratch_bytes, shared.scratch_bytes);
    return status;
}

static Status mark_all(Job *job) {
    bool alone = WATCHED || job->heap->live.objects < SMALL_HEAP; /* the log has one writer */
    uint64_t threads = alone ? 1 : job->threads;
    Marker m = begin_marking(job);
    Effort peaks = {0};
    size_t most_held = 0;
    for (;;) {
        uint64_t until = threads > 1 ? m.marked + threads * MARKS_TO_PAY_A_THREAD : NO_LIMIT;
        TRY(mark_adaptively(&m, until, WORTH_SHARING, &most_held));
        if (m.height == 0) break;
        Marker copy = m; /* so that `m` itself can stay in registers */
        TRY(mark_with_team(&copy, &peaks));
        m = copy;
    }
    size_t scratch_bytes = m.peak * sizeof(Ref) + sizeof(Buffers) + peaks.scratch_bytes;
    m.peak = most(most_held, peaks.worklist_peak);
    return end_marking(&m, scratch_bytes);
}

static Status mark(Job *job) {
    return with_nil_marked(job, mark_all);
}

DEFINE_STRATEGY(parallel, mark, "`threads` workers, each marking its own stripes of the heap",
                .worklist = MARK_STACK, .option = "threads");

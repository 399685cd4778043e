/* queue: breadth first.
 *
 * Invariant: a marked object is in the queue, or has only marked children.
 * Time:      one entry for each object. The next objects are known long before they are scanned,
 *            so the processor can wait for several of them at once.
 * Space:     4 bytes for each object of the widest level: half the heap, on a balanced tree. */
#include "core/mark/support/marker.h"

/* A ring whose size is a power of two. It holds the marker's `height` entries. */
typedef struct Queue {
    Ref *ring;
    size_t size, front;
} Queue;

/* Doubles a full ring. The entries that had wrapped around move to just after the old end. */
HOT_INLINE Status widen(Buffer *scratch, Queue *queue) {
    size_t size = most(2 * queue->size, 16);
    if (!buffer_reserve(scratch, size * sizeof(Ref))) return STATUS_NO_MEMORY;
    queue->ring = scratch->data;
    memcpy(queue->ring + queue->size, queue->ring, queue->front * sizeof(Ref));
    queue->size = size;
    return STATUS_OK;
}

HOT_INLINE Status enqueue(Marker *m, Queue *queue, Ref object) {
    if (m->height == m->peak) {
        if (UNLIKELY(m->peak == queue->size)) TRY(widen(m->job->scratch, queue));
        m->peak++;
    }
    queue->ring[(queue->front + m->height++) & (queue->size - 1)] = object;
    report(m, EVENT_PUSH, object);
    return STATUS_OK;
}

HOT_INLINE Ref dequeue(Marker *m, Queue *queue) {
    Ref object = queue->ring[queue->front];
    queue->front = (queue->front + 1) & (queue->size - 1);
    m->height--;
    report(m, EVENT_POP, object);
    return object;
}

static Status mark(Job *job) {
    Marker m = begin_marking(job);
    Queue queue = {0};
    for (Ref root; (root = next_root(job)) != NIL;)
        if (discover(&m, root, as_root(&m))) TRY(enqueue(&m, &queue, root));

    while (m.height > 0) {
        Ref object = dequeue(&m, &queue);
        Slots slots = read_slots(&m, object);
        for (uint32_t i = 0; i < slots.count; i++)
            if (discover(&m, slots.at[i], via_slot(object, i)))
                TRY(enqueue(&m, &queue, slots.at[i]));
        report_scanned(&m, object);
    }
    return end_marking(&m, queue.size * sizeof(Ref));
}

DEFINE_STRATEGY(queue, mark, "Breadth first", .worklist = {"queue", "queue"});

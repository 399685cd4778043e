/* green-tea: a queue of pages in place of a worklist of objects, as in Go's collector of that name.
 *
 * Marking an object puts its page in the queue, unless it is there already. While the page waits,
 * more of its objects may be marked. Then all are scanned together, and neighbours share their
 * waits for memory. A second bitmap tells which of the marked objects have been taken before.
 *
 * Often a page's turn comes with one grey object only, as on a scattered list. So a page remembers
 * its first, and its bitmaps are searched only if another has followed.
 *
 * Invariant: a marked object is in a page that waits or is being scanned, or has only marked
 *            children.
 * Time:      one visit to each object. A search reads 16 words, and finds two objects or more.
 * Space:     a second bit for each cell, and 8 bytes for each page. */
#include "core/mark/support/marker.h"

enum { TEA_GROUPS = 16, TEA_CELLS = TEA_GROUPS * GROUP_CELLS }; /* a page is 8 kB, as in Go */
#define SEVERAL ((Ref)UINT32_MAX)

/* They count from the first that may hold an unmarked object. The marker's `height` of them wait.
 */
typedef struct Pages {
    size_t first, count;
    uint64_t *taken; /* a bit for each cell */
    Ref *grey;       /* for each page: NIL if it does not wait, its one grey object, or SEVERAL */
    uint32_t *queue; /* a ring, with room for every page */
    size_t front, back;
} Pages;

static size_t bytes_for_pages(size_t count) {
    return count * (TEA_GROUPS * sizeof(uint64_t) + sizeof(Ref) + sizeof(uint32_t));
}

/* Whatever is marked before the job begins counts as taken. */
HOT_INLINE Status open_pages(Job *job, Pages *p) {
    size_t first = job->first_unmarked / TEA_CELLS, group = first * TEA_GROUPS;
    size_t words = most(job->heap->top, group) - group, count = words / TEA_GROUPS + 1;
    if (!buffer_reserve(job->scratch, bytes_for_pages(count))) return STATUS_NO_MEMORY;
    *p = (Pages){.first = first, .count = count, .taken = job->scratch->data};
    p->grey = (Ref *)(p->taken + count * TEA_GROUPS);
    p->queue = p->grey + count;
    if (words > 0) memcpy(p->taken, heap_marks(job->heap) + group, words * sizeof(uint64_t));
    memset(p->grey, 0, count * sizeof(Ref));
    *job->other_work += words;
    return STATUS_OK;
}

HOT_INLINE void shade(Marker *m, Pages *p, Ref ref, Via via) {
    if (!discover(m, ref, via)) return;
    report(m, EVENT_PUSH, ref);
    size_t page = cell_of(ref) / TEA_CELLS - p->first;
    if (p->grey[page] != NIL) {
        p->grey[page] = SEVERAL;
        return;
    }
    p->grey[page] = ref;
    p->queue[p->back] = (uint32_t)page;
    if (++p->back == p->count) p->back = 0;
    m->peak = most(m->peak, ++m->height);
}

HOT_INLINE void scan(Marker *m, Pages *p, Ref object) {
    report(m, EVENT_POP, object);
    Slots slots = read_slots(m, object);
    for (uint32_t i = 0; i < slots.count; i++) shade(m, p, slots.at[i], via_slot(object, i));
    report_scanned(m, object);
}

/* Lists the grey objects of a page, and starts to fetch them. */
HOT_INLINE size_t search_page(Marker *m, Pages *p, size_t page, Ref *found) {
    size_t count = 0, group = (p->first + page) * TEA_GROUPS;
    uint64_t *taken = p->taken + page * TEA_GROUPS;
    for (size_t end = least(group + TEA_GROUPS, m->heap->top); group < end; group++, taken++) {
        uint64_t grey = m->marks[group] & ~*taken;
        *taken |= grey;
        while (grey) {
            Ref object = found[count] = heap_take_object(m->heap, group, &grey);
            prefetch(m, object);
            count += has_strong_slots(object);
        }
    }
    *m->job->other_work += TEA_GROUPS;
    return count;
}

HOT_INLINE void scan_next_page(Marker *m, Pages *p, Ref *found) {
    size_t page = p->queue[p->front];
    if (++p->front == p->count) p->front = 0;
    m->height--;
    Ref grey = p->grey[page];
    p->grey[page] = NIL;
    if (grey == SEVERAL) {
        size_t count = search_page(m, p, page, found);
        for (size_t i = 0; i < count; i++) scan(m, p, found[i]);
    } else {
        set_bit(p->taken, cell_of(grey) - p->first * TEA_CELLS);
        scan(m, p, grey);
    }
}

/* What is marked may be an ephemeron's key, and so lead to another root. */
static Status mark(Job *job) {
    Marker m = begin_marking(job);
    Pages p;
    Ref found[TEA_CELLS];
    TRY(open_pages(job, &p));
    for (;;) {
        for (Ref root; (root = next_root(job)) != NIL;) shade(&m, &p, root, as_root(&m));
        if (m.height == 0) break;
        while (m.height > 0) scan_next_page(&m, &p, found);
    }
    return end_marking(&m, bytes_for_pages(p.count) + sizeof found);
}

DEFINE_NAMED_STRATEGY(green_tea, "green-tea", mark,
                      "A queue of pages, whose grey objects are scanned together: Go's design",
                      .worklist = {"queue of pages", "set"});

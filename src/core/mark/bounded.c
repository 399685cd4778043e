/* bounded: a stack of at most `worklist` entries, which recovers when it overflows.
 *
 * An object that does not fit stays marked but unscanned. The textbook finds such objects by
 * scanning every marked object again, which is quadratic when overflows keep coming. Here an
 * overflow dirties the object's card, 8 cells of the heap, and only dirty cards are scanned again.
 *
 * Invariant: a marked object is on the stack or in a dirty card, or has only marked children.
 * Time:      an object overflows at most once and a card holds at most 8, so no object is
 *            scanned more than 9 times, whatever the graph and its layout.
 * Space:     the stack, and after the first overflow 12 bytes for every 512 cells. */
#include "core/mark/support/marker.h"

enum { CARD_CELLS = 8, WORD_CELLS = 64 * CARD_CELLS };

typedef struct Cards {
    Buffer memory;
    uint64_t *dirty; /* a bit for each card */
    uint32_t *words; /* a stack of the words of `dirty` that are not 0, so none is searched for */
    size_t word_count;
} Cards;

static Status dirty_card(const Heap *heap, Cards *cards, Ref object) {
    if (!cards->dirty) {
        size_t words = heap->top * GROUP_CELLS / WORD_CELLS + 1;
        if (!buffer_resize(&cards->memory, words * (sizeof(uint64_t) + sizeof(uint32_t))))
            return STATUS_NO_MEMORY;
        cards->dirty = cards->memory.data;
        cards->words = (uint32_t *)(cards->dirty + words);
    }
    uint32_t word = cell_of(object) / WORD_CELLS;
    if (cards->dirty[word] == 0) cards->words[cards->word_count++] = word;
    set_bit(cards->dirty, cell_of(object) / CARD_CELLS);
    return STATUS_OK;
}

static Cell take_dirty_card(Cards *cards) {
    uint32_t word = cards->words[cards->word_count - 1];
    unsigned card = take_lowest_bit(&cards->dirty[word]);
    if (cards->dirty[word] == 0) cards->word_count--;
    return word * WORD_CELLS + card * CARD_CELLS;
}

/* Scans an object, and then all that this puts on the stack. */
HOT_INLINE Status drain(Marker *m, Cards *cards, Ref object) {
    const uint64_t limit = m->job->worklist;
    for (;; object = pop(m)) {
        Slots slots = read_slots(m, object);
        for (uint32_t i = slots.count; i-- > 0;) {
            Ref child = slots.at[i];
            if (!discover(m, child, via_slot(object, i))) continue;
            if (LIKELY(m->height < limit)) {
                TRY(push(m, child));
            } else {
                report(m, EVENT_OVERFLOW, child);
                TRY(dirty_card(m->heap, cards, child));
            }
        }
        INVARIANT(m->height <= limit);
        report_scanned(m, object);
        if (m->height == 0) return STATUS_OK;
    }
}

/* These two work on a copy of the marker, which can then live in registers. */
__attribute__((noinline)) static Status scan_roots(Marker *marker, Cards *cards) {
    Marker m = *marker;
    for (Ref root; (root = next_root(m.job)) != NIL;)
        if (discover(&m, root, as_root(&m))) TRY(drain(&m, cards, root));
    *marker = m;
    return STATUS_OK;
}

__attribute__((noinline)) static Status scan_dirty_cards(Marker *marker, Cards *cards) {
    Marker m = *marker;
    while (cards->word_count > 0) {
        Cell card = take_dirty_card(cards);
        size_t group = card / GROUP_CELLS;
        uint64_t marked = m.marks[group] & (bit_at(CARD_CELLS) - 1) << card % GROUP_CELLS;
        while (marked) TRY(drain(&m, cards, heap_take_object(m.heap, group, &marked)));
    }
    *marker = m;
    return STATUS_OK;
}

/* A card may lead to an ephemeron's key, and so to another root. */
static Status mark_with(Job *job, Cards *cards) {
    Marker m = begin_marking(job);
    TRY(scan_roots(&m, cards));
    while (cards->word_count > 0) {
        TRY(scan_dirty_cards(&m, cards));
        TRY(scan_roots(&m, cards));
    }
    return end_marking(&m, m.peak * sizeof(Ref) + cards->memory.size);
}

static Status mark(Job *job) {
    Cards cards = {0};
    Status status = mark_with(job, &cards);
    buffer_free(&cards.memory);
    return status;
}

DEFINE_STRATEGY(bounded, mark, "A stack of `worklist` entries that recovers from overflow",
                .worklist = MARK_STACK, .option = "worklist");

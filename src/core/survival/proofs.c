/* Proving that an object is reachable, without a walk of the heap for each use.
 *
 * Most uses are of a root, or of an object that was let go since the latest allocation. For any
 * other, a search goes backwards through an index of who holds whom. Each object on the path that
 * it finds keeps the one before it as its witness, so a later search can stop there. An object
 * that its witness lets go of is in doubt. At the next allocation it finds another path, or else
 * loses its proof, and then all whose witness it was are in doubt.
 *
 * Invariant: a chain of witnesses follows real slots, and ends in an object that is its own
 *            witness. That is a root, or else in doubt, and was reachable at the latest allocation.
 *            Ranks rise along a chain, so a proof of lower rank cannot rest on one of higher.
 * Time:      a search takes as long as the way back to a proved object, usually a step or two.
 * Space:     32 bytes for each cell, and 12 for each slot in the index. */
#include "core/survival/proofs.h"

#include "core/vm/vm.h"

/* To lose a proof costs only a later search. So one in doubt tries few holders, and goes on only
 * through those that have just been made or let go. */
enum { MOST_TRIES_IN_DOUBT = 16 };

#define RANK_GAP (INT64_C(1) << 24) /* room for objects that are put between two others */

typedef struct Standing {
    uint64_t let_go;       /* the latest allocation's id, when it last lost a reference */
    int64_t rank;          /* if it has a witness */
    uint32_t roots;        /* that hold it */
    uint32_t first_holder; /* of a list, latest first; 0 ends it */
    Ref witness;           /* NIL if it has no proof */
    uint32_t search;       /* the latest to meet it */
} Standing;

/* A slot that has been given the object. It is dropped when a search finds it overwritten. */
typedef struct Holder {
    Ref object;
    uint32_t slot, next;
} Holder;

/* An object that a search has met, and the earlier step whose object it holds. */
typedef struct Step {
    Ref object;
    uint32_t held, length; /* of the path from it to the first */
} Step;

static Standing *standing_of(const Proofs *proofs, Ref object) {
    return (Standing *)proofs->standings.data + cell_of(object);
}

static Slots slots_of(const Proofs *proofs, Ref object) {
    return heap_strong_slots(&proofs->vm->heap, object);
}

static bool reserve(Proofs *proofs, Buffer *buffer, size_t size) {
    if (!buffer_reserve(buffer, size)) proofs->lacks_memory = true;
    return !proofs->lacks_memory;
}

/* ---- The index ---- */

static void add_holder(Proofs *proofs, Ref object, uint32_t slot, Ref held) {
    uint32_t number = ++proofs->holder_count, *first = &standing_of(proofs, held)->first_holder;
    if (!reserve(proofs, &proofs->holders, ((size_t)number + 1) * sizeof(Holder))) return;
    ((Holder *)proofs->holders.data)[number] = (Holder){object, slot, *first};
    *first = number;
}

static void make_index(Proofs *proofs) {
    const Heap *heap = &proofs->vm->heap;
    proofs->has_index = true;
    proofs->holder_count = proofs->doubt_count = proofs->searches = 0;
    proofs->lowest_rank = 0;
    FOR_EACH_OBJECT(object, heap, 0) {
        Standing *standing = standing_of(proofs, object);
        *standing = (Standing){.let_go = standing->let_go, .roots = standing->roots};
    }
    FOR_EACH_OBJECT(object, heap, 0) {
        Slots slots = slots_of(proofs, object);
        for (uint32_t i = 0; i < slots.count; i++)
            if (slots.at[i] != NIL) add_holder(proofs, object, i, slots.at[i]);
    }
}

/* The holder that a link leads to, past those that have been overwritten. NULL at the end. */
static Holder *next_holder(const Proofs *proofs, Ref held, uint32_t *link) {
    while (*link != 0) {
        Holder *holder = (Holder *)proofs->holders.data + *link;
        if (slots_of(proofs, holder->object).at[holder->slot] == held) return holder;
        *link = holder->next;
    }
    return NULL;
}

/* ---- Searching ---- */

static void doubt(Proofs *proofs, Ref object) {
    standing_of(proofs, object)->witness = object;
    if (reserve(proofs, &proofs->doubts, ((size_t)proofs->doubt_count + 1) * sizeof(Ref)))
        ((Ref *)proofs->doubts.data)[proofs->doubt_count++] = object;
}

static bool is_certain(const Proofs *proofs, Ref object) {
    const Standing *standing = standing_of(proofs, object);
    return standing->roots > 0 || standing->let_go == proofs->vm->last_id ||
           (proofs->has_index && standing->witness != NIL);
}

/* It starts a chain, so it ranks below all others, with room for a path of that length. */
static void make_top(Proofs *proofs, Ref object, uint32_t length) {
    Standing *standing = standing_of(proofs, object);
    standing->rank = proofs->lowest_rank -= (length + 1) * RANK_GAP;
    standing->witness = object;
    if (standing->roots == 0) doubt(proofs, object);
}

/* Proves the objects from a step back to the first, with `top` as the first witness. If that first
 * one is in doubt, others rest on its rank, so this fails if there is no room below that. */
static bool keep_path(Proofs *proofs, Ref top, uint32_t step) {
    const Step *steps = proofs->steps.data;
    const Standing *first = standing_of(proofs, steps[0].object), *above = standing_of(proofs, top);
    uint32_t length = steps[step].length;
    if (above->roots > 0 || above->witness == NIL) make_top(proofs, top, length);
    int64_t rank = above->rank, gap = RANK_GAP;
    if (first->witness != NIL && first->rank - rank < gap * length)
        gap = (first->rank - rank) / length;
    if (gap <= 0) return false;
    for (Ref witness = top; length-- > 0; witness = steps[step].object, step = steps[step].held) {
        Standing *standing = standing_of(proofs, steps[step].object);
        rank += gap;
        if (standing->witness == NIL) standing->rank = rank;
        standing->witness = witness;
    }
    return true;
}

/* Breadth first. An object in doubt needs a root, or a proof that does not rest on its own. */
static bool search(Proofs *proofs, Ref object, bool is_in_doubt) {
    uint32_t count = 1, number = ++proofs->searches, tries = 0;
    if (!reserve(proofs, &proofs->steps, (proofs->vm->heap.live.objects + 1) * sizeof(Step)))
        return false;
    Step *steps = proofs->steps.data;
    steps[0] = (Step){object, 0, 1};
    standing_of(proofs, object)->search = number;
    for (uint32_t step = 0; step < count; step++) {
        Ref held = steps[step].object;
        uint32_t *link = &standing_of(proofs, held)->first_holder;
        for (Holder *holder; (holder = next_holder(proofs, held, link)); link = &holder->next) {
            Standing *standing = standing_of(proofs, holder->object);
            bool ends_path = is_in_doubt ? standing->roots > 0 || standing->witness != NIL
                                         : is_certain(proofs, holder->object);
            if (ends_path && keep_path(proofs, holder->object, step)) return true;
            if (is_in_doubt && ++tries == MOST_TRIES_IN_DOUBT) return false;
            if (ends_path || standing->search == number) continue;
            if (is_in_doubt && standing->let_go + 1 < proofs->vm->last_id) continue;
            standing->search = number;
            steps[count++] = (Step){holder->object, step, steps[step].length + 1};
        }
    }
    return false;
}

bool prove_reachable(Proofs *proofs, Ref object) {
    if (object == NIL || proofs->lacks_memory || is_certain(proofs, object)) return true;
    bool has_run_out = proofs->searches > INT32_MAX || proofs->lowest_rank < INT64_MIN / 4;
    if (!proofs->has_index || has_run_out) make_index(proofs);
    return search(proofs, object, false) || proofs->lacks_memory;
}

static void settle_doubts(Proofs *proofs) {
    while (proofs->doubt_count > 0) {
        Ref object = ((Ref *)proofs->doubts.data)[--proofs->doubt_count];
        Standing *standing = standing_of(proofs, object);
        if (standing->witness != object || standing->roots > 0 || search(proofs, object, true))
            continue;
        standing->witness = NIL;
        Slots slots = slots_of(proofs, object);
        for (uint32_t i = 0; i < slots.count; i++)
            if (slots.at[i] != NIL && standing_of(proofs, slots.at[i])->witness == object)
                doubt(proofs, slots.at[i]);
    }
}

/* ---- What the trace does ---- */

void proofs_see_birth(Proofs *proofs, Ref object) {
    if (!reserve(proofs, &proofs->standings, (cell_of(object) + 1) * sizeof(Standing))) return;
    *standing_of(proofs, object) = (Standing){.let_go = proofs->vm->last_id};
    if (proofs->has_index) settle_doubts(proofs);
}

void proofs_see_root_write(Proofs *proofs, Ref old, Ref value) {
    if (value != NIL) standing_of(proofs, value)->roots++;
    if (old == NIL) return;
    Standing *standing = standing_of(proofs, old);
    standing->let_go = proofs->vm->last_id;
    if (--standing->roots == 0 && proofs->has_index && standing->witness == old) doubt(proofs, old);
}

void proofs_see_slot_write(Proofs *proofs, Ref object, const Ref *slot, Ref value) {
    if (*slot == value) return;
    if (*slot != NIL) standing_of(proofs, *slot)->let_go = proofs->vm->last_id;
    /* Most of so large an index is overwritten slots, which have paid for a new one. */
    if (proofs->holder_count > 4 * heap_used_cells(&proofs->vm->heap)) proofs->has_index = false;
    if (!proofs->has_index) return;
    if (*slot != NIL && standing_of(proofs, *slot)->witness == object) doubt(proofs, *slot);
    if (value != NIL)
        add_holder(proofs, object, (uint32_t)(slot - slots_of(proofs, object).at), value);
}

void proofs_see_pause(Proofs *proofs) {
    proofs->has_index = false; /* it would list objects that are freed */
}

void proofs_close(Proofs *proofs) {
    buffer_free(&proofs->standings);
    buffer_free(&proofs->holders);
    buffer_free(&proofs->doubts);
    buffer_free(&proofs->steps);
}

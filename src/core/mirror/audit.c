/* Comparing the words with the true graph, whenever the collector gives control back.
 *
 * A pause is checked in full, by a walk from the roots. A walk after every allocation would be
 * quadratic, so there only the freed objects and the spoiled words are looked at. Of those, most
 * are known to be garbage: they have no holder, or were garbage at the last pause already. Only
 * the rest need a walk. */
#include <stdio.h>

#include "core/mirror/state.h"

/* ---- Freed objects ---- */

static void list_as_freed(Vm *vm, Ref object) {
    note_of(vm, object)->next_freed = mirror_of(vm)->freed;
    mirror_of(vm)->freed = object;
}

void drop_holder(Vm *vm, Ref ref) {
    if (ref == NIL) return;
    Note *note = note_of(vm, ref);
    if (--note->holders == 0 && note->lingers) list_as_freed(vm, ref);
}

void bury(Vm *vm, Ref object) {
    Heap *heap = &vm->heap;
    clear_bit(heap_marks(heap), cell_of(object));
    heap_subtract(heap, (Tally){1, heap_bytes(heap, object)});
    list_as_freed(vm, object);
    Slots slots = heap_strong_slots(heap, object);
    for (uint32_t i = 0; i < slots.count; i++) {
        drop_holder(vm, slots.at[i]);
        slots.at[i] = NIL;
    }
}

/* No store may be waiting, since one could name these objects. */
static void release_cells(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    Heap *heap = &vm->heap;
    for (Ref object; (object = mirror->freed) != NIL;) {
        Note *note = note_of(vm, object);
        mirror->freed = note->next_freed;
        note->lingers = note->holders > 0;
        if (note->lingers) continue;
        uint32_t cells = heap_cell_count(heap, object);
        if (is_tracked(heap, object)) handles_forget(heap, object);
        heap_disclaim(heap, object, cells);
        mirror->cells_released += cells;
    }
    /* Each rewind may cost a search of the whole heap, so wait until that is worth it. */
    if (mirror->cells_released >= heap->top * GROUP_CELLS / 4) {
        mirror->cells_released = 0;
        heap_rewind(heap, 0);
    }
}

static bool may_be_reachable(const Vm *vm, Ref object) {
    return note_of(vm, object)->holders > 0 && !was_garbage_at_pause(vm, object);
}

/* The walk must be empty. It fails at the freed object that is nearest to a root. */
static bool walk_and_check(Vm *vm, Walk *walk) {
    if (walk_run(vm, walk) != STATUS_OK) return fail_for_memory(vm);
    for (size_t i = 0; i < walk->count; i++) {
        Ref object = walk_visit(walk, i)->object;
        if (is_freed(vm, object))
            return fail_as_lost(vm, walk, object, note_of(vm, object)->source_line);
    }
    return true;
}

bool audit_frees(Vm *vm) {
    Ref object = mirror_of(vm)->freed;
    while (object != NIL && !may_be_reachable(vm, object)) object = note_of(vm, object)->next_freed;
    if (object == NIL) return true;
    Walk walk = {0};
    bool sound = walk_and_check(vm, &walk);
    walk_free(&walk);
    return sound;
}

/* ---- Words ---- */

static Root root_with_word(const Vm *vm, int64_t address) {
    Root root = {0};
    for (size_t i = 0; vm_root_at(vm, i, &root) && mirror_root_address(vm, i) != address;) i++;
    return root;
}

/* The word belongs to `holder`, or is a root. It should lead to `target`, or else hold `wanted`. */
static bool fail_for_word(Vm *vm, Routine culprit, int64_t address, Ref holder, int64_t wanted) {
    Mirror *mirror = mirror_of(vm);
    const Word *word = word_at(vm, address);
    char place[MAX_MESSAGE / 4] = NAME_ROOT;
    Ref target = word->object;
    if (holder == NIL) {
        mirror->fault.root = root_with_word(vm, address);
    } else {
        int64_t offset = address - address_of(vm, holder);
        Slots slots = heap_strong_slots(&vm->heap, holder);
        bool is_slot = offset <= slots.count;
        target = is_slot ? slots.at[offset - 1] : NIL;
        (void)snprintf(place, sizeof place, "%s %" PRId64 " of %s", is_slot ? "slot" : "data word",
                       is_slot ? offset : offset - slots.count, NAME_OTHER);
    }

    if (target != NIL && mirror->in_pause &&
        word->value == note_of(vm, target)->address_before_pause)
        return fail(vm,
                    (Blame){ERROR_STALE, note_of(vm, target)->source_line, address, target, holder},
                    "moved " NAME_OBJECT " from %" PRId64 " to %" PRId64
                    ", but after %s, %s (word %" PRId64 ") still holds %" PRId64
                    ". gcsim has no read barrier, so a pause must update every pointer",
                    word->value, wanted, routine_names[culprit], place, address, word->value);

    SourceLine source_line = word->spoiled_at ? word->spoiled_at : mirror->definitions[culprit];
    fail(vm, (Blame){ERROR_CORRUPT, source_line, address, holder != NIL ? holder : target, holder},
         "%s (word %" PRId64 ") was left holding %" PRId64 ", and should hold %" PRId64 "%s", place,
         address, word->value, wanted, holder == NIL ? ", the address of " NAME_OBJECT : "");
    return false;
}

static bool compare_word(Vm *vm, Routine culprit, int64_t address, Ref holder, int64_t wanted) {
    Word *word = word_at(vm, address);
    if (UNLIKELY(word->value != wanted)) return fail_for_word(vm, culprit, address, holder, wanted);
    word->spoiled_at = 0;
    return true;
}

/* The walk is made when the first word needs it. */
static bool audit_word(Vm *vm, Routine culprit, int64_t address, Walk *walk) {
    const Word *word = word_at(vm, address);
    Ref object = word->object;
    if (object == NIL) return true;
    if (address < 0) return compare_word(vm, culprit, address, NIL, address_of(vm, object));
    int64_t offset = address - address_of(vm, object);
    if (offset == 0) return true; /* a new object has its header there */
    int64_t wanted = true_word(vm, object, offset);
    if (word->value != wanted) {
        if (!may_be_reachable(vm, object)) return true;
        if (!walk->seen.data && !walk_and_check(vm, walk)) return false;
        if (!walk_has_seen(walk, object)) return true;
    }
    return compare_word(vm, culprit, address, object, wanted);
}

static bool audit_spoiled_words(Vm *vm, Routine culprit) {
    List *spoiled = &mirror_of(vm)->spoiled;
    Walk walk = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < spoiled->count; i++)
        sound = audit_word(vm, culprit, addresses_in(spoiled)[i], &walk);
    spoiled->count = 0;
    walk_free(&walk);
    return sound;
}

bool audit_changes(Vm *vm, Routine culprit) {
    const Mirror *mirror = mirror_of(vm);
    if (LIKELY(mirror->freed == NIL && mirror->spoiled.count == 0)) return true;
    if (!audit_frees(vm) || !audit_spoiled_words(vm, culprit)) return false;
    release_cells(vm);
    return true;
}

/* ---- Pauses ---- */

bool audit_before_pause(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    Walk *walk = &mirror->walk;
    buffer_free(&walk->seen);
    walk->count = mirror->judged_id = 0;
    if (!walk_and_check(vm, walk)) return false;
    mirror->judged_id = vm->last_id;
    for (size_t i = 0; i < walk->count; i++) {
        Note *note = note_of(vm, walk_visit(walk, i)->object);
        note->address_before_pause = note->address;
    }
    return true;
}

static bool compare_roots(Vm *vm, Routine culprit) {
    RootSet roots = root_set(&vm->roots);
    for (const Span *span = roots.spans; span < roots.spans + SPANS; span++) {
        for (size_t i = 0; i < span->count; i++) {
            const Ref *root = &span->refs[i];
            if (*root != NIL &&
                !compare_word(vm, culprit, address_of_root(vm, root), NIL, address_of(vm, *root)))
                return false;
        }
    }
    return true;
}

static bool compare_object(Vm *vm, Routine culprit, Ref object) {
    int64_t address = address_of(vm, object), count = words_of(vm, object);
    for (int64_t offset = 1; offset < count; offset++)
        if (!compare_word(vm, culprit, address + offset, object, true_word(vm, object, offset)))
            return false;
    return true;
}

bool audit_after_pause(Vm *vm, Routine culprit) {
    Walk *walk = &mirror_of(vm)->walk;
    if (!compare_roots(vm, culprit)) return false;
    for (size_t i = 0; i < walk->count; i++)
        if (!compare_object(vm, culprit, walk_visit(walk, i)->object)) return false;
    buffer_trim(&walk->visits, walk->count * sizeof(Visit));
    release_cells(vm);
    return true;
}

/* What the files of the mirror share.
 *
 * The true heap never moves, and holds what the host's collector has not freed: such an object is
 * marked. A freed one is unmarked, which the heap counts as freed. It keeps its cells until nothing
 * points to it, because unfreed garbage may. */
#ifndef GCSIM_MIRROR_STATE_H
#define GCSIM_MIRROR_STATE_H

#include <inttypes.h>

#include "core/inspect/walk.h"
#include "core/mirror/mirror.h"
#include "core/vm/vm.h"

typedef struct Word {
    int64_t value;
    Ref object; /* that covers it; for a root, that it holds */
    union {
        SourceLine
            spoiled_at;  /* with an object: the last write of a value that the word should not have
                          */
        uint32_t former; /* without: the id and kind of the last object that started here */
    };
} Word;

enum { KIND_BITS = 3 }; /* the low bits of `former` */

/* What the mirror knows of each true object. */
typedef struct Note {
    uint32_t address, address_before_pause;
    uint32_t holders;       /* the true roots and slots that point to it */
    SourceLine source_line; /* where it was last moved, or freed */
    Ref next_freed;
    bool lingers; /* it is freed, and waits for its holders to go */
    bool pinned;  /* a temporary root holds it */
} Note;

/* A growing array. */
typedef struct List {
    Buffer items;
    size_t count;
} List;

typedef struct Mirror {
    MirrorHost host;
    bool has[ROUTINES];
    SourceLine definitions[ROUTINES];
    Routine running;
    uint64_t calls;

    Buffer words;  /* a Word for each address, from 0 */
    Buffer starts; /* a bit for each address: an unfreed object starts there */
    int64_t size;
    uint64_t used, wanted;
    int64_t granted; /* what `alloc` gave for the object that is being made */

    /* stores.c */
    List root_words;                         /* Words, for the addresses from -1 down */
    List spare_roots;                        /* the addresses of those not in use */
    Buffer stack_addresses, table_addresses; /* by position, and by RootId */
    int32_t operand_addresses[OPERANDS];
    List stores;          /* that `write` has yet to see */
    List temporary_roots; /* addresses, to be cleared after those stores */
    size_t pinned_roots;  /* so many of them come first, and each holds a pinned object */
    Ref newborn;          /* its first values wait for its first root */

    /* audit.c */
    bool in_pause;
    Walk walk;          /* at the start of the last pause */
    uint64_t judged_id; /* the youngest object that this walk judged */
    List spoiled;       /* the addresses of words that were spoiled since the last audit */
    Ref freed;          /* a list of the objects freed since then */
    uint64_t cells_released;

    Failure failure;
    Fault fault;
    Chain chain;

    List steps;
    bool dropped_steps;
} Mirror;

static inline Mirror *mirror_of(const Vm *vm) {
    return vm->collector_state.data;
}

static inline bool is_sound(const Vm *vm) {
    return mirror_of(vm)->failure == FAILURE_NONE;
}

static inline Word *word_at(const Vm *vm, int64_t address) {
    const Mirror *mirror = mirror_of(vm);
    return address < 0 ? (Word *)mirror->root_words.items.data - (address + 1)
                       : (Word *)mirror->words.data + address;
}

/* ---- Objects ---- */

static inline Note *note_of(const Vm *vm, Ref object) {
    return (Note *)vm->heap.side.data + cell_of(object);
}

static inline int64_t address_of(const Vm *vm, Ref ref) {
    return ref == NIL ? 0 : note_of(vm, ref)->address;
}

static inline bool is_freed(const Vm *vm, Ref ref) {
    return ref != NIL && !heap_is_marked(&vm->heap, ref);
}

static inline bool was_garbage_at_pause(const Vm *vm, Ref object) {
    const Mirror *mirror = mirror_of(vm);
    return *heap_id(&vm->heap, object) <= mirror->judged_id &&
           !walk_has_seen(&mirror->walk, object);
}

/* A header, the slots, and data to make up the bytes. */
static inline int64_t words_for(uint32_t slots, uint64_t bytes) {
    return (int64_t)most((bytes + WORD_BYTES - 1) / WORD_BYTES, 1 + (uint64_t)slots);
}

static inline int64_t words_of(const Vm *vm, Ref object) {
    return words_for(heap_strong_slots(&vm->heap, object).count, heap_bytes(&vm->heap, object));
}

/* What the word at this offset, past the header, should hold. */
static inline int64_t true_word(const Vm *vm, Ref object, int64_t offset) {
    Slots slots = heap_strong_slots(&vm->heap, object);
    if (offset <= slots.count) return address_of(vm, slots.at[offset - 1]);
    return kind_of(object) == KIND_INT ? vm_value(vm, object) : 0;
}

/* ---- faults.c ---- */

typedef struct Blame {
    ErrorKind kind;
    SourceLine source_line;
    int64_t address;
    Ref object, other;
} Blame;

/* Each of these returns false, and only the first failure is kept. */
bool fail(Vm *vm, Blame blame, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool fail_for_memory(Vm *vm);
bool fail_as_lost(Vm *vm, const Walk *walk, Ref object, SourceLine source_line);
bool fail_as_no_object(Vm *vm, const char *method, int64_t address);

/* The words from `first` are in the heap, and free or the mover's. The mover is NIL for `alloc`. */
bool check_room(Vm *vm, int64_t first, int64_t count, Ref mover, SourceLine source_line);

static inline SourceLine present_line(const Vm *vm) {
    return mirror_of(vm)->host.locate(mirror_of(vm)->host.context);
}

/* Room for one more item, or NULL after a failure for memory. */
static inline void *list_extend(Vm *vm, List *list, size_t item_size) {
    if (buffer_reserve(&list->items, (list->count + 1) * item_size))
        return (char *)list->items.data + item_size * list->count++;
    fail_for_memory(vm);
    return NULL;
}

/* Every address fits in 32 bits. */
static inline void add_address(Vm *vm, List *list, int64_t address) {
    int32_t *item = list_extend(vm, list, sizeof *item);
    if (item) *item = (int32_t)address;
}

static inline int32_t *addresses_in(const List *list) {
    return list->items.data;
}

/* ---- words.c ---- */

void place_object(Vm *vm, Ref object); /* on the words that were granted */

/* ---- stores.c ---- */

void note_first_values(Vm *vm, Ref object);
void note_slot_store(Vm *vm, Ref object, Ref *slot, Ref value);
void note_root_store(Vm *vm, const Ref *root, Ref value);
bool deliver_stores(Vm *vm);
int64_t address_of_root(const Vm *vm, const Ref *root);

/* ---- audit.c ---- */

void drop_holder(Vm *vm, Ref ref);
void bury(Vm *vm, Ref object);

/* Outside a pause, only what the collector has freed or written can be wrong. */
bool audit_changes(Vm *vm, Routine culprit);
bool audit_frees(Vm *vm);
bool audit_before_pause(Vm *vm);
bool audit_after_pause(Vm *vm, Routine culprit);

/* ---- collector.c and batch.c ---- */

bool call_routine(Vm *vm, Call *call);

/* Asks the collector for the words of an object, and sets `granted`. */
Status find_words(Vm *vm, ObjectSize size);

/* Places the objects that lie in these cells. If that fails, they are garbage or gone. */
Status adopt_objects(Vm *vm, Cell first, Cell end);

/* ---- questions.c ---- */

void append_step(Vm *vm, Step step);

/* A macro, so that an unwatched VM does not work out the step's fields. */
#define LOG_STEP(vm, ...)                                                      \
    do {                                                                       \
        if (UNLIKELY((vm)->log.watched)) append_step(vm, (Step){__VA_ARGS__}); \
    } while (0)

#endif

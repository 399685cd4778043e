/* GarCoSim's .trace: one operation a line, then attributes such as `T1 O17` in any order.
 *
 *   a T O S N   thread T allocates object O, of S bytes and N slots
 *   + T O       O becomes a root of T once more, and `-` once less
 *   w P # O     slot # of object P now holds O; O0 is null
 *   c C F O     static field F of class C, a root, now holds O
 *
 * Other operations leave the graph as it is. Any allocation may move or free objects, so no Ref
 * is kept from one line to the next: the trace's id leads to the VM's, and that to the object. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/formats/source.h"
#include "core/vm/vm.h"

/* A root's key is its thread or class, numbered as they appear, above its object or field. */
enum { MEMBER_BITS = 40 };
#define MAX_OWNERS (UINT64_C(1) << (64 - MEMBER_BITS))
#define MAX_FIELD ((UINT64_C(1) << MEMBER_BITS) - 1)

#define ONE_HOLD (UINT64_C(1) << 32) /* a thread's root counts its holds above its RootId */

/* Attributes go by the low five bits of their letter, in either case. No letter has SLOT's. */
enum { SLOT = 0, ATTRIBUTES = 32 };

typedef struct Line {
    uint64_t number;
    int operation;
    uint32_t given, unclear; /* a bit for each attribute; unclear is repeated, or no number */
    uint64_t values[ATTRIBUTES];
} Line;

typedef struct Replay {
    Vm *vm;
    Source *source;
    Origin *origin;
    Line line;
    IdMap owners, thread_roots, static_roots;
    uint64_t highest_file_id;
} Replay;

__attribute__((format(printf, 2, 3))) static Status refuse(Replay *replay, const char *format,
                                                           ...) {
    char reason[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return source_refuse(replay->source, "line %" PRIu64 ": %s", replay->line.number, reason);
}

/* ---- Reading a line ---- */

static bool is_blank(int byte) {
    return byte == ' ' || byte == '\t';
}

static bool ends_line(int byte) {
    return byte == '\n' || byte == '\r' || byte == END_OF_FILE;
}

static bool ends_word(int byte) {
    return is_blank(byte) || ends_line(byte);
}

static bool is_letter(int byte) {
    return (unsigned)((byte | 32) - 'a') < 26;
}

static unsigned attribute_of(int letter) {
    return letter == '#' ? SLOT : (unsigned)letter % ATTRIBUTES;
}

HOT_INLINE int skip_blanks(Source *source) {
    while (is_blank(source_peek(source))) source->at++;
    return source_peek(source);
}

static void skip_line(Source *source) {
    while (!ends_line(source_peek(source))) source->at += most(strcspn(source->at, "\r\n"), 1);
    bool at_return = source_peek(source) == '\r';
    if (at_return) source->at++;
    if (source_peek(source) == '\n') source->at++;
}

static void read_attributes(Source *source, Line *line) {
    line->given = line->unclear = 0;
    for (int letter; !ends_line(letter = skip_blanks(source)) && letter != '%';) {
        source->at++;
        if (is_letter(letter) || letter == '#') {
            unsigned attribute = attribute_of(letter);
            uint32_t bit = UINT32_C(1) << attribute;
            bool clear = source_number(source, &line->values[attribute]) &&
                         ends_word(source_peek(source)) && !(line->given & bit);
            line->given |= bit;
            if (clear) continue;
            line->unclear |= bit;
        }
        while (!ends_word(source_peek(source))) source->at++;
    }
}

HOT_INLINE Status need(Replay *replay, char letter, uint64_t *value) {
    const Line *line = &replay->line;
    unsigned attribute = attribute_of(letter);
    *value = line->values[attribute];
    if (LIKELY((line->given & ~line->unclear) >> attribute & 1)) return STATUS_OK;
    if (line->given >> attribute & 1)
        return refuse(replay, "the attribute %c must come once, with an integer from 0 to 2^63 - 1",
                      letter);
    return refuse(replay, "'%c' lacks the attribute %c%s", line->operation, letter,
                  source_peek(replay->source) == END_OF_FILE ? "; is the file cut short?" : "");
}

static Status need_at_most(Replay *replay, char letter, uint64_t limit, uint64_t *value) {
    TRY(need(replay, letter, value));
    if (*value <= limit) return STATUS_OK;
    return refuse(replay, "%c%" PRIu64 " is out of range: the limit is %" PRIu64, letter, *value,
                  limit);
}

static Status find_object(Replay *replay, char letter, uint64_t file_id, Ref *object) {
    uint64_t id = id_map_get(&replay->origin->ids, file_id);
    *object = id == 0 ? NIL : vm_find(replay->vm, id);
    if (LIKELY(*object != NIL)) return STATUS_OK;
    const char *fate = "has been freed, or was never allocated";
    if (id != 0) fate = "has been freed: no root led to it";
    if (file_id == 0 || file_id > replay->highest_file_id) fate = "was never allocated";
    return refuse(replay, "object %c%" PRIu64 " %s", letter, file_id, fate);
}

static Status find_object_or_null(Replay *replay, uint64_t file_id, Ref *object) {
    *object = NIL;
    return file_id == 0 ? STATUS_OK : find_object(replay, 'O', file_id, object);
}

/* ---- The operations ---- */

static Status allocate(Replay *replay) {
    Vm *vm = replay->vm;
    const Line *line = &replay->line;
    uint64_t thread, file_id, bytes, slots;
    TRY(need(replay, 'T', &thread));
    TRY(need(replay, 'O', &file_id));
    TRY(need_at_most(replay, 'S', MAX_RECORD_BYTES, &bytes));
    TRY(need_at_most(replay, 'N', MAX_SLOTS, &slots));
    if (file_id == 0) return refuse(replay, "O0 means null, so it cannot be allocated");
    bool has_class = (line->given & ~line->unclear) >> attribute_of('C') & 1;

    Status status = vm_push_record(vm, (uint32_t)slots, bytes);
    if (status == STATUS_REFUSED) return refuse(replay, "%s", vm->error.message);
    TRY(status);
    handles_track(&vm->heap, vm_peek(vm, 1));
    vm_pop(vm, 1);
    replay->highest_file_id = most(replay->highest_file_id, file_id);
    Traced traced = {vm->last_id, file_id, has_class ? line->values[attribute_of('C')] : NO_CLASS};
    return origins_add_traced(vm, replay->origin, traced);
}

static Status root_key(Replay *replay, uint64_t owner, uint64_t member, uint64_t *key) {
    uint64_t number = id_map_get(&replay->owners, owner);
    *key = 0;
    if (UNLIKELY(number == 0)) {
        number = replay->owners.count + 1;
        if (number == MAX_OWNERS)
            return refuse(replay, "a trace has at most %" PRIu64 " threads and classes",
                          MAX_OWNERS - 1);
        if (!id_map_put(&replay->owners, owner, number)) return STATUS_NO_MEMORY;
    }
    *key = number << MEMBER_BITS | member;
    return STATUS_OK;
}

static Status change_thread_root(Replay *replay, bool adding) {
    Vm *vm = replay->vm;
    IdMap *roots = &replay->thread_roots;
    uint64_t thread, file_id, key;
    Ref object;
    TRY(need(replay, 'T', &thread));
    TRY(need(replay, 'O', &file_id));
    TRY(find_object(replay, 'O', file_id, &object));
    TRY(root_key(replay, thread, vm_id(vm, object) - replay->origin->first_id, &key));

    uint64_t holds = id_map_get(roots, key);
    RootId id = (RootId)holds;
    if (id == NO_ROOT && !adding)
        return refuse(replay, "O%" PRIu64 " is not a root of thread T%" PRIu64, file_id, thread);
    if (id == NO_ROOT) TRY(vm_add_root(vm, (Root){ROOT_THREAD, object, thread, 0}, &id));
    holds = adding ? holds + ONE_HOLD : holds - ONE_HOLD;
    if (holds >= ONE_HOLD) return id_map_put(roots, key, holds | id) ? STATUS_OK : STATUS_NO_MEMORY;
    vm_remove_root(vm, id);
    id_map_remove(roots, key);
    return STATUS_OK;
}

static Status write_slot(Replay *replay) {
    uint64_t thread, parent_id, slot, file_id;
    Ref parent, object;
    TRY(need(replay, 'T', &thread));
    TRY(need(replay, 'P', &parent_id));
    TRY(need(replay, '#', &slot));
    TRY(need(replay, 'O', &file_id));
    TRY(find_object(replay, 'P', parent_id, &parent));
    TRY(find_object_or_null(replay, file_id, &object));
    uint32_t slots = vm_slot_count(replay->vm, parent);
    if (slot >= slots)
        return refuse(replay,
                      "slot #%" PRIu64 " is out of range: P%" PRIu64 " has N%" PRIu32
                      ", and slots count from 0",
                      slot, parent_id, slots);
    return vm_set(replay->vm, parent, (uint32_t)slot, (Value){.ref = object});
}

static Status write_static(Replay *replay) {
    IdMap *roots = &replay->static_roots;
    uint64_t class, field, file_id, key;
    Ref object;
    TRY(need(replay, 'C', &class));
    TRY(need_at_most(replay, 'F', MAX_FIELD, &field));
    TRY(need(replay, 'O', &file_id));
    TRY(find_object_or_null(replay, file_id, &object));
    TRY(root_key(replay, class, field, &key));

    RootId id = (RootId)id_map_get(roots, key);
    if (object == NIL) {
        if (id == NO_ROOT) return STATUS_OK;
        vm_remove_root(replay->vm, id);
        id_map_remove(roots, key);
    } else if (id != NO_ROOT) {
        vm_write_root(replay->vm, id, object);
    } else {
        TRY(vm_add_root(replay->vm, (Root){ROOT_STATIC, object, class, field}, &id));
        if (!id_map_put(roots, key, id)) return STATUS_NO_MEMORY;
    }
    return STATUS_OK;
}

/* ---- The whole ---- */

static Status change_graph(Replay *replay) {
    read_attributes(replay->source, &replay->line);
    switch (replay->line.operation) {
    case 'a': return allocate(replay);
    case 'w': return write_slot(replay);
    case 'c': return write_static(replay);
    default: return change_thread_root(replay, replay->line.operation == '+');
    }
}

/* As GarCoSim does, this skips unknown operations. A file of nothing else is no trace. */
static Status run_lines(Replay *replay) {
    Source *source = replay->source;
    bool is_trace = false;
    TRY(source_begin(source));
    for (int first; (first = skip_blanks(source)) != END_OF_FILE; skip_line(source)) {
        replay->line.number++;
        is_trace |= first == '%';
        if (ends_line(first) || first == '%') continue;
        source->at++;
        if (first <= ' ' || first > '~' || !ends_word(source_peek(source)))
            return refuse(replay, "this is not a GarCoSim trace, where a line is an operation of "
                                  "one character and its attributes, as in 'a T1 O1 S16 N2'");
        int operation = replay->line.operation = is_letter(first) ? first | 32 : first;
        bool changes_graph = operation == 'a' || operation == '+' || operation == '-' ||
                             operation == 'w' || operation == 'c';
        is_trace |= changes_graph || operation == 'r' || operation == 's' || operation == 'x';
        if (changes_graph) TRY(change_graph(replay));
    }
    if (is_trace) return source_check(source);
    return refuse(replay, "this is not a GarCoSim trace: it ends without one known operation");
}

Status vm_replay(Vm *vm, Input input) {
    TRY(origins_reserve(vm));
    Source source = {.input = input};
    Replay replay = {.vm = vm, .source = &source};
    replay.origin = origins_add(&vm->origins, vm->last_id + 1, &(Names){0});
    Status status = run_lines(&replay);
    source_free(&source);
    id_map_free(&replay.owners);
    id_map_free(&replay.thread_roots);
    id_map_free(&replay.static_roots);
    if (status != STATUS_REFUSED) return status;
    return set_error(&vm->error, ERROR_INPUT, NO_OBJECT, "%s", source.message);
}

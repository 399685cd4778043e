/* The faults of a host's collector: keeping the first, and saying what went wrong. */
#include <stdarg.h>
#include <stdio.h>

#include "core/mirror/state.h"

static Subject subject_of(const Vm *vm, Ref ref) {
    return (Subject){id_or_zero(&vm->heap, ref), kind_of(ref)};
}

bool fail(Vm *vm, Blame blame, const char *format, ...) {
    Mirror *mirror = mirror_of(vm);
    if (!is_sound(vm)) return false;
    mirror->failure = FAILURE_FAULT;
    Fault *fault = &mirror->fault;
    fault->kind = blame.kind;
    fault->source_line = blame.source_line;
    fault->address = blame.address;
    fault->object = subject_of(vm, blame.object);
    fault->other = subject_of(vm, blame.other);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(fault->text, sizeof fault->text, format, arguments);
    va_end(arguments);
    LOG_STEP(vm, STEP_FAULT, blame.source_line, blame.address, .id = fault->object.id);
    return false;
}

bool fail_for_memory(Vm *vm) {
    if (is_sound(vm)) mirror_of(vm)->failure = FAILURE_NO_MEMORY;
    return false;
}

void mirror_reject(Vm *vm, SourceLine source_line, const char *text) {
    fail(vm, (Blame){.kind = ERROR_PROTOCOL, .source_line = source_line}, "%s", text);
}

Failure mirror_failure(const Vm *vm) {
    return mirror_of(vm)->failure;
}

Fault mirror_take_fault(Vm *vm) {
    Mirror *mirror = mirror_of(vm);
    buffer_free(&vm->chain.links);
    vm->chain = mirror->chain;
    mirror->chain = (Chain){0};
    return mirror->fault;
}

bool fail_as_lost(Vm *vm, const Walk *walk, Ref object, SourceLine source_line) {
    size_t index = 0;
    while (walk_visit(walk, index)->object != object) index++;
    if (walk_keep_chain(vm, walk, index) != STATUS_OK) return fail_for_memory(vm);
    buffer_free(&mirror_of(vm)->chain.links);
    mirror_of(vm)->chain = vm_take_chain(vm);
    return fail(vm, (Blame){ERROR_LOST, source_line, address_of(vm, object), object, NIL},
                "freed " NAME_OBJECT " at %" PRId64 ", but it is reachable: " NAME_CHAIN,
                address_of(vm, object));
}

/* ---- An address where no object starts ---- */

static Ref find_unfreed(const Vm *vm, uint64_t id) {
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        if (vm_id(vm, object) == id) return object;
    }
    return NIL;
}

#define NO_START "mem:%s(%" PRId64 "): no object starts there; "

bool fail_as_no_object(Vm *vm, const char *method, int64_t address) {
    Word word = *word_at(vm, address);
    Blame blame = {ERROR_ADDRESS, present_line(vm), address, word.object, NIL};
    if (address < 0)
        return fail(vm, blame, NO_START "it is a root, whose object is at mem[%" PRId64 "]", method,
                    address, address);
    if (word.object != NIL)
        return fail(vm, blame, NO_START "it is inside " NAME_OBJECT ", which starts at %" PRId64,
                    method, address, address_of(vm, word.object));
    if (word.former == 0)
        return fail(vm, blame, NO_START "it is free, and only alloc and mem:move place objects",
                    method, address);

    Subject former = {word.former >> KIND_BITS, kind_of(word.former)};
    blame.object = find_unfreed(vm, former.id);
    if (blame.object != NIL)
        return fail(vm, blame, NO_START NAME_OBJECT " was there, and has moved to %" PRId64, method,
                    address, address_of(vm, blame.object));
    fail(vm, blame, NO_START NAME_OBJECT " was there, and has been freed", method, address);
    mirror_of(vm)->fault.object = former;
    return false;
}

/* ---- Words that cannot take an object ---- */

static bool fail_for_room(Vm *vm, int64_t first, int64_t count, Blame blame, Ref obstacle) {
    char deed[MAX_MESSAGE / 4];
    if (blame.object == NIL)
        (void)snprintf(deed, sizeof deed, "alloc(%" PRId64 ") returned %" PRId64, count, first);
    else
        (void)snprintf(deed, sizeof deed,
                       "moved " NAME_OBJECT ", of %" PRId64 " word%s, to %" PRId64, count,
                       count == 1 ? "" : "s", first);
    if (blame.kind == ERROR_ADDRESS)
        return fail(vm, blame, "%s, which means nil: the heap starts at 1", deed);
    if (blame.kind == ERROR_BOUNDS)
        return fail(vm, blame, "%s, so it does not lie within the heap, words 1 to %" PRId64, deed,
                    mirror_of(vm)->size);

    bool reachable = true;
    if (vm_are_reachable(vm, &obstacle, 1, &reachable) != STATUS_OK) return fail_for_memory(vm);
    bool is_move = blame.object != NIL;
    *(is_move ? &blame.other : &blame.object) = obstacle;
    int64_t start = address_of(vm, obstacle), last = start + words_of(vm, obstacle) - 1;
    char place[MAX_MESSAGE / 4];
    if (last == start)
        (void)snprintf(place, sizeof place, "word %" PRId64, start);
    else
        (void)snprintf(place, sizeof place, "words %" PRId64 " to %" PRId64, start, last);
    return fail(vm, blame, "%s, which overlaps %s at %s; that is %s", deed,
                is_move ? NAME_OTHER : NAME_OBJECT, place,
                reachable ? "reachable" : "garbage, but no mem:free has covered it");
}

bool check_room(Vm *vm, int64_t first, int64_t count, Ref mover, SourceLine source_line) {
    if (first < 1 || first > mirror_of(vm)->size - count + 1) {
        ErrorKind kind = first == 0 ? ERROR_ADDRESS : ERROR_BOUNDS;
        return fail_for_room(vm, first, count, (Blame){kind, source_line, first, mover, NIL}, NIL);
    }
    const Word *words = word_at(vm, first);
    for (int64_t i = 0; i < count; i++) {
        if (words[i].object == NIL || words[i].object == mover) continue;
        Blame blame = {ERROR_OVERLAP, source_line, first + i, mover, NIL};
        return fail_for_room(vm, first, count, blame, words[i].object);
    }
    return true;
}

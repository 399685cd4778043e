/* Replaying a GarCoSim trace.
 *
 *   a T O S N   thread T allocates object O, of S bytes and N slots
 *   + T O       O becomes a root of T once more, and `-` once less
 *   w P # O     slot # of object P now holds O; O0 is null
 *   c C F O     static field F of class C, a root, now holds O
 *   x T L       a lock is taken (L1) or released (L0)
 *
 * Other operations leave the graph as it is. Any allocation may move or free objects, so no Ref
 * is kept across one: the trace's id leads to the VM's, and that to the object. */
#include <inttypes.h>

#include "core/formats/garcosim/line.h"
#include "core/formats/origins.h"
#include "core/tape/pins.h"
#include "core/tape/tape.h"
#include "core/vm/vm.h"

/* A root's key is its thread or class, numbered as they appear, above its object or field. */
enum { MEMBER_BITS = 40 };
#define MAX_OWNERS (UINT64_C(1) << (64 - MEMBER_BITS))
#define MAX_FIELD ((UINT64_C(1) << MEMBER_BITS) - 1)

#define ONE_HOLD (UINT64_C(1) << 32) /* a thread's root counts its holds above its RootId */

typedef struct Replay {
    Vm *vm;
    Origin *origin;
    Line line;
    Pins pins;
    IdMap owners, thread_roots, static_roots;
    uint64_t highest_file_id;
    Recorder *recorder; /* may be NULL */
} Replay;

/* Puts what has just been done on the tape, if one is being recorded. */
#define NOTE(replay, what, ...)                                                          \
    ((replay)->recorder                                                                  \
         ? recorder_check_reel((replay)->recorder,                                       \
                               reel_note_##what(&(replay)->recorder->reel, __VA_ARGS__)) \
         : STATUS_OK)

static Status add_root(Replay *replay, Root root, RootId *id) {
    TRY(vm_add_root(replay->vm, root, id));
    return NOTE(replay, new_root, replay->vm, *id, root);
}

static Status write_root(Replay *replay, RootId id, Ref object) {
    TRY(pins_keep_if_locked(&replay->pins, vm_root(replay->vm, id)));
    vm_write_root(replay->vm, id, object);
    return NOTE(replay, root, replay->vm, CHANGE_SET_ROOT, id, object);
}

static Status remove_root(Replay *replay, RootId id) {
    TRY(pins_keep_if_locked(&replay->pins, vm_root(replay->vm, id)));
    vm_remove_root(replay->vm, id);
    return NOTE(replay, root, replay->vm, CHANGE_REMOVE_ROOT, id, NIL);
}

static Status find_object(Replay *replay, char letter, uint64_t file_id, Ref *object) {
    uint64_t id = id_map_get(&replay->origin->ids, file_id);
    *object = id == 0 ? NIL : vm_find(replay->vm, id);
    if (LIKELY(*object != NIL && !vm_is_abandoned(replay->vm, *object))) return STATUS_OK;
    const char *fate = "has been freed, or was never allocated";
    if (id != 0) fate = "has been freed: no root led to it";
    if (*object != NIL)
        fate = "is unreachable: no root led to it at an earlier allocation, which could have "
               "freed it. Root or store each object before the next allocation";
    if (file_id == 0 || file_id > replay->highest_file_id) fate = "was never allocated";
    return line_refuse(&replay->line, "object %c%" PRIu64 " %s", letter, file_id, fate);
}

static Status find_object_or_null(Replay *replay, uint64_t file_id, Ref *object) {
    *object = NIL;
    return file_id == 0 ? STATUS_OK : find_object(replay, 'O', file_id, object);
}

/* ---- The operations ---- */

static Status allocate(Replay *replay) {
    Vm *vm = replay->vm;
    uint64_t thread, file_id, bytes, slots, class;
    TRY(line_need(&replay->line, 'T', &thread));
    TRY(line_need(&replay->line, 'O', &file_id));
    TRY(line_need_at_most(&replay->line, 'S', MAX_RECORD_BYTES, &bytes));
    TRY(line_need_at_most(&replay->line, 'N', MAX_SLOTS, &slots));
    if (file_id == 0) return line_refuse(&replay->line, "O0 means null, so it cannot be allocated");
    if (!line_get(&replay->line, 'C', &class)) class = NO_CLASS;

    Ref object;
    Status status = pins_allocate(&replay->pins, thread, (uint32_t)slots, bytes, &object);
    if (status == STATUS_REFUSED) return line_locate_error(&replay->line);
    TRY(status);
    TRY(NOTE(replay, birth, thread, (uint32_t)slots, bytes));
    handles_track(&vm->heap, object);
    replay->highest_file_id = most(replay->highest_file_id, file_id);
    return origins_add_traced(vm, replay->origin, (Traced){vm->last_id, file_id, class});
}

static Status root_key(Replay *replay, uint64_t owner, uint64_t member, uint64_t *key) {
    uint64_t number = id_map_get(&replay->owners, owner);
    *key = 0;
    if (UNLIKELY(number == 0)) {
        number = replay->owners.count + 1;
        if (number == MAX_OWNERS)
            return line_refuse(&replay->line, "a trace has at most %" PRIu64 " threads and classes",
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
    TRY(line_need(&replay->line, 'T', &thread));
    TRY(line_need(&replay->line, 'O', &file_id));
    TRY(find_object(replay, 'O', file_id, &object));
    TRY(root_key(replay, thread, vm_id(vm, object) - replay->origin->first_id, &key));

    uint64_t holds = id_map_get(roots, key);
    RootId id = (RootId)holds;
    if (id == NO_ROOT && !adding)
        return line_refuse(&replay->line, "O%" PRIu64 " is not a root of thread T%" PRIu64, file_id,
                           thread);
    if (id == NO_ROOT) TRY(add_root(replay, (Root){ROOT_THREAD, object, thread, 0}, &id));
    holds = adding ? holds + ONE_HOLD : holds - ONE_HOLD;
    if (holds >= ONE_HOLD) return id_map_put(roots, key, holds | id) ? STATUS_OK : STATUS_NO_MEMORY;
    id_map_remove(roots, key);
    return remove_root(replay, id);
}

static Status write_slot(Replay *replay) {
    uint64_t thread, parent_id, slot, file_id;
    Ref parent, object;
    TRY(line_need(&replay->line, 'T', &thread));
    TRY(line_need(&replay->line, 'P', &parent_id));
    TRY(line_need(&replay->line, '#', &slot));
    TRY(line_need(&replay->line, 'O', &file_id));
    TRY(find_object(replay, 'P', parent_id, &parent));
    TRY(find_object_or_null(replay, file_id, &object));
    uint32_t slots = vm_slot_count(replay->vm, parent);
    if (slot >= slots)
        return line_refuse(&replay->line,
                           "slot #%" PRIu64 " is out of range: P%" PRIu64 " has N%" PRIu32
                           ", and slots count from 0",
                           slot, parent_id, slots);
    TRY(pins_keep_if_locked(&replay->pins, vm_slot(replay->vm, parent, (uint32_t)slot)));
    TRY(vm_set(replay->vm, parent, (uint32_t)slot, (Value){.ref = object}));
    return NOTE(replay, write, replay->vm, parent, (uint32_t)slot, object);
}

static Status write_static(Replay *replay) {
    IdMap *roots = &replay->static_roots;
    uint64_t class, field, file_id, key;
    Ref object;
    TRY(line_need(&replay->line, 'C', &class));
    TRY(line_need_at_most(&replay->line, 'F', MAX_FIELD, &field));
    TRY(line_need(&replay->line, 'O', &file_id));
    TRY(find_object_or_null(replay, file_id, &object));
    TRY(root_key(replay, class, field, &key));

    RootId id = (RootId)id_map_get(roots, key);
    if (object == NIL) {
        if (id == NO_ROOT) return STATUS_OK;
        id_map_remove(roots, key);
        return remove_root(replay, id);
    }
    if (id != NO_ROOT) return write_root(replay, id, object);
    TRY(add_root(replay, (Root){ROOT_STATIC, object, class, field}, &id));
    return id_map_put(roots, key, id) ? STATUS_OK : STATUS_NO_MEMORY;
}

static Status change_lock(Replay *replay) {
    uint64_t thread, is_locked;
    if (!line_get(&replay->line, 'T', &thread)) thread = 0;
    if (!line_get(&replay->line, 'L', &is_locked)) return STATUS_OK;
    if (is_locked)
        pins_lock(&replay->pins, thread);
    else
        pins_unlock(&replay->pins);
    return NOTE(replay, thread, is_locked ? CHANGE_LOCK : CHANGE_UNLOCK, thread);
}

/* ---- The whole ---- */

static bool has_effect(int operation) {
    return operation == 'a' || operation == '+' || operation == '-' || operation == 'w' ||
           operation == 'c' || operation == 'x';
}

static Status run_line(Replay *replay) {
    Line *line = &replay->line;
    bool needs_thread = pins_await_thread(&replay->pins) && line->operation != '%';
    if (!has_effect(line->operation) && !needs_thread) return STATUS_OK;
    line_read_attributes(line);
    uint64_t thread;
    if (needs_thread && line_get(line, 'T', &thread)) {
        TRY(pins_see_thread(&replay->pins, thread));
        TRY(NOTE(replay, thread, CHANGE_SEE_THREAD, thread));
    }
    switch (line->operation) {
    case 'a': return allocate(replay);
    case '+': return change_thread_root(replay, true);
    case '-': return change_thread_root(replay, false);
    case 'w': return write_slot(replay);
    case 'c': return write_static(replay);
    case 'x': return change_lock(replay);
    default: return STATUS_OK;
    }
}

/* As GarCoSim does, this skips unknown operations. A file of nothing else is no trace. */
static Status run_lines(Replay *replay) {
    Line *line = &replay->line;
    bool is_trace = false;
    TRY(source_begin(&line->source));
    TRY(line_next(line));
    while (line->operation != END_OF_FILE) {
        is_trace = is_trace || has_effect(line->operation) || strchr("%rs", line->operation);
        TRY(run_line(replay));
        TRY(line_next(line));
    }
    if (is_trace) return source_check(&line->source);
    return line_refuse(line, "this is not a GarCoSim trace: it ends without one known operation");
}

Status vm_record_replay(Vm *vm, Input input, Recorder *recorder) {
    TRY(origins_reserve(vm));
    Replay replay = {.vm = vm, .line.source = {.input = input, .error = &vm->error}, .pins.vm = vm};
    replay.recorder = recorder;
    if (recorder) recorder_begin_reel(recorder);
    replay.origin = origins_add(origins_of(vm), vm->last_id + 1, &(Names){0});
    Status status = run_lines(&replay);
    if (status == STATUS_OK && recorder) status = recorder_end_reel(recorder);
    pins_close(&replay.pins);
    source_free(&replay.line.source);
    id_map_free(&replay.owners);
    id_map_free(&replay.thread_roots);
    id_map_free(&replay.static_roots);
    return status;
}

Status vm_replay(Vm *vm, Input input) {
    return vm_record_replay(vm, input, NULL);
}

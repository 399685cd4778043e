/* Follows the sampled blocks from their births to their deaths.
 *
 * Sampling goes by bytes: the gaps between sampled bytes are random, with a mean of `sample`. So a
 * block of n bytes is sampled with a chance of 1 - exp(-n / sample), and stands for as many blocks
 * as that chance goes into 1. With a `sample` of 1, every block stands for itself. */
#include "profile/profiler.h"

#include <math.h>

#include "core/base/machine.h"

static void need_memory(Profiler *profiler, bool enough) {
    if (UNLIKELY(!enough)) profiler->lacks_memory = true;
}

/* ---- The clocks ---- */

/* The numbers are the same in every run, and so is the profile of a program that does the same. */
uint64_t next_gap(Profiler *profiler) {
    if (is_exact(profiler)) return 0;
    uint64_t bits = scramble(++profiler->random);
    for (int round = 0; round < 2; round++) bits = scramble(bits ^ bits >> 31);
    double uniform = (double)((bits >> 11) + 1) * 0x1p-53;
    return (uint64_t)(-log(uniform) * (double)profiler->settings.sample) + 1;
}

static bool is_counting(const Profiler *profiler) {
    return profiler->mutes == 0 && profiler->begin_ns == 0 && !profiler->lacks_memory;
}

void profiler_read_tap(Profiler *profiler) {
    Tap *tap = profiler->tap;
    if (is_counting(profiler)) {
        profiler->time[IN_BYTES] += profiler->granted - tap->quiet_bytes;
        profiler->time[IN_BLOCKS] += tap->quiet_blocks;
        profiler->until_sample -= profiler->granted - tap->quiet_bytes;
    }
    if (profiler->begin_ns) profiler->earlier_objects += tap->quiet_blocks;
    profiler->granted = tap->quiet_bytes;
    tap->quiet_blocks = 0;
}

void profiler_set_tap(Profiler *profiler) {
    uint64_t now = profiler->time[IN_BYTES], next = profiler->next_collection[IN_BYTES];
    uint64_t quiet = NO_LIMIT;
    if (is_counting(profiler)) quiet = least(profiler->until_sample, next - least(now, next));
    if (profiler->begin_ns || profiler->next_period_ns) quiet = least(quiet, BYTES_BETWEEN_LOOKS);
    if (profiler->newborn || profiler->refuses_table) quiet = 0;
    profiler->granted = profiler->tap->quiet_bytes = quiet;
}

void profiler_mute(Profiler *profiler, bool is_muted) {
    taps_lock();
    if (profiler->tap) profiler_read_tap(profiler);
    profiler->mutes += is_muted ? 1 : -1;
    if (profiler->tap) profiler_set_tap(profiler);
    profiler_unlock(profiler);
}

/* ---- Blocks that the profiler must hear the end of ---- */

static void keep_piece(Profiler *profiler, uint32_t number, uintptr_t block) {
    pieces_insert(&profiler->pieces, number, block);
    tap_watch(profiler->tap, block, 1);
}

/* A piece with no tally marks a coroutine, or the code of a function. */
static void watch_block(void *context, uintptr_t block) {
    Profiler *profiler = context;
    uint32_t number = pieces_new(&profiler->pieces);
    need_memory(profiler, number != NO_PIECE);
    if (number != NO_PIECE) keep_piece(profiler, number, block);
}

static void forget_block(Profiler *profiler, uintptr_t block) {
    if (profiler->loan.thread && block_of_thread(profiler->loan.thread) == block)
        profiler->loan.thread = NULL;
    coroutines_remove(&profiler->coroutines, block);
    lines_forget(&profiler->sites.lines, block);
}

void profiler_adopt(Profiler *profiler, LuaThread *thread) {
    watch_block(profiler, block_of_thread(thread));
    if (profiler->lacks_memory) return;
    need_memory(profiler, coroutines_add(&profiler->coroutines, thread));
    loan_disinherit(&profiler->loan, thread);
    if (is_exact(profiler)) keep_saving_pc(thread);
}

/* A thread is set up by the time that it asks for its stack. It may be another state's. */
static void adopt_newborn(Profiler *profiler) {
    if (profiler->newborn->global_state == profiler->main->global_state)
        profiler_adopt(profiler, profiler->newborn);
    profiler->newborn = NULL;
}

/* ---- Births and deaths ---- */

static BlockType type_of(size_t tag) {
    return tag >= LUA_TSTRING && tag <= LUA_TTHREAD ? BLOCK_STRING + (tag - LUA_TSTRING)
                                                    : BLOCK_OTHER;
}

/* For a new block of the type `tag`, or for one that is about to grow. */
static uint32_t present_tally(Profiler *profiler, bool is_new, size_t tag) {
    Nest nest;
    Frame frames[DEEPEST_STACK + 1];
    coroutines_follow(&profiler->coroutines, profiler->first, &nest);
    LuaThread *running = nest.threads[nest.count - 1];
    int count = list_frames(&nest, profiler->floor, frames);
    if (is_new && count > 0 && frames[0].call == running->call && !is_moving(running))
        frames[0].pc = pc_of_birth(running, tag);
    if (is_exact(profiler) && running->hook_mask == 0) keep_saving_pc(running);
    uint32_t stack = stacks_find(&profiler->stacks, &profiler->sites, frames, count,
                                 (CodeWatcher){watch_block, profiler});
    uint32_t tally = stacks_tally(&profiler->stacks, &profiler->sites, stack,
                                  is_new ? type_of(tag) : BLOCK_OTHER);
    need_memory(profiler, tally != NO_TALLY);
    return tally;
}

static void add_piece(Profiler *profiler, Piece piece) {
    uint32_t number = pieces_new(&profiler->pieces);
    need_memory(profiler, number != NO_PIECE);
    if (number == NO_PIECE) return;
    double samples = (double)(piece.end - piece.begin) / (double)profiler->settings.sample;
    piece.weight = is_exact(profiler) ? 1 : (float)(-1 / expm1(-samples));
    piece.birth = profiler->time[IN_BYTES];
    *piece_at(&profiler->pieces, number) = piece;
    keep_piece(profiler, number, piece.block);

    Tally *tally = tally_at(&profiler->stacks, piece.tally);
    Site *site = site_at(&profiler->sites, tally->site);
    uint64_t bytes = piece_bytes(&piece);
    tally->bytes += bytes;
    tally->held_bytes += bytes;
    site->bytes += bytes;
    site->held_bytes += bytes;
    profiler->held_bytes += bytes;
    if (piece.begin == 0) {
        tally->objects += piece.weight;
        tally->held_objects += piece.weight;
        site->objects += piece.weight;
        site->followed++;
    }
    if (!site->has_grown) {
        site->has_grown = true;
        site->next_grown = profiler->first_grown;
        profiler->first_grown = tally->site;
    }
}

static void cut_piece(Profiler *profiler, Piece *piece, uint64_t end) {
    uint64_t bytes = piece_bytes(piece);
    piece->end = end;
    bytes -= piece_bytes(piece);
    tally_at(&profiler->stacks, piece->tally)->held_bytes -= bytes;
    site_of_piece(profiler, piece)->held_bytes -= bytes;
    profiler->held_bytes -= bytes;
}

/* A block that survived the last collection died since, so take the middle of the step. One large
 * allocation can run far past the step's end, but a dead block's last use came before it. A block
 * that has survived no collection gets a lifetime of 0. */
static void end_piece(Profiler *profiler, Piece *piece) {
    Tally *tally = tally_at(&profiler->stacks, piece->tally);
    uint64_t unobserved = profiler->time[IN_BYTES] - profiler->last_collection;
    bool is_young = piece->birth > profiler->last_collection || !has_steps(profiler);
    uint64_t lifetime =
        profiler->last_collection - piece->birth + least(unobserved, profiler->step) / 2;
    profiler->ages.dead_bytes[is_young ? 0 : highest_bit((lifetime & TIME_MASK) | 1) + 1] +=
        piece_bytes(piece);
    cut_piece(profiler, piece, piece->begin);
    if (piece->begin > 0) return;
    tally->held_objects -= piece->weight;
    if (is_young)
        site_at(&profiler->sites, tally->site)->died_young++;
    else
        need_memory(profiler, ages_count(&profiler->ages, tally->site, lifetime, profiler->step));
}

/* Gives a list of pieces their block's new address and size, which is 0 once it is freed. */
static void settle_pieces(Profiler *profiler, uint32_t first, uintptr_t block, size_t size) {
    for (uint32_t number = first, next; number != NO_PIECE; number = next) {
        Piece *piece = piece_at(&profiler->pieces, number);
        next = piece->next;
        tap_watch(profiler->tap, piece->block, -1);
        if (size > piece->begin) {
            if (size < piece->end) cut_piece(profiler, piece, size);
            keep_piece(profiler, number, block);
            continue;
        }
        if (piece->tally == NO_TALLY)
            forget_block(profiler, piece->block);
        else
            end_piece(profiler, piece);
        pieces_discard(&profiler->pieces, number);
    }
}

/* In a trace, a block that was resized is a new one, from the site that last added to it. */
static void trace_block(Profiler *profiler, uintptr_t block) {
    const Piece *last = NULL;
    uint64_t bytes = 0;
    FOR_EACH_PIECE(number, &profiler->pieces, pieces_near(&profiler->pieces, block)) {
        const Piece *piece = piece_at(&profiler->pieces, number);
        if (piece->block != block || piece->tally == NO_TALLY) continue;
        bytes += piece_bytes(piece);
        if (!last || piece->begin > last->begin) last = piece;
    }
    if (!last) return;
    uint32_t site = tally_at(&profiler->stacks, last->tally)->site;
    need_memory(profiler, trace_birth(&profiler->trace, &profiler->sites, site, block, bytes));
}

/* ---- Requests ---- */

typedef struct Request {
    uintptr_t block;
    size_t had, size, tag;
    bool shrinks_stack;
    bool adds;       /* bytes, on the system thread that is profiled */
    uint32_t pieces; /* those of the block, which are in no bucket meanwhile */
    uint32_t tally;  /* if the bytes that it adds are sampled */
} Request;

/* Up to Lua 5.4.4, a collection shrinks a stack by copying it to a new block, and freeing the old
 * one next. If the profiler forced that, it is a move, and no line's allocation. */
static bool shrinks_stack(const Profiler *profiler, const Request *request) {
    return profiler->collector && profiler->collector->call == profiler->collecting_call &&
           !request->block && request->tag == 0 && request->size != sizeof(LuaCall);
}

static void note_free(Profiler *profiler, const Request *request) {
    bool has_moved = UNLIKELY(profiler->shrunk_stack) && is_exact(profiler) &&
                     request->had > profiler->shrunk_size && tap_is_ours(profiler->tap);
    settle_pieces(profiler, request->pieces, profiler->shrunk_stack,
                  has_moved ? profiler->shrunk_size : 0);
    if (has_moved && profiler->trace.file) trace_block(profiler, profiler->shrunk_stack);
    profiler->shrunk_stack = 0;
}

/* The stack is read before the request is passed on, since the block may be that very stack. And
 * the pieces are taken out, since another system thread may get the address once it is free. */
static void before_request(Profiler *profiler, Request *request) {
    if (request->block) {
        request->pieces = pieces_take(&profiler->pieces, request->block);
        if (profiler->trace.file) trace_death(&profiler->trace, request->block);
    }
    if (request->size <= request->had) return;
    request->adds = tap_is_ours(profiler->tap);
    profiler->has_other_threads |= !request->adds;
    if (!request->adds) return;
    profiler_read_tap(profiler);
    if (UNLIKELY(profiler->newborn)) adopt_newborn(profiler);
    if (UNLIKELY(profiler->begin_ns) && now_ns() >= profiler->begin_ns) profiler->begin_ns = 0;
    request->shrinks_stack = shrinks_stack(profiler, request);
    if (is_counting(profiler) && !request->shrinks_stack &&
        request->size - request->had >= profiler->until_sample)
        request->tally = present_tally(profiler, !request->block, request->tag);
}

static void count_bytes(Profiler *profiler, const Request *request, uintptr_t block) {
    profiler->time[IN_BYTES] += request->size - request->had;
    profiler->time[IN_BLOCKS] += !request->block;
    if (request->tally == NO_TALLY) {
        profiler->until_sample -= request->size - request->had;
    } else {
        profiler->until_sample = next_gap(profiler);
        add_piece(profiler, (Piece){block, request->had, request->size, .tally = request->tally});
    }
    collect_soon_if_due(profiler);
}

/* `result` is NULL if the request has failed, which leaves the block as it was. A whole new state
 * has the type of a thread too, but is larger. */
static void after_request(Profiler *profiler, const Request *request, char *result) {
    uintptr_t block = result ? (uintptr_t)result : request->block;
    settle_pieces(profiler, request->pieces, block, result ? request->size : request->had);
    if (request->adds) {
        profiler->shrunk_stack = request->shrinks_stack ? block : 0;
        profiler->shrunk_size = request->size;
        if (result && is_counting(profiler) && !request->shrinks_stack)
            count_bytes(profiler, request, block);
        if (result && request->tag == LUA_TTHREAD && request->size < 2 * sizeof(LuaThread))
            profiler->newborn = (LuaThread *)(void *)(result + LUA_EXTRASPACE);
        profiler_set_tap(profiler);
    }
    if (profiler->trace.file && block) trace_block(profiler, block);
}

void *profiler_allocate(Tap *tap, void *block, size_t old_size, size_t size) {
    Request request = {(uintptr_t)block, block ? old_size : 0, size, .tag = block ? 0 : old_size};
    Profiler *listener = NULL;
    if (block) {
        taps_lock();
        listener = tap->profiler;
        if (listener) before_request(listener, &request);
        if (listener && size == 0) note_free(listener, &request);
        profiler_unlock(listener);
    } else if (UNLIKELY(old_size == LUA_TTABLE && tap_is_ours(tap) &&
                        tap->profiler->refuses_table)) {
        tap->profiler->refuses_table = false;
        return NULL;
    }
    void *result = tap->inner(tap->inner_data, block, old_size, size);
    if (size == 0) return result;
    taps_lock();
    if (!block && (listener = tap->profiler) != NULL) before_request(listener, &request);
    if (listener && listener == tap->profiler) after_request(listener, &request, result);
    profiler_unlock(tap->profiler);
    return result;
}

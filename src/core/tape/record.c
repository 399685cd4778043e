/* Recording. Calls gather in a chunk, which gets its registers and then goes on the tape.
 *
 * Registers are given out as a compiler does within a basic block, going backwards: an object's
 * last use takes one, and the call that returned the object gives it up. An object that comes from
 * an earlier chunk, or for which none is left, is spilled: it gets a handle when it is returned,
 * and is loaded by its id before the use. So the recorder never holds more than a chunk of calls.
 *
 * The VM moves nothing, so an object's cell names it for as long as it can be used. */
#include "core/base/spares.h"
#include "core/tape/format.h"
#include "core/vm/vm.h"

enum {
    CHUNK_CALLS = 2048,
    LONGEST_LOAD = 2 + LONGEST_NUMBER,
    LONGEST_CALL = 2 + CALL_VALUES * (1 + LONGEST_LOAD) + CALL_NUMBERS * LONGEST_NUMBER,
};

typedef struct Operand {
    uint64_t id;
    uint8_t reg;
    bool is_loaded; /* just before this call */
} Operand;

typedef struct Pending {
    TapeCall call;
    Operand operands[CALL_VALUES];
    uint8_t result_register;
} Pending;

typedef struct CellNote {
    uint32_t returned_at; /* the place on the tape of the latest call that returned its object */
    uint8_t reg;          /* while registers are given out; otherwise NIL_REGISTER */
} CellNote;

static CellNote *note_of(const Recorder *recorder, Ref object) {
    return (CellNote *)recorder->cells.data + cell_of(object);
}

/* ---- Giving out registers ---- */

typedef struct Assignment {
    Recorder *recorder;
    uint64_t free; /* a bit for each register */
    Ref objects[REGISTERS];
    Operand *next_uses[REGISTERS]; /* of those objects; NULL for a free register */
} Assignment;

static void release(Assignment *assignment, unsigned reg) {
    note_of(assignment->recorder, assignment->objects[reg])->reg = NIL_REGISTER;
    assignment->next_uses[reg] = NULL;
    assignment->free |= bit_at(reg);
}

static void spill(Assignment *assignment, unsigned reg) {
    assignment->next_uses[reg]->is_loaded = true;
    release(assignment, reg);
}

/* Belady's rule: the object whose next use is furthest away gives up its register. */
static unsigned take_register(Assignment *assignment) {
    if (assignment->free == 0) {
        unsigned furthest = FIRST_REGISTER;
        for (unsigned reg = FIRST_REGISTER; reg < REGISTERS; reg++)
            if (assignment->next_uses[reg] > assignment->next_uses[furthest]) furthest = reg;
        spill(assignment, furthest);
    }
    return take_lowest_bit(&assignment->free);
}

static void assign_operand(Assignment *assignment, Value value, Operand *operand) {
    operand->reg = value.is_integer ? INTEGER_REGISTER : NIL_REGISTER;
    if (value.ref == NIL) return;
    CellNote *note = note_of(assignment->recorder, value.ref);
    if (note->reg == NIL_REGISTER) note->reg = (uint8_t)take_register(assignment);
    operand->reg = note->reg;
    assignment->objects[note->reg] = value.ref;
    assignment->next_uses[note->reg] = operand;
    Tape *tape = &assignment->recorder->tape;
    tape->registers = (unsigned)most(tape->registers, note->reg + 1U);
}

static uint8_t assign_result(Assignment *assignment, Ref result) {
    uint8_t reg = note_of(assignment->recorder, result)->reg;
    if (reg == NIL_REGISTER) return UNUSED_REGISTER;
    release(assignment, reg);
    return reg;
}

static void assign_registers(Recorder *recorder) {
    Assignment assignment = {.recorder = recorder,
                             .free = bits_from(FIRST_REGISTER) & ~bits_from(REGISTERS)};
    for (size_t i = recorder->chunk_size; i-- > 0;) {
        Pending *pending = (Pending *)recorder->chunk.data + i;
        const TapeCall *call = &pending->call;
        pending->result_register = assign_result(&assignment, call->result);
        for (unsigned value = 0; value < formats[call->op].values; value++)
            assign_operand(&assignment, call->values[value], &pending->operands[value]);
    }
    for (unsigned reg = FIRST_REGISTER; reg < REGISTERS; reg++)
        if (assignment.next_uses[reg]) spill(&assignment, reg);
}

/* ---- Writing the tape ---- */

static uint8_t *write_load(const Recorder *recorder, uint8_t *at, Ref object, Operand operand) {
    uint8_t *code = recorder->tape.code.data;
    code[note_of(recorder, object)->returned_at] |= NEEDS_HANDLE;
    *at++ = OP_LOAD;
    *at++ = operand.reg;
    write_number(&at, operand.id);
    return at;
}

static uint8_t *write_call(const Recorder *recorder, uint8_t *at, const Pending *pending) {
    const TapeCall *call = &pending->call;
    Format format = formats[call->op];
    for (unsigned i = 0; i < format.values; i++)
        if (pending->operands[i].is_loaded)
            at = write_load(recorder, at, call->values[i].ref, pending->operands[i]);

    note_of(recorder, call->result)->returned_at =
        (uint32_t)(at - (uint8_t *)recorder->tape.code.data);
    *at++ = (uint8_t)call->op;
    if (format.has_result) *at++ = pending->result_register;
    for (unsigned i = 0; i < format.values; i++) {
        *at++ = pending->operands[i].reg;
        if (call->values[i].is_integer) write_number(&at, (uint64_t)call->values[i].integer);
    }
    for (unsigned i = 0; i < format.numbers; i++) write_number(&at, call->numbers[i]);
    return at;
}

/* A line of a trace takes about four times the bytes of a call, and as many should be allowed. */
static bool is_within_limit(const Recorder *recorder) {
    const Tape *tape = &recorder->tape;
    return tape->size + (tape->size_of_reels + reel_size(&recorder->reel)) / 4 <= recorder->limit;
}

static Status write_chunk(Recorder *recorder) {
    Tape *tape = &recorder->tape;
    if (!buffer_reserve(&tape->code, tape->size + recorder->chunk_size * LONGEST_CALL + 1))
        return STATUS_NO_MEMORY;
    assign_registers(recorder);
    uint8_t *code = tape->code.data, *at = code + tape->size;
    for (size_t i = 0; i < recorder->chunk_size; i++)
        at = write_call(recorder, at, (Pending *)recorder->chunk.data + i);
    *at++ = OP_END_CHUNK;
    tape->size = (size_t)(at - code);
    recorder->chunk_size = 0;
    return is_within_limit(recorder) ? STATUS_OK : STATUS_REFUSED;
}

/* ---- The host's side ---- */

static Status add_call(Recorder *recorder, const TapeCall *call) {
    if (!buffer_reserve(&recorder->chunk, CHUNK_CALLS * sizeof(Pending)) ||
        !buffer_reserve(&recorder->cells, (cell_of(call->result) + 1) * sizeof(CellNote)))
        return STATUS_NO_MEMORY;
    Pending *pending = (Pending *)recorder->chunk.data + recorder->chunk_size++;
    pending->call = *call;
    for (unsigned i = 0; i < formats[call->op].values; i++)
        pending->operands[i] =
            (Operand){.id = id_or_zero(&recorder->vm->heap, call->values[i].ref)};

    /* A replay polls the host after each chunk, and one of these calls can take long. */
    bool is_long = call->op == OP_BUILD || call->op == OP_CHURN;
    return is_long || recorder->chunk_size == CHUNK_CALLS ? write_chunk(recorder) : STATUS_OK;
}

Status recorder_note(Recorder *recorder, const TapeCall *call) {
    if (recorder->status == STATUS_OK) recorder->status = add_call(recorder, call);
    return recorder->status;
}

void recorder_begin_reel(Recorder *recorder) {
    reel_free(&recorder->reel);
    recorder->reel = (Reel){.last_id = recorder->vm->last_id};
}

Status recorder_check_reel(Recorder *recorder, bool noted) {
    if (!noted) recorder->status = STATUS_NO_MEMORY;
    if (noted && !is_within_limit(recorder)) recorder->status = STATUS_REFUSED;
    return recorder->status;
}

Status recorder_end_reel(Recorder *recorder) {
    Tape *tape = &recorder->tape;
    TRY(recorder_check_reel(recorder,
                            buffer_reserve(&tape->reels, (tape->reel_count + 1) * sizeof(Reel))));
    ((Reel *)tape->reels.data)[tape->reel_count++] = recorder->reel;
    tape->size_of_reels += reel_size(&recorder->reel);
    recorder->reel = (Reel){0};
    return recorder_note(recorder, &(TapeCall){OP_REEL, .numbers = {tape->reel_count - 1}});
}

void tape_free(Tape *tape) {
    while (tape->reel_count > 0) reel_free((Reel *)tape->reels.data + --tape->reel_count);
    buffer_free(&tape->reels);
    buffer_free(&tape->code);
    if (tape->keeps_spares) spares_end();
    tape->keeps_spares = false;
}

Status recorder_finish(Recorder *recorder, Tape *tape) {
    if (recorder->status == STATUS_OK) recorder->status = write_chunk(recorder);
    TRY(recorder->status);
    *tape = recorder->tape;
    recorder->tape = (Tape){0};
    buffer_resize(&tape->code, tape->size);
    tape->keeps_spares = true;
    spares_begin();
    return STATUS_OK;
}

void recorder_close(Recorder *recorder) {
    tape_free(&recorder->tape);
    reel_free(&recorder->reel);
    buffer_free(&recorder->chunk);
    buffer_free(&recorder->cells);
}

/* How a call lies on a tape:
 *
 *   its Op               one byte, with NEEDS_HANDLE if a later OP_LOAD asks for the result
 *   its result, if any   the register that takes it
 *   each value           the register that holds it, or INTEGER_REGISTER and then a number
 *   each number          seven bits to a byte, the lowest first, as in LEB128
 *
 * A register names an object from the call that returns it to the last call that uses it, as a Lua
 * variable did. Like that variable, it does not keep the object alive. */
#ifndef GCSIM_TAPE_FORMAT_H
#define GCSIM_TAPE_FORMAT_H

#include "core/tape/tape.h"

enum { NEEDS_HANDLE = 0x80 };

enum {
    NIL_REGISTER,
    INTEGER_REGISTER,
    UNUSED_REGISTER, /* takes the results that no call uses */
    FIRST_REGISTER,
    REGISTERS = 32, /* few, since each is looked at after every pause */
};

typedef struct Format {
    bool has_result;
    uint8_t values, numbers;
} Format;

static const Format formats[OPS] = {
    [OP_EMPTY_PAIR] = {true, 0, 0},   [OP_JOIN] = {true, 0, 0},
    [OP_PUSH] = {true, 1, 0},         [OP_POP] = {true, 0, 1},
    [OP_GET] = {true, 1, 1},          [OP_SET] = {false, 2, 1},
    [OP_TOUCH] = {false, 1, 0},       [OP_LOAD] = {true, 0, 1},
    [OP_RECORD] = {true, 0, 2},       [OP_PEEK] = {true, 0, 1},
    [OP_TWO] = {true, 2, 1},          [OP_BUILD] = {true, 0, 3},
    [OP_CHURN] = {false, 0, 1},       [OP_SET_ROOT] = {false, 1, 1},
    [OP_REMOVE_ROOT] = {false, 0, 1}, [OP_ROOT] = {true, 0, 1},
    [OP_PAUSE] = {false, 0, 1},       [OP_SET_THRESHOLD] = {false, 0, 1},
    [OP_REEL] = {false, 0, 1},
};

enum { NUMBER_BITS = 7, NUMBER_GOES_ON = 1 << NUMBER_BITS, LONGEST_NUMBER = 10 };

static inline void write_number(uint8_t **at, uint64_t number) {
    for (; number >= NUMBER_GOES_ON; number >>= NUMBER_BITS)
        *(*at)++ = (uint8_t)(number | NUMBER_GOES_ON);
    *(*at)++ = (uint8_t)number;
}

HOT_INLINE uint64_t read_number(const uint8_t **at) {
    uint64_t number = *(*at)++;
    if (LIKELY(number < NUMBER_GOES_ON)) return number;
    number -= NUMBER_GOES_ON;
    for (unsigned shift = NUMBER_BITS;; shift += NUMBER_BITS) {
        uint64_t byte = *(*at)++;
        number |= byte % NUMBER_GOES_ON << shift;
        if (byte < NUMBER_GOES_ON) return number;
    }
}

#endif

/* The blocks that the profiler follows, by address. A block is made of pieces, since different
 * lines may have paid for it: one for its birth, and one for each time that it grew. */
#ifndef GCSIM_PIECES_H
#define GCSIM_PIECES_H

#include "core/base/bits.h"
#include "core/base/memory.h"

enum { NO_PIECE };

typedef struct Piece {
    uintptr_t block;
    uint64_t begin, end; /* within the block */
    uint64_t birth;
    float weight; /* how many like it this one stands for; 1 unless it was sampled */
    uint32_t tally;
    uint32_t next; /* in its bucket, or in a list that was taken out */
} Piece;

/* All zeros is empty. */
typedef struct Pieces {
    Buffer pieces, buckets;
    uint32_t used, first_free;
} Pieces;

static inline Piece *piece_at(const Pieces *pieces, uint32_t number) {
    return (Piece *)pieces->pieces.data + number;
}

static inline uint64_t piece_bytes(const Piece *piece) {
    return (uint64_t)((double)(piece->end - piece->begin) * piece->weight);
}

#define FOR_EACH_PIECE(number, pieces, first) \
    for (uint32_t number = (first); (number) != NO_PIECE; (number) = piece_at(pieces, number)->next)

uint32_t pieces_new(Pieces *pieces); /* in no bucket yet; NO_PIECE when memory is short */
void pieces_insert(Pieces *pieces, uint32_t number, uintptr_t block);
uint32_t pieces_take(Pieces *pieces, uintptr_t block); /* removes a block's pieces, as a list */
void pieces_discard(Pieces *pieces, uint32_t number);  /* one that is in no bucket */

/* A list with the pieces of this block, and perhaps those of others. */
uint32_t pieces_near(const Pieces *pieces, uintptr_t block);

void pieces_free(Pieces *pieces);

#endif

/* A hash table with chains. Blocks that are born together lie together and die together, so
 * neighbours get neighbouring buckets, which spares most misses of the cache. */
#include "profile/pieces.h"

static uint32_t *bucket_of(const Pieces *pieces, uintptr_t block) {
    size_t mask = pieces->buckets.size / sizeof(uint32_t) - 1;
    return (uint32_t *)pieces->buckets.data +
           (((block >> 4) + (scramble(block >> 16) >> 32)) & mask);
}

void pieces_insert(Pieces *pieces, uint32_t number, uintptr_t block) {
    uint32_t *bucket = bucket_of(pieces, block);
    piece_at(pieces, number)->block = block;
    piece_at(pieces, number)->next = *bucket;
    *bucket = number;
}

static bool double_buckets(Pieces *pieces) {
    Buffer old = pieces->buckets, larger = {0};
    if (!buffer_resize(&larger, most(2 * old.size, 4096))) return false;
    pieces->buckets = larger;
    for (size_t i = 0; i < old.size / sizeof(uint32_t); i++) {
        for (uint32_t number = ((uint32_t *)old.data)[i], next; number != NO_PIECE; number = next) {
            next = piece_at(pieces, number)->next;
            pieces_insert(pieces, number, piece_at(pieces, number)->block);
        }
    }
    buffer_free(&old);
    return true;
}

uint32_t pieces_new(Pieces *pieces) {
    uint32_t number = pieces->first_free;
    if (number != NO_PIECE) {
        pieces->first_free = piece_at(pieces, number)->next;
        __builtin_prefetch(piece_at(pieces, pieces->first_free));
        return number;
    }
    size_t count = (size_t)pieces->used + 2;
    if (count > UINT32_MAX || !buffer_reserve(&pieces->pieces, count * sizeof(Piece)))
        return NO_PIECE;
    if (2 * count * sizeof(uint32_t) > pieces->buckets.size && !double_buckets(pieces))
        return NO_PIECE;
    return ++pieces->used;
}

uint32_t pieces_near(const Pieces *pieces, uintptr_t block) {
    return pieces->used > 0 ? *bucket_of(pieces, block) : NO_PIECE;
}

uint32_t pieces_take(Pieces *pieces, uintptr_t block) {
    if (pieces->used == 0) return NO_PIECE;
    uint32_t taken = NO_PIECE;
    for (uint32_t *link = bucket_of(pieces, block), number; (number = *link) != NO_PIECE;) {
        Piece *piece = piece_at(pieces, number);
        if (piece->block == block) {
            *link = piece->next;
            piece->next = taken;
            taken = number;
        } else if (taken != NO_PIECE) {
            break; /* a block's pieces are inserted together */
        } else {
            link = &piece->next;
        }
    }
    return taken;
}

void pieces_discard(Pieces *pieces, uint32_t number) {
    *piece_at(pieces, number) = (Piece){.next = pieces->first_free};
    pieces->first_free = number;
}

void pieces_free(Pieces *pieces) {
    buffer_free(&pieces->pieces);
    buffer_free(&pieces->buckets);
    *pieces = (Pieces){0};
}

/* Blocks: all the memory that the core takes from the system. */
#ifndef GCSIM_MEMORY_H
#define GCSIM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* A block of all zeros is empty and ready for use. New bytes are always zero. */
typedef struct Block {
    void *data;
    size_t size;
} Block;

/* These may move the data. When they return false, the block is as it was. */
bool block_resize(Block *block, size_t size);
bool block_grow(Block *block, size_t size); /* to `size` or more, geometrically */

static inline bool block_reserve(Block *block, size_t size) {
    return size <= block->size || block_grow(block, size);
}

/* Shrinks a large block of which only `needed` bytes, a small part, still matter. */
void block_trim(Block *block, size_t needed);

/* Gives the pages within [from, to) back. Afterwards each holds what it did, or zeros. */
void block_release(const Block *block, size_t from, size_t to);

void block_free(Block *block);

/* The size of every block in the process. */
size_t blocks_total(void);

#endif

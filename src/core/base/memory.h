/* Buffers: all the memory that the core takes from the system. */
#ifndef GCSIM_MEMORY_H
#define GCSIM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

enum { HUGE_PAGE = 2 << 20 };

/* A buffer of all zeros is empty and ready for use. New bytes are always zero. */
typedef struct Buffer {
    void *data;
    size_t size;
} Buffer;

/* These may move the data. When they return false, the buffer is as it was. */
bool buffer_resize(Buffer *buffer, size_t size);
bool buffer_grow(Buffer *buffer, size_t size); /* to `size` or more, geometrically */

static inline bool buffer_reserve(Buffer *buffer, size_t size) {
    return size <= buffer->size || buffer_grow(buffer, size);
}

/* Shrinks a large buffer of which only `needed` bytes, a small part, still matter. */
void buffer_trim(Buffer *buffer, size_t needed);

/* Gives the pages within [from, to) back. Afterwards each holds what it did, or zeros. */
void buffer_release(const Buffer *buffer, size_t from, size_t to);

void buffer_free(Buffer *buffer);

/* The size of every buffer in the process. */
size_t buffers_total(void);

#endif

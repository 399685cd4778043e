/* A file that is read once, from start to end, through a small window. */
#ifndef GCSIM_SOURCE_H
#define GCSIM_SOURCE_H

#include <string.h>

#include "core/base/bits.h"
#include "core/formats/formats.h"

/* Set `input` and `error`, and leave the rest zero. */
typedef struct Source {
    Input input;
    Error *error; /* gets the reason for STATUS_REFUSED */

    Buffer window;
    const char *at, *end; /* the unread bytes; `*end` is 0, so a scan needs no other bound */
    uint64_t end_offset;
    bool ended;
    int read_error; /* an errno */

    Buffer *copy; /* while this is set, what is read is kept there */
    const char *uncopied;
    size_t copied;
} Source;

enum { END_OF_FILE = -1 };

/* Skips a byte order mark, and refuses a file that is empty or does not start as text. */
Status source_begin(Source *source);
void source_free(Source *source);

void source_refill(Source *source);

static inline int source_peek(Source *source) {
    if (UNLIKELY(source->at == source->end)) source_refill(source);
    return source->at == source->end ? END_OF_FILE : (unsigned char)*source->at;
}

/* Bytes count from 0. */
static inline uint64_t source_offset(const Source *source) {
    return source->end_offset - (uint64_t)(source->end - source->at);
}

static inline bool is_digit(int byte) {
    return (unsigned)(byte - '0') < 10;
}

/* Reads a decimal number. False if there is none, or it is above 2^64 - 1. */
HOT_INLINE bool source_number(Source *source, uint64_t *number) {
    static const char HIGHEST[] = "18446744073709551615";
    enum { MOST_DIGITS = sizeof HIGHEST - 1 };
    if (UNLIKELY(source->end - source->at <= MOST_DIGITS)) source_refill(source);
    const char *first = source->at, *at = first;
    uint64_t value = 0;
    for (; is_digit(*at); at++) value = value * 10 + (uint64_t)(*at - '0');
    source->at = at;
    *number = value;
    if (LIKELY(at - first < MOST_DIGITS)) return at > first;
    return at - first == MOST_DIGITS && memcmp(first, HIGHEST, MOST_DIGITS) <= 0;
}

/* Appends what is read between these two calls to the first `length` bytes of a buffer.
 * Afterwards `copied` is its new length, and a 0 follows that. */
void source_start_copy(Source *source, Buffer *copy, size_t length);
Status source_stop_copy(Source *source);

/* Makes `source` read a copy, which it takes over. The copy began at `offset` in its file. */
void source_read_copy(Source *source, Buffer *copy, size_t length, uint64_t offset);

/* Keeps the reason, and returns STATUS_REFUSED. A failure to read comes before any reason. */
Status source_refuse(Source *source, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether all that there was has been read without a failure. */
Status source_check(Source *source);

#endif

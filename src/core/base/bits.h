/* Small helpers for words, bitmaps and branches. */
#ifndef GCSIM_BITS_H
#define GCSIM_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_LIMIT UINT64_MAX

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT_INLINE static inline __attribute__((always_inline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The bit for `index` within its word. */
static inline uint64_t bit_at(uint64_t index) {
    return UINT64_C(1) << (index % 64);
}

/* That bit, and all above it. */
static inline uint64_t bits_from(uint64_t index) {
    return UINT64_MAX << (index % 64);
}

static inline bool test_bit(const uint64_t *bitmap, size_t index) {
    return (bitmap[index / 64] & bit_at(index)) != 0;
}

static inline void set_bit(uint64_t *bitmap, size_t index) {
    bitmap[index / 64] |= bit_at(index);
}

static inline void clear_bit(uint64_t *bitmap, size_t index) {
    bitmap[index / 64] &= ~bit_at(index);
}

static inline unsigned count_bits(uint64_t word) {
    return (unsigned)__builtin_popcountll(word);
}

/* These three need a word that is not 0. */
static inline unsigned lowest_bit(uint64_t word) {
    return (unsigned)__builtin_ctzll(word);
}

static inline unsigned highest_bit(uint64_t word) {
    return 63 - (unsigned)__builtin_clzll(word);
}

static inline unsigned take_lowest_bit(uint64_t *word) {
    unsigned index = lowest_bit(*word);
    *word &= *word - 1;
    return index;
}

static inline uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* `unit` is a power of two. */
static inline uint64_t align_down(uint64_t size, uint64_t unit) {
    return size & ~(unit - 1);
}

static inline uint64_t align_up(uint64_t size, uint64_t unit) {
    return align_down(size + unit - 1, unit);
}

/* Fibonacci hashing: the high bits of the product depend on every bit of the key. */
static inline uint64_t scramble(uint64_t key) {
    return key * UINT64_C(0x9E3779B97F4A7C15);
}

#endif

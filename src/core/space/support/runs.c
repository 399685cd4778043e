#include "core/space/support/runs.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEWEST_TO_SORT = 64 };

static uint64_t key_of(const Run *run, RunKey key) {
    return key == BY_SIZE ? run->size : run->start;
}

HOT_INLINE void sort_by_digit(const Run *from, Run *to, size_t count, RunKey key, unsigned shift) {
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++) next[(key_of(&from[i], key) >> shift) % DIGITS]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        size_t these = next[digit];
        next[digit] = total;
        total += these;
    }
    for (size_t i = 0; i < count; i++)
        to[next[(key_of(&from[i], key) >> shift) % DIGITS]++] = from[i];
}

/* The bits in which keys differ, or 0 if they are in order. Those that already follow all the rest
 * in order, as the hole at the end of a space does, are taken off `count`. */
static uint64_t bits_to_sort(const Run *runs, size_t *count, RunKey key) {
    size_t unsorted = 0;
    uint64_t highest = 0, differing = 0, so_far = 0;
    for (size_t i = 0; i < *count; i++) {
        uint64_t value = key_of(&runs[i], key);
        so_far |= value ^ key_of(runs, key);
        if (value < highest) {
            unsorted = i + 1;
            differing = so_far;
        }
        highest = most(highest, value);
    }
    *count = unsorted;
    return differing;
}

/* A radix sort. */
const Run *sort_runs(Run *runs, Run *spare, size_t count, RunKey key) {
    size_t unsorted = count;
    uint64_t differing = bits_to_sort(runs, &unsorted, key);
    if (differing != 0) memcpy(spare + unsorted, runs + unsorted, (count - unsorted) * sizeof(Run));
    while (differing != 0) {
        unsigned shift = lowest_bit(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(runs, spare, unsorted, key, shift);
        Run *sorted = spare;
        spare = runs;
        runs = sorted;
    }
    return runs;
}

bool join_runs(Runs *list) {
    size_t count = list->count;
    if (count < FEWEST_TO_SORT || !buffer_reserve(&list->runs, 2 * count * sizeof(Run)))
        return false;
    Run *runs = list->runs.data;
    const Run *sorted = sort_runs(runs, runs + count, count, BY_START);
    list->count = 0;
    for (size_t i = 0; i < count; i++) append_run(list, sorted[i]);
    return true;
}

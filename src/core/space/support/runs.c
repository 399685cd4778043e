#include "core/space/support/runs.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEWEST_TO_SORT = 64 };

static void sort_by_digit(const Run *from, Run *to, size_t count, unsigned shift) {
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++) next[(from[i].start >> shift) % DIGITS]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        size_t these = next[digit];
        next[digit] = total;
        total += these;
    }
    for (size_t i = 0; i < count; i++) to[next[(from[i].start >> shift) % DIGITS]++] = from[i];
}

/* A radix sort of the bits in which the addresses differ. The result is in one of the two arrays.
 */
static const Run *sort(Run *runs, Run *spare, size_t count) {
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) differing |= runs[i].start ^ runs[0].start;
    while (differing != 0) {
        unsigned shift = lowest_bit(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(runs, spare, count, shift);
        Run *sorted = spare;
        spare = runs;
        runs = sorted;
    }
    return runs;
}

void join_runs(Runs *list, bool any_size) {
    size_t count = list->count;
    if (count < FEWEST_TO_SORT || !block_reserve(&list->runs, 2 * count * sizeof(Run))) return;
    Run *runs = list->runs.data;
    const Run *sorted = sort(runs, runs + count, count);
    list->count = 0;
    for (size_t i = 0; i < count; i++) {
        Run run = sorted[i];
        if (any_size) run.block = 1;
        append_run(list, run);
    }
}

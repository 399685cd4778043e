/* The allocations of the scenario gcbench, on the Boehm-Demers-Weiser collector and one thread.
 * Prints the nanoseconds of processor time that they take once it is warm, and their number. */
#define _DEFAULT_SOURCE
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DEPTH = 16, STRETCH_DEPTH = DEPTH + 2, ARRAY_BYTES = 4000000 };

typedef struct Pair {
    struct Pair *left, *right;
} Pair;

static void *volatile kept_tree, *volatile kept_array, *volatile latest_tree;
static long allocations;

static Pair *new_pair(Pair *left, Pair *right) {
    Pair *pair = GC_MALLOC(sizeof *pair);
    if (!pair) abort();
    pair->left = left;
    pair->right = right;
    allocations++;
    return pair;
}

static void populate(Pair *parent, int depth) {
    if (depth == 0) return;
    parent->left = new_pair(NULL, NULL);
    parent->right = new_pair(NULL, NULL);
    populate(parent->left, depth - 1);
    populate(parent->right, depth - 1);
}

/* The whole tree lives until it is finished, as it does in the scenario. */
static Pair *top_down(int depth) {
    Pair *root = new_pair(NULL, NULL);
    latest_tree = root;
    populate(root, depth);
    return root;
}

static Pair *bottom_up(int depth) {
    if (depth == 0) return new_pair(NULL, NULL);
    Pair *left = bottom_up(depth - 1), *right = bottom_up(depth - 1);
    return new_pair(left, right);
}

static long size(int depth) {
    return (2L << depth) - 1;
}

static void gcbench(void) {
    latest_tree = bottom_up(STRETCH_DEPTH);
    latest_tree = NULL;
    kept_tree = top_down(DEPTH);
    kept_array = GC_MALLOC_ATOMIC(ARRAY_BYTES);
    if (!kept_array) abort();
    allocations++;
    for (int depth = 4; depth <= DEPTH; depth += 2) {
        long trees = 2 * size(STRETCH_DEPTH) / size(depth);
        for (long i = 0; i < 2 * trees; i++) {
            latest_tree = i < trees ? top_down(depth) : bottom_up(depth);
            latest_tree = NULL;
        }
    }
}

static long cpu_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(void) {
    setenv("GC_MARKERS", "1", 1);
    GC_set_all_interior_pointers(0); /* its fastest setting: a pair stays 16 bytes */
    GC_INIT();
    gcbench(); /* grows its heap and its mark stack */
    kept_tree = kept_array = NULL;
    GC_gcollect();
    allocations = 0;

    long start = cpu_ns();
    gcbench();
    printf("%ld %ld\n", cpu_ns() - start, allocations);
    return 0;
}

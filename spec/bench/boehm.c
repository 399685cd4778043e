/* Full collections by the Boehm-Demers-Weiser collector, on one thread.
 *
 *   boehm SHAPE N      of that graph of pairs
 *   boehm FILE.graph   of a real heap, as real_heaps.lua writes it */
#define _DEFAULT_SOURCE
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>

#include "yardstick.h"

/* bdwgc doubles its mark stack once in each collection that overflows it. Until the stack is large
 * enough, a dense graph takes up to twice as long. */
enum { WARM_UPS = 12 };

typedef void **Object; /* an array of slots */

static Object volatile root;

/* The two builders return the number of objects. bdwgc does not scan what calloc gives. */
static uint32_t build_shape(const char *name, uint32_t n) {
    Shape shape = make_shape(name, n);
    Object *pairs = must(calloc(n, sizeof(Object)));
    for (uint32_t i = 0; i < n; i++) pairs[i] = must(GC_MALLOC(2 * sizeof(Object)));
    for (uint32_t i = 0; i < n; i++)
        for (int slot = 0; slot < 2; slot++)
            if (shape.links[i][slot] != NONE) pairs[i][slot] = pairs[shape.links[i][slot]];
    root = pairs[shape.root];
    free(pairs);
    free(shape.links);
    return n;
}

static uint32_t read_word(FILE *file) {
    uint32_t word;
    if (fread(&word, sizeof word, 1, file) != 1) abort();
    return word;
}

/* The file's words are the number of objects, the slot count of each, and then the target of every
 * slot. Objects count from 1, which is the root, and 0 is nil. An object with no slots is atomic,
 * so bdwgc never scans it. */
static uint32_t build_graph(const char *path) {
    FILE *file = must(fopen(path, "rb"));
    size_t n = read_word(file);
    if (n == 0) abort();
    uint32_t *slots = must(calloc(n + 1, sizeof *slots));
    Object *objects = must(calloc(n + 1, sizeof(Object)));
    for (size_t i = 1; i <= n; i++) {
        slots[i] = read_word(file);
        objects[i] = must(slots[i] ? GC_MALLOC(slots[i] * sizeof(Object)) : GC_MALLOC_ATOMIC(1));
    }
    for (size_t i = 1; i <= n; i++) {
        for (uint32_t slot = 0; slot < slots[i]; slot++) {
            uint32_t target = read_word(file);
            if (target > n) abort();
            objects[i][slot] = objects[target];
        }
    }
    root = objects[1];
    free(objects);
    free(slots);
    fclose(file);
    return (uint32_t)n;
}

static void count_one(void *object, size_t bytes, void *count) {
    (void)object, (void)bytes;
    ++*(size_t *)count;
}

static void *count_survivors(void *count) {
    GC_enumerate_reachable_objects_inner(count_one, count);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2 && argc != 3) return 2;
    setenv("GC_MARKERS", "1", 1);
    GC_set_all_interior_pointers(0); /* its fastest setting: a pair stays 16 bytes */
    GC_INIT();
    GC_disable();
    uint32_t n = argc == 2 ? build_graph(argv[1])
                           : build_shape(argv[1], (uint32_t)strtoul(argv[2], NULL, 10));
    GC_enable();
    for (int i = 0; i < WARM_UPS; i++) GC_gcollect();
    report(GC_gcollect);
    size_t survivors = 0;
    GC_call_with_alloc_lock(count_survivors, &survivors);
    return survivors >= n ? 0 : 1;
}

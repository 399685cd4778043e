/* A mark-sweep VM that runs a random program under gcsim_trace.h, and prints the graph that it ends
 * with. An object's kind is its serial number, by which a spec finds it in the trace.
 *
 *   toy_vm TRACE SEED K [barrier] [sloppy]
 *
 * A sloppy VM also marks without sweeping while it hides a register, leaves out a root's hook,
 * takes dead objects back from a weak table, and does not tell of every free. */
#define GCSIM_TRACE_IMPLEMENTATION
#include "../../lua/gcsim/include/gcsim_trace.h"

enum { STEPS = 2000, REGISTERS = 16, MOST_SLOTS = 6 };

typedef struct Object {
    unsigned serial, count;
    int is_marked;
    struct Object *slots[MOST_SLOTS];
} Object;

/* An address is used again as soon as it is free. */
static Object heap[STEPS + 1], *registers[REGISTERS];
static unsigned serials;
static int has_barrier, is_sloppy;
static uint64_t seed;

static unsigned below(unsigned limit) {
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (unsigned)(seed >> 33) % limit;
}

static size_t bytes_of(const Object *object) {
    return 16 + 8 * (size_t)object->count;
}

static void mark(const Object *from, Object *object) {
    if (from && !has_barrier) gcsim_trace_edge(from, object);
    if (!object || object->is_marked) return;
    object->is_marked = 1;
    for (unsigned i = 0; i < object->count; i++) mark(object, object->slots[i]);
}

static void collect(int is_careful) {
    for (unsigned i = is_careful ? 0 : 1; i < REGISTERS; i++) {
        if (is_careful || i != 1) gcsim_trace_root(registers[i]);
        mark(NULL, registers[i]);
    }
    gcsim_trace_end_marking();
    for (Object *object = heap; object <= heap + serials; object++) {
        if (is_careful && object->serial && !object->is_marked) {
            if (!is_sloppy || below(4)) gcsim_trace_free(object);
            memset(object, 0, sizeof *object);
        }
        object->is_marked = 0;
    }
}

static Object *free_place(void) {
    Object *object = heap;
    while (object->serial) object++;
    return object;
}

static Object *allocate(void) {
    if (gcsim_trace_is_due()) collect(!is_sloppy || below(3) == 0);
    Object *object = free_place();
    object->serial = ++serials;
    object->count = 1 + below(MOST_SLOTS - 1);
    gcsim_trace_allocate(object, bytes_of(object), object->serial);
    return object;
}

static void store(Object *object, unsigned slot, Object *value) {
    object->slots[slot] = value;
    if (has_barrier) gcsim_trace_write(object, slot, value);
}

/* No barrier sees these writes, as none sees those of a collector that moves. */
static void replace_everywhere(const Object *before, Object *after) {
    for (unsigned i = 0; i < REGISTERS; i++)
        if (registers[i] == before) registers[i] = after;
    for (Object *object = heap; object <= heap + serials; object++)
        for (unsigned i = 0; i < object->count; i++)
            if (object->slots[i] == before) object->slots[i] = after;
}

static void resize(Object *before) {
    Object *after = below(2) ? before : free_place(), copy = *before;
    memset(before, 0, sizeof *before);
    *after = copy;
    if (after->count < MOST_SLOTS) after->count += below(2);
    replace_everywhere(before, after);
    gcsim_trace_resize(before, after, bytes_of(after));
}

static void free_at_once(Object *object) {
    replace_everywhere(object, NULL);
    gcsim_trace_free(object);
    memset(object, 0, sizeof *object);
}

/* Some object that a register leads to, or NULL. */
static Object *any_object(void) {
    Object *object = registers[below(REGISTERS)];
    for (unsigned depth = below(6); object && depth > 0; depth--) {
        Object *child = object->slots[below(MOST_SLOTS)];
        if (child) object = child;
    }
    return object;
}

static void insert_new(Object **target) {
    Object *object = allocate();
    store(object, below(object->count), *target);
    *target = object;
}

static void swap_children(Object *first, Object *second) {
    unsigned i = below(first->count), j = below(second->count);
    Object *child = first->slots[i];
    store(first, i, second->slots[j]);
    store(second, j, child);
}

static void step(void) {
    Object **target = &registers[below(REGISTERS)], *object = any_object();
    unsigned choice = below(100);
    if (choice < 25 || !object || !*target) {
        insert_new(target);
    } else if (choice < 28 && is_sloppy) {
        Object *any = &heap[below(40)];
        if (any->serial) *target = any;
    } else if (choice < 45) {
        store(object, below(object->count), below(4) ? any_object() : NULL);
    } else if (choice < 80) {
        swap_children(*target, object);
    } else if (choice < 88) {
        unsigned slot = below(object->count);
        *target = object->slots[slot];
        store(object, slot, NULL);
    } else if (choice < 99) {
        resize(object);
    } else {
        free_at_once(object);
    }
}

static void print_graph(void) {
    for (const Object *object = heap; object <= heap + serials; object++) {
        if (!object->serial) continue;
        printf("%u %zu", object->serial, bytes_of(object));
        for (unsigned i = 0; i < object->count; i++)
            if (object->slots[i]) printf(" %u", object->slots[i]->serial);
        printf("\n");
    }
}

int main(int count, char **arguments) {
    if (count < 4) return 2;
    for (int i = 4; i < count; i++) {
        has_barrier |= strcmp(arguments[i], "barrier") == 0;
        is_sloppy |= strcmp(arguments[i], "sloppy") == 0;
    }
    seed = strtoull(arguments[2], NULL, 10);
    gcsim_trace_open(arguments[1], strtoul(arguments[3], NULL, 10));
    for (int i = 0; i < STEPS; i++) step();
    collect(1);
    print_graph();
}

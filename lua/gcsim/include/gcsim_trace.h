/* gcsim_trace.h: writes a trace of your VM's heap, for gcsim. It is C99 and C++, for one thread.
 *
 * Include it wherever you call it. In one file, define GCSIM_TRACE_IMPLEMENTATION first.
 *
 * Your VM needs no write barrier. Every K allocations it runs its own marker, which tells of each
 * root and each edge that it sees, and the trace gets those that have changed. Until then a new
 * object is a root. So an object dies up to K allocations late, and never early.
 *
 * gcsim's docs/sizing.md walks through it on a real interpreter, and says how to choose K.
 * This file is part of gcsim, under the MIT licence. */
#ifndef GCSIM_TRACE_H
#define GCSIM_TRACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts a trace, which is written to `path` at exit. Until then, and if `path` is NULL, the other
 * calls do nothing. They also pass over NULL, and any pointer that was not allocated here. */
void gcsim_trace_open(const char *path, unsigned long k);
void gcsim_trace_close(void); /* writes it now */

/* ---- In the allocator ---- */

/* `bytes` includes your header. `kind` is any number, such as a type's tag, to group objects by. */
void gcsim_trace_allocate(void *object, size_t bytes, unsigned kind);
void gcsim_trace_free(const void *object);

/* As realloc: the object may have moved. With no `before`, it is a new one of kind 0. */
void gcsim_trace_resize(void *before, void *after, size_t bytes);

/* ---- In the marker ---- */

/* True after K allocations: mark, or collect, as soon as that is safe. */
int gcsim_trace_is_due(void);

/* Call these before you test the mark, since an edge to a marked object is an edge too. An edge
 * from NULL, or from anything else that was not allocated here, is a root. */
void gcsim_trace_root(const void *object);
void gcsim_trace_edge(const void *from, const void *to);

/* Call this each time that the marker has finished. */
void gcsim_trace_end_marking(void);

/* ---- In a write barrier, in place of gcsim_trace_edge ---- */

/* Call it for every store, also of NULL and into a new object. Slots count from 0. */
void gcsim_trace_write(const void *object, size_t slot, const void *value);

#ifdef __cplusplus
}
#endif
#endif

#if defined(GCSIM_TRACE_IMPLEMENTATION) && !defined(GCSIM_TRACE_IS_IMPLEMENTED)
#define GCSIM_TRACE_IS_IMPLEMENTED

/* Invariant: whatever a line names is reachable in the trace at that line, whatever the VM does.
 *
 * Two facts come too late for the lines that need them: how many slots an object will fill, and
 * whether one that the marker missed will turn up again, as from a weak table. So the lines wait
 * in a temporary file, and get those facts as they are copied out. */

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint32_t GcsimId; /* an object's number in the trace; 0 is none */

typedef struct GcsimIds {
    GcsimId *at;
    size_t count, room;
} GcsimIds;

/* Kept until the VM frees the object. */
typedef struct GcsimObject {
    const void *address;      /* NULL once it is freed */
    struct GcsimObject *next; /* in its bucket */
    size_t bytes;
    unsigned kind;
    GcsimId id;
    GcsimIds slots;    /* as the trace has them */
    GcsimIds edges;    /* as the marker has seen them this time */
    uint32_t unplaced; /* how many edges of one parent to it still need a slot */
    bool is_root;      /* in the trace */
    bool is_lost;      /* a marking missed it, and it has not turned up since */
    bool is_reached, is_wanted_as_root;
} GcsimObject;

/* Kept to the end, for each id. */
typedef struct GcsimEntry {
    GcsimObject *object;
    uint32_t slots;
    uint32_t returns;  /* how often it was lost and turned up again */
    GcsimId successor; /* a resized object is a new one, which succeeds it */
} GcsimEntry;

/* `operation` is that of the trace, or '?' for the loss of an object. */
typedef struct GcsimLine {
    uint32_t operation, id, first, second;
} GcsimLine;

static struct {
    FILE *file, *lines;
    unsigned long k, unmarked, markings;
    bool has_barrier;
    GcsimEntry *entries;
    size_t last_id, entry_room;
    GcsimObject **buckets;
    size_t bucket_count, object_count;
    GcsimIds alive;          /* all that are not lost */
    GcsimIds roots, parents; /* of this marking, in the marker's order */
    GcsimIds stack, spare_slots;
} gcsim_state;

/* ---- Memory and the temporary file ---- */

/* Half a trace would give wrong answers, so a failure ends the program. */
static void gcsim_require(bool succeeded, const char *what) {
    if (succeeded) return;
    fprintf(stderr, "gcsim_trace.h: %s: %s\n", what, strerror(errno));
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

static void *gcsim_zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    gcsim_require(memory != NULL, "cannot keep the trace");
    return memory;
}

/* Makes room in an array for the element at `index`. */
static void *gcsim_grown(void *array, size_t *room, size_t index, size_t size) {
    if (index < *room) return array;
    *room = 2 * index + 2;
    array = realloc(array, *room * size);
    gcsim_require(array != NULL, "cannot keep the trace");
    return array;
}

static void gcsim_push(GcsimIds *ids, GcsimId id) {
    ids->at = (GcsimId *)gcsim_grown(ids->at, &ids->room, ids->count, sizeof id);
    ids->at[ids->count++] = id;
}

static void gcsim_check_limit(uint64_t number) {
    if (number < UINT32_MAX) return;
    errno = ERANGE;
    gcsim_require(false, "sizes, slots and the count of objects must be below 2^32 - 1");
}

static void gcsim_note(char operation, GcsimId id, size_t first, size_t second) {
    GcsimLine line = {(uint32_t)operation, id, (uint32_t)first, (uint32_t)second};
    gcsim_require(fwrite(&line, sizeof line, 1, gcsim_state.lines) == 1,
                  "cannot write a temporary file");
}

/* ---- Finding objects ---- */

/* The link to the object at an address, or else the end of its bucket. */
static GcsimObject **gcsim_link(const void *address) {
    uint64_t hash = (uint64_t)(uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    GcsimObject **link = &gcsim_state.buckets[hash & (gcsim_state.bucket_count - 1)];
    while (*link && (*link)->address != address) link = &(*link)->next;
    return link;
}

static GcsimObject *gcsim_at(const void *address) {
    return gcsim_state.file && address ? *gcsim_link(address) : NULL;
}

static void gcsim_double_buckets(void) {
    GcsimObject **old = gcsim_state.buckets;
    size_t count = gcsim_state.bucket_count;
    gcsim_state.bucket_count = count ? 2 * count : 1024;
    gcsim_state.buckets = (GcsimObject **)gcsim_zeros(gcsim_state.bucket_count, sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        while (old[i]) {
            GcsimObject *object = old[i];
            old[i] = object->next;
            object->next = NULL;
            *gcsim_link(object->address) = object;
        }
    }
    free(old);
}

static void gcsim_enter(GcsimObject *object, const void *address) {
    gcsim_trace_free(address); /* whatever lay there has gone, whether or not the VM said so */
    if (++gcsim_state.object_count > gcsim_state.bucket_count) gcsim_double_buckets();
    object->address = address;
    object->next = NULL;
    *gcsim_link(address) = object;
}

static void gcsim_remove(GcsimObject *object) {
    *gcsim_link(object->address) = object->next;
    object->address = NULL;
    gcsim_state.object_count--;
}

static GcsimObject *gcsim_object(GcsimId id) {
    return gcsim_state.entries[id].object;
}

/* What an id has become: NULL if it is freed. */
static GcsimObject *gcsim_present(GcsimId id) {
    while (gcsim_state.entries[id].successor) id = gcsim_state.entries[id].successor;
    GcsimObject *object = gcsim_object(id);
    return object && object->address ? object : NULL;
}

static void gcsim_forget(GcsimObject *object) {
    gcsim_state.entries[object->id].object = NULL;
    free(object->slots.at);
    free(object->edges.at);
    free(object);
}

/* ---- Changing the trace's graph ---- */

static void gcsim_set_root(GcsimObject *object, bool is_root) {
    if (object->is_root != is_root) gcsim_note(is_root ? '+' : '-', object->id, 0, 0);
    object->is_root = is_root;
}

/* Something that the marker cannot see must have held it. So the line of its loss makes it a root,
 * as it now has been all along. */
static void gcsim_recover(GcsimObject *object) {
    if (!object->is_lost) return;
    object->is_lost = false;
    object->is_root = true;
    gcsim_state.entries[object->id].returns++;
    gcsim_push(&gcsim_state.alive, object->id);
}

static void gcsim_set_slot(GcsimObject *object, size_t slot, GcsimId target) {
    gcsim_check_limit(slot);
    while (object->slots.count <= slot) gcsim_push(&object->slots, 0);
    gcsim_state.entries[object->id].slots = (uint32_t)object->slots.count;
    object->slots.at[slot] = target;
    gcsim_note('w', object->id, slot, target);
}

/* ---- The allocator's hooks ---- */

static GcsimObject *gcsim_new(const void *address, size_t bytes, unsigned kind) {
    size_t id = ++gcsim_state.last_id;
    gcsim_check_limit(id);
    gcsim_check_limit(bytes);
    gcsim_state.entries = (GcsimEntry *)gcsim_grown(gcsim_state.entries, &gcsim_state.entry_room,
                                                    id, sizeof(GcsimEntry));
    GcsimObject *object = (GcsimObject *)gcsim_zeros(1, sizeof *object);
    GcsimEntry entry = {object, 0, 0, 0};
    gcsim_state.entries[id] = entry;
    object->id = (GcsimId)id;
    object->bytes = bytes;
    object->kind = kind;
    gcsim_enter(object, address);
    gcsim_push(&gcsim_state.alive, object->id);
    gcsim_state.unmarked++;
    gcsim_note('a', object->id, bytes, kind);
    gcsim_set_root(object, true);
    return object;
}

/* For one that the VM has freed. What its slots hold may have gone to a root that only the next
 * marking will show, so an object with slots stays until then. */
static void gcsim_release(GcsimObject *object) {
    if (object->is_lost)
        gcsim_forget(object);
    else if (object->slots.count == 0)
        gcsim_set_root(object, false);
}

void gcsim_trace_allocate(void *object, size_t bytes, unsigned kind) {
    if (gcsim_state.file && object) gcsim_new(object, bytes, kind);
}

void gcsim_trace_free(const void *object) {
    GcsimObject *freed = gcsim_at(object);
    if (!freed) return;
    gcsim_remove(freed);
    gcsim_release(freed);
}

static void gcsim_move_slots(GcsimObject *from, GcsimObject *to) {
    for (size_t i = 0; i < from->slots.count; i++) {
        GcsimObject *target = gcsim_present(from->slots.at[i]);
        if (!target) continue;
        gcsim_recover(target);
        gcsim_set_slot(to, i, target->id);
    }
}

void gcsim_trace_resize(void *before, void *after, size_t bytes) {
    GcsimObject *old = gcsim_at(before);
    if (bytes == 0) {
        gcsim_trace_free(before);
    } else if (!before) {
        gcsim_trace_allocate(after, bytes, 0);
    } else if (old && after && bytes == old->bytes) {
        gcsim_remove(old);
        gcsim_enter(old, after);
    } else if (old && after) {
        gcsim_recover(old);
        gcsim_remove(old);
        GcsimObject *resized = gcsim_new(after, bytes, old->kind);
        gcsim_state.entries[old->id].successor = resized->id;
        if (gcsim_state.has_barrier) gcsim_move_slots(old, resized);
        gcsim_release(old);
    }
}

/* ---- The marker's hooks, and the barrier's ---- */

int gcsim_trace_is_due(void) {
    return gcsim_state.file && gcsim_state.unmarked >= gcsim_state.k;
}

void gcsim_trace_root(const void *object) {
    gcsim_trace_edge(NULL, object);
}

void gcsim_trace_edge(const void *from, const void *to) {
    GcsimObject *parent = gcsim_at(from), *child = gcsim_at(to);
    if (!child) return;
    if (parent && parent->edges.count == 0) gcsim_push(&gcsim_state.parents, parent->id);
    gcsim_push(parent ? &parent->edges : &gcsim_state.roots, child->id);
}

void gcsim_trace_write(const void *object, size_t slot, const void *value) {
    GcsimObject *parent = gcsim_at(object), *child = gcsim_at(value);
    if (!parent) return;
    gcsim_state.has_barrier = true;
    gcsim_recover(parent);
    if (child) gcsim_recover(child);
    GcsimObject *old = slot < parent->slots.count ? gcsim_object(parent->slots.at[slot]) : NULL;
    if (old && old != child) { /* it may have gone to a root, which the next marking will show */
        gcsim_recover(old);
        gcsim_set_root(old, true);
    }
    gcsim_set_slot(parent, slot, child ? child->id : 0);
}

/* ---- After a marking ---- */

/* An edge that was there last time keeps its slot, so the marker's order causes no writes. */
static void gcsim_match_slots_to_edges(GcsimObject *parent) {
    GcsimIds *slots = &parent->slots, *edges = &parent->edges, *spare = &gcsim_state.spare_slots;
    size_t next = 0;
    for (size_t i = 0; i < edges->count; i++) gcsim_object(edges->at[i])->unplaced++;
    for (size_t i = 0; i < slots->count; i++) {
        GcsimObject *target = gcsim_object(slots->at[i]);
        if (target && target->unplaced > 0)
            target->unplaced--;
        else
            gcsim_push(spare, (GcsimId)i);
    }
    for (size_t i = 0; i < edges->count; i++) {
        GcsimObject *target = gcsim_object(edges->at[i]);
        if (target->unplaced == 0) continue;
        target->unplaced--;
        gcsim_set_slot(parent, next < spare->count ? spare->at[next++] : slots->count, target->id);
    }
    for (; next < spare->count; next++)
        if (slots->at[spare->at[next]] != 0) gcsim_set_slot(parent, spare->at[next], 0);
    spare->count = 0;
}

/* Brings each of these ids up to date, and drops those of freed objects. */
static void gcsim_keep_present(GcsimIds *ids) {
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        GcsimObject *object = gcsim_present(ids->at[i]);
        if (object) ids->at[kept++] = object->id;
    }
    ids->count = kept;
}

static void gcsim_update_slots(GcsimObject *parent) {
    if (!gcsim_state.has_barrier) {
        gcsim_keep_present(&parent->edges);
        gcsim_match_slots_to_edges(parent);
        return;
    }
    for (size_t i = 0; i < parent->slots.count; i++) { /* no barrier tells of a resize */
        GcsimObject *target = gcsim_present(parent->slots.at[i]);
        GcsimId id = target ? target->id : 0;
        if (id != parent->slots.at[i]) gcsim_set_slot(parent, i, id);
    }
}

static void gcsim_reach(GcsimObject *object) {
    if (!object || object->is_reached) return;
    object->is_reached = true;
    gcsim_recover(object);
    gcsim_push(&gcsim_state.stack, object->id);
}

static void gcsim_walk_from(GcsimObject *root) {
    root->is_wanted_as_root = true;
    gcsim_reach(root);
    while (gcsim_state.stack.count > 0) {
        GcsimObject *parent = gcsim_object(gcsim_state.stack.at[--gcsim_state.stack.count]);
        gcsim_update_slots(parent);
        for (size_t i = 0; i < parent->slots.count; i++)
            gcsim_reach(gcsim_object(parent->slots.at[i]));
    }
}

/* A parent that no root leads to was reached by the marker all the same, so it is a root too. */
static void gcsim_walk(void) {
    GcsimIds *roots = &gcsim_state.roots, *parents = &gcsim_state.parents;
    gcsim_keep_present(roots);
    for (size_t i = 0; i < roots->count; i++) gcsim_walk_from(gcsim_object(roots->at[i]));
    for (size_t i = 0; i < parents->count; i++) {
        GcsimObject *parent = gcsim_object(parents->at[i]);
        if (!parent) continue;
        if (parent->address && !parent->is_reached) gcsim_walk_from(parent);
        parent->edges.count = 0;
    }
    roots->count = parents->count = 0;
}

static void gcsim_settle_roots(void) {
    GcsimIds *alive = &gcsim_state.alive;
    size_t kept = 0;
    for (size_t i = 0; i < alive->count; i++) {
        GcsimObject *object = gcsim_object(alive->at[i]);
        object->is_lost = !object->is_reached;
        if (object->is_lost && object->address) gcsim_note('?', object->id, 0, 0);
        gcsim_set_root(object, object->is_wanted_as_root);
        object->is_reached = object->is_wanted_as_root = false;
        if (!object->is_lost) alive->at[kept++] = object->id;
        if (!object->address) gcsim_forget(object);
    }
    alive->count = kept;
}

/* The changes come in no real order. A lock keeps counts from freeing what is only moving. */
void gcsim_trace_end_marking(void) {
    if (!gcsim_state.file) return;
    gcsim_note('x', 0, 1, 0);
    gcsim_walk();
    gcsim_settle_roots();
    gcsim_note('x', 0, 0, 0);
    gcsim_state.unmarked = 0;
    gcsim_state.markings++;
}

/* ---- The file ---- */

static void gcsim_print(FILE *file, GcsimLine line) {
    GcsimEntry *entry = &gcsim_state.entries[line.id];
    unsigned long id = line.id, first = line.first, second = line.second, slots = entry->slots;
    if (line.operation == '?' && entry->returns > 0) {
        entry->returns--;
        line.operation = '+';
    }
    switch (line.operation) {
    case 'a': fprintf(file, "a T1 O%lu S%lu N%lu C%lu\n", id, first, slots, second); break;
    case 'w': fprintf(file, "w T1 P%lu #%lu O%lu\n", id, first, second); break;
    case '+': fprintf(file, "+ T1 O%lu\n", id); break;
    case '-': fprintf(file, "- T1 O%lu\n", id); break;
    case 'x': fprintf(file, "x T1 L%lu\n", first); break;
    default: break;
    }
}

static void gcsim_copy_out(FILE *file, FILE *lines) {
    gcsim_require(fseek(lines, 0, SEEK_SET) == 0, "cannot write a temporary file");
    fprintf(file, "%% Written by gcsim_trace.h: %lu objects, K = %lu, %lu markings\n",
            (unsigned long)gcsim_state.last_id, gcsim_state.k, gcsim_state.markings);
    for (GcsimLine line; fread(&line, sizeof line, 1, lines) == 1;) gcsim_print(file, line);
    gcsim_require(!ferror(lines) && fclose(lines) == 0, "cannot read a temporary file");
    gcsim_require(!ferror(file) && fclose(file) == 0, "cannot write the trace");
}

void gcsim_trace_close(void) {
    if (!gcsim_state.file) return;
    if (gcsim_state.markings == 0 && gcsim_trace_is_due())
        fputs("gcsim_trace.h: gcsim_trace_end_marking was never called, so the trace has no edges, "
              "and an object lives until it is freed\n",
              stderr);
    gcsim_copy_out(gcsim_state.file, gcsim_state.lines);
    for (size_t id = 1; id <= gcsim_state.last_id; id++)
        if (gcsim_state.entries[id].object) gcsim_forget(gcsim_state.entries[id].object);
    void *arrays[] = {gcsim_state.entries,       gcsim_state.buckets,    gcsim_state.alive.at,
                      gcsim_state.roots.at,      gcsim_state.parents.at, gcsim_state.stack.at,
                      gcsim_state.spare_slots.at};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    memset(&gcsim_state, 0, sizeof gcsim_state);
}

void gcsim_trace_open(const char *path, unsigned long k) {
    gcsim_trace_close();
    if (!path) return;
    gcsim_state.lines = tmpfile();
    gcsim_require(gcsim_state.lines != NULL, "cannot make a temporary file");
    gcsim_state.file = fopen(path, "w");
    gcsim_require(gcsim_state.file != NULL, path);
    gcsim_state.k = k > 0 ? k : 1;
    gcsim_state.entries = (GcsimEntry *)gcsim_zeros(1, sizeof(GcsimEntry)); /* for the id 0 */
    gcsim_double_buckets();
    atexit(gcsim_trace_close);
}

#endif

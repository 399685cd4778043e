/* Where imported objects came from: their labels, the names of their slots and their ids in a file.
 *
 * One import allocates consecutive ids, so all this is kept by id, where no collector sees it. */
#ifndef GCSIM_ORIGINS_H
#define GCSIM_ORIGINS_H

#include "core/formats/graph.h"
#include "core/formats/id_map.h"

#define NO_CLASS UINT64_MAX

/* An object of a trace. */
typedef struct Traced {
    uint64_t id, file_id, class;
} Traced;

/* One import. A graph has `names`, and a trace has `traced`. */
typedef struct Origin {
    uint64_t first_id, count;
    Names names;
    Buffer traced; /* in order of id; freed objects are dropped from time to time */
    size_t traced_count;
    IdMap ids;        /* by the file's id; a graph's is filled at the first search */
    bool has_handles; /* so that vm_find finds its objects */
    bool is_in_use;
} Origin;

/* All zeros is empty. */
typedef struct Origins {
    Buffer list; /* in order of id */
    size_t count;
    uint64_t unchecked_bytes; /* added since the last search for origins that have no objects */
} Origins;

Origins *origins_of(const Vm *vm); /* NULL before the first origins_reserve */

/* Drops the origins whose objects are all freed, as often as that is cheap. */
void origins_prune(Vm *vm);

/* Starts an origin, which takes over the names. Reserve first, and then it cannot fail. */
Status origins_reserve(Vm *vm);
Origin *origins_add(Origins *origins, uint64_t first_id, Names *names);

/* Enters the object that a trace has just allocated. */
Status origins_add_traced(Vm *vm, Origin *origin, Traced traced);

/* Each is NULL if the object did not come from an import, from a graph, or from a trace. */
const Origin *origin_of(const Origins *origins, uint64_t id);
const Names *origin_names(const Origins *origins, uint64_t id, size_t *node);
const Traced *origin_traced(const Origins *origins, uint64_t id);

#endif

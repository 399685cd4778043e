#include "core/formats/origins.h"

#include <stdlib.h>

#include "core/vm/vm.h"

static void close_origins(void *part);
static const PartKind origins_part = {sizeof(Origins), close_origins};

Origins *origins_of(const Vm *vm) {
    return vm_part(vm, &origins_part);
}

static Origin *origin_at(const Origins *origins, size_t index) {
    return (Origin *)origins->list.data + index;
}

static int compare_to_origin(const void *key, const void *entry) {
    uint64_t id = *(const uint64_t *)key;
    const Origin *origin = entry;
    return id < origin->first_id ? -1 : id - origin->first_id >= origin->count;
}

static Origin *search(const Origins *origins, uint64_t id) {
    if (!origins || origins->count == 0) return NULL;
    return bsearch(&id, origins->list.data, origins->count, sizeof(Origin), compare_to_origin);
}

const Origin *origin_of(const Origins *origins, uint64_t id) {
    return search(origins, id);
}

const Names *origin_names(const Origins *origins, uint64_t id, size_t *node) {
    const Origin *origin = search(origins, id);
    if (!origin || !origin->names.labels.data) return NULL;
    *node = id - origin->first_id;
    return &origin->names;
}

/* ---- Adding and dropping ---- */

Status origins_reserve(Vm *vm) {
    Origins *origins = vm_add_part(vm, &origins_part);
    if (!origins) return STATUS_NO_MEMORY;
    origins_prune(vm);
    bool reserved = buffer_reserve(&origins->list, (origins->count + 1) * sizeof(Origin));
    return reserved ? STATUS_OK : STATUS_NO_MEMORY;
}

Origin *origins_add(Origins *origins, uint64_t first_id, Names *names) {
    Origin *origin = origin_at(origins, origins->count++);
    *origin = (Origin){.first_id = first_id, .names = *names};
    origins->unchecked_bytes += sizeof(Origin) + names_bytes(names);
    *names = (Names){0};
    return origin;
}

static void origin_free(Origin *origin) {
    names_free(&origin->names);
    buffer_free(&origin->traced);
    id_map_free(&origin->ids);
}

void origins_prune(Vm *vm) {
    Origins *origins = origins_of(vm);
    if (!origins || origins->count == 0 || origins->unchecked_bytes < vm_count(vm)) return;
    origins->unchecked_bytes = 0;
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        Origin *origin = search(origins, vm_id(vm, object));
        if (origin) origin->is_in_use = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < origins->count; i++) {
        Origin *origin = origin_at(origins, i);
        if (!origin->is_in_use) {
            origin_free(origin);
            continue;
        }
        origin->is_in_use = false;
        *origin_at(origins, kept++) = *origin;
    }
    origins->count = kept;
}

static void close_origins(void *part) {
    Origins *origins = part;
    while (origins->count > 0) origin_free(origin_at(origins, --origins->count));
    buffer_free(&origins->list);
}

/* ---- Traces ---- */

static void drop_freed(Origin *origin, const Vm *vm) {
    Traced *traced = origin->traced.data;
    size_t kept = 0;
    for (size_t i = 0; i < origin->traced_count; i++) {
        if (vm_find(vm, traced[i].id) != NIL)
            traced[kept++] = traced[i];
        else if (id_map_get(&origin->ids, traced[i].file_id) == traced[i].id) /* not given again */
            id_map_remove(&origin->ids, traced[i].file_id);
    }
    origin->traced_count = kept;
}

Status origins_add_traced(Vm *vm, Origin *origin, Traced traced) {
    enum { SLACK = 1024 };
    /* By then half of them are freed, which pays for the pass. */
    if (origin->traced_count >= 2 * vm_count(vm) + SLACK) drop_freed(origin, vm);
    if (!buffer_reserve(&origin->traced, (origin->traced_count + 1) * sizeof(Traced)) ||
        !id_map_put(&origin->ids, traced.file_id, traced.id))
        return STATUS_NO_MEMORY;
    ((Traced *)origin->traced.data)[origin->traced_count++] = traced;
    origin->count++;
    origins_of(vm)->unchecked_bytes += sizeof(Traced);
    return STATUS_OK;
}

static int compare_to_traced(const void *key, const void *entry) {
    uint64_t id = *(const uint64_t *)key, other = ((const Traced *)entry)->id;
    return (id > other) - (id < other);
}

const Traced *origin_traced(const Origins *origins, uint64_t id) {
    const Origin *origin = search(origins, id);
    if (!origin || origin->traced_count == 0) return NULL;
    return bsearch(&id, origin->traced.data, origin->traced_count, sizeof(Traced),
                   compare_to_traced);
}

/* ---- From a file's id to its object ---- */

static Status index_graph(Origin *origin, Vm *vm) {
    const uint64_t *file_ids = origin->names.file_ids.data;
    for (size_t i = 0; i < origin->count; i++) {
        if (id_map_put(&origin->ids, file_ids[i], origin->first_id + i)) continue;
        id_map_free(&origin->ids);
        return STATUS_NO_MEMORY;
    }
    if (origin->has_handles) return STATUS_OK;
    FOR_EACH_OBJECT(object, &vm->heap, 0) {
        if (vm_id(vm, object) - origin->first_id < origin->count) handles_track(&vm->heap, object);
    }
    return STATUS_OK;
}

Status vm_find_imported(Vm *vm, uint64_t file_id, Ref *object) {
    const Origins *origins = origins_of(vm);
    *object = NIL;
    for (size_t i = origins ? origins->count : 0; i > 0 && *object == NIL; i--) {
        Origin *origin = origin_at(origins, i - 1);
        if (origin->names.file_ids.data && origin->ids.count == 0) TRY(index_graph(origin, vm));
        uint64_t id = id_map_get(&origin->ids, file_id);
        if (id != 0) *object = vm_find(vm, id);
    }
    return STATUS_OK;
}

#include "core/vm/roots.h"

#include "core/vm/vm.h"

typedef struct Entry {
    RootKind kind;
    RootId id;
    uint64_t first, second;
} Entry;

static uint32_t *position_of(const Roots *roots, RootId id) {
    return (uint32_t *)roots->positions.data + id;
}

static Ref *ref_of(const Roots *roots, RootId id) {
    return (Ref *)roots->table.data + *position_of(roots, id);
}

RootSet root_set(Roots *roots) {
    return (RootSet){.spans = {
                         [SPAN_TABLE] = {roots->table.data, roots->table_size},
                         [SPAN_STACK] = {roots->stack.data, roots->height},
                         [SPAN_OPERANDS] = {roots->operands, OPERANDS},
                     }};
}

RootId root_id_at(const Roots *roots, size_t position) {
    return ((const Entry *)roots->entries.data)[position].id;
}

Status roots_reserve(Roots *roots, size_t count) {
    size_t size = roots->table_size + count;
    bool reserved = size <= MAX_CELLS &&
                    buffer_reserve_in_small_pages(&roots->table, size * sizeof(Ref)) &&
                    buffer_reserve_in_small_pages(&roots->entries, size * sizeof(Entry)) &&
                    buffer_reserve_in_small_pages(&roots->positions, (size + 1) * sizeof(uint32_t));
    return reserved ? STATUS_OK : STATUS_NO_MEMORY;
}

Status vm_add_root(Vm *vm, Root root, RootId *id) {
    Roots *roots = &vm->roots;
    TRY(roots_reserve(roots, 1));
    if (roots->first_free_id != NO_ROOT) {
        *id = roots->first_free_id;
        roots->first_free_id = *position_of(roots, *id);
    } else {
        *id = ++roots->last_id;
    }
    if (root.kind == ROOT_NAMED) root.first = *id;
    size_t position = roots->table_size++;
    *position_of(roots, *id) = (uint32_t)position;
    ((Entry *)roots->entries.data)[position] = (Entry){root.kind, *id, root.first, root.second};
    *ref_of(roots, *id) = NIL;
    vm_write_root(vm, *id, root.ref);
    return STATUS_OK;
}

static void swap_roots(const Roots *roots, uint32_t first, uint32_t second) {
    Ref *refs = roots->table.data, ref = refs[first];
    Entry *entries = roots->entries.data, entry = entries[first];
    refs[first] = refs[second];
    entries[first] = entries[second];
    refs[second] = ref;
    entries[second] = entry;
    *position_of(roots, entries[first].id) = first;
    *position_of(roots, entries[second].id) = second;
}

void vm_write_root(Vm *vm, RootId id, Ref value) {
    Roots *roots = &vm->roots;
    uint32_t position = *position_of(roots, id);
    if (position < roots->old_roots) swap_roots(roots, position, (uint32_t)--roots->old_roots);
    store_root(vm, ref_of(roots, id), value);
}

/* The last root fills the gap. It only moves down, so a scan from the top cannot miss it. */
void vm_remove_root(Vm *vm, RootId id) {
    Roots *roots = &vm->roots;
    vm_write_root(vm, id, NIL);
    swap_roots(roots, *position_of(roots, id), (uint32_t)--roots->table_size);
    *position_of(roots, id) = roots->first_free_id;
    roots->first_free_id = id;
}

Ref vm_root(const Vm *vm, RootId id) {
    return *ref_of(&vm->roots, id);
}

bool vm_root_at(const Vm *vm, size_t index, Root *root) {
    const Roots *roots = &vm->roots;
    if (index < roots->table_size) {
        const Entry *entry = (Entry *)roots->entries.data + index;
        *root = (Root){entry->kind, vm_root(vm, entry->id), entry->first, entry->second};
        return true;
    }
    index -= roots->table_size;
    if (index < roots->height) {
        *root = (Root){.kind = ROOT_STACK, .ref = vm_peek(vm, index + 1), .first = index + 1};
        return true;
    }
    index -= roots->height;
    if (index >= OPERANDS) return false;
    *root = (Root){.kind = ROOT_OPERAND, .ref = roots->operands[index]};
    return true;
}

/* Leaves room for one more, which a call may have reserved before it collected. */
bool roots_trim(Roots *roots, Budget *budget) {
    return buffer_trim_within(&roots->stack, (roots->height + 1) * sizeof(Ref), budget) &&
           buffer_trim_within(&roots->table, (roots->table_size + 1) * sizeof(Ref), budget) &&
           buffer_trim_within(&roots->entries, (roots->table_size + 1) * sizeof(Entry), budget);
}

void roots_close(Roots *roots) {
    buffer_free(&roots->stack);
    buffer_free(&roots->table);
    buffer_free(&roots->entries);
    buffer_free(&roots->positions);
}

/* Retained sizes nest: each link of a list retains the rest. So an object adds to its label's only
 * if no object with the same label dominates it, as in DevTools' summary. */
#include "core/survey/census.h"

#include <stdlib.h>

#include "core/inspect/dominators.h"

static Status find_total(const Vm *vm, Census *census, Ref object, LabelTotal **total) {
    Caption sort;
    uint32_t label;
    vm_imported_sort(vm, vm_id(vm, object), &sort);
    if (!sort.text.bytes) sort.text = text_of(kind_names[kind_of(object)]);
    TRY(strings_intern(&census->labels, sort.text, &label));
    if (!buffer_reserve(&census->totals, census->labels.count * sizeof(LabelTotal)))
        return STATUS_NO_MEMORY;
    *total = (LabelTotal *)census->totals.data + label;
    (*total)->label = label;
    return STATUS_OK;
}

static Status add_up(const Vm *vm, Census *census, const Dominators *tree, const uint32_t *order) {
    for (uint32_t place = 1; place < tree->count; place++) {
        Ref object = ((const Ref *)tree->objects.data)[order[place]];
        Tally retained = ((const Tally *)tree->retained.data)[order[place]];
        LabelTotal *total;
        TRY(find_total(vm, census, object, &total));
        total->objects++;
        total->bytes += vm_bytes(vm, object);
        if (place < total->counted_until) continue;
        total->retained_objects += retained.objects;
        total->retained_bytes += retained.bytes;
        total->counted_until = place + retained.objects;
    }
    return STATUS_OK;
}

static int largest_first(const void *a, const void *b) {
    const LabelTotal *first = a, *second = b;
    if (first->retained_bytes != second->retained_bytes)
        return first->retained_bytes > second->retained_bytes ? -1 : 1;
    return (first->label > second->label) - (first->label < second->label);
}

Status census_take(const Vm *vm, Census *census) {
    Dominators tree = {0};
    Buffer order = {0};
    Status status = dominators_build(vm, &tree);
    if (status == STATUS_OK) status = dominators_preorder(&tree, &order);
    if (status == STATUS_OK) status = add_up(vm, census, &tree, order.data);
    buffer_free(&order);
    dominators_free(&tree);
    if (status == STATUS_OK && census->labels.count > 0)
        qsort(census->totals.data, census->labels.count, sizeof(LabelTotal), largest_first);
    return status;
}

void census_free(Census *census) {
    strings_free(&census->labels);
    buffer_free(&census->totals);
}

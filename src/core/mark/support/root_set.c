#include "core/mark/support/root_set.h"

static Via describe_remembered(const Heap *heap, uint32_t word) {
    const Ref *slot = (const Ref *)heap->cells.data + word;
    size_t cell = word * sizeof(Ref) / CELL_BYTES;
    while (!(group_objects(heap_group(heap, cell / GROUP_CELLS)) & bit_at(cell))) cell--;
    Ref owner = heap_object_at(heap, cell);
    return because_of_slot(REASON_REMEMBERED, owner, (uint32_t)(slot - heap_slots(heap, owner).at));
}

Via describe_root(const Heap *heap, const RootSet *roots, size_t span, size_t index) {
    uint32_t position = (uint32_t)(roots->skipped[span] + index);
    if (span == SPAN_REMEMBERED) return describe_remembered(heap, roots->remembered_slots[index]);
    if (span == SPAN_OPERANDS) return because(REASON_OPERAND);
    if (span == SPAN_STACK) return because_of_slot(REASON_STACK, NIL, position);

    const Ref *table = roots->spans[span].refs - roots->skipped[span];
    uint32_t before = 0;
    for (uint32_t i = 0; i < position; i++) before += table[i] != NIL;
    return because_of_slot(REASON_ROOT, NIL, before);
}

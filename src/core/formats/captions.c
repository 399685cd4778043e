/* What an imported object and its slots were called where they came from. */
#include <inttypes.h>
#include <stdio.h>

#include "core/vm/vm.h"

static void quote(Caption *caption, const Strings *strings, uint32_t index) {
    *caption = (Caption){.text = strings_at(strings, index), .is_json = strings->is_json};
}

static void append_number(Caption *caption, const char *before, uint64_t number,
                          const char *after) {
    size_t used = caption->text.length;
    used += (size_t)snprintf(caption->spare + used, sizeof caption->spare - used, "%s%" PRIu64 "%s",
                             before, number, after);
    caption->text = (Text){caption->spare, used};
}

void vm_imported_label(const Vm *vm, uint64_t id, Caption *label) {
    *label = (Caption){0};
    const Origin *origin = origin_of(&vm->origins, id);
    if (!origin) return;
    const uint32_t *labels = origin->names.labels.data;
    const Traced *traced = origin_traced(origin, id);
    if (labels) quote(label, &origin->names.strings, labels[id - origin->first_id]);
    if (traced) append_number(label, "O", traced->file_id, "");
    if (traced && traced->class != NO_CLASS) append_number(label, " C", traced->class, "");
}

void vm_imported_slot_name(const Vm *vm, uint64_t id, uint32_t slot, Caption *name) {
    *name = (Caption){0};
    const Origin *origin = origin_of(&vm->origins, id);
    if (!origin || !origin->names.edge_names.data) return;
    const Names *names = &origin->names;
    size_t edge = (size_t)first_edge(names, id - origin->first_id) + slot;
    uint32_t number = ((const uint32_t *)names->edge_names.data)[edge];
    switch (((const uint8_t *)names->edge_kinds.data)[edge]) {
    case EDGE_UNNAMED: break;
    case EDGE_NUMBERED: append_number(name, "[", number, "]"); break;
    default: quote(name, &names->strings, number);
    }
}

bool vm_file_id(const Vm *vm, uint64_t id, uint64_t *file_id) {
    const Origin *origin = origin_of(&vm->origins, id);
    if (!origin) return false;
    const uint64_t *file_ids = origin->names.file_ids.data;
    const Traced *traced = origin_traced(origin, id);
    if (file_ids) *file_id = file_ids[id - origin->first_id];
    if (traced) *file_id = traced->file_id;
    return file_ids || traced;
}

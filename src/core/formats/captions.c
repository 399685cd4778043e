/* What an imported object and its slots were called where they came from. */
#include <inttypes.h>

#include "core/formats/origins.h"
#include "core/vm/vm.h"

static void append_number(Caption *caption, const char *before, uint64_t number,
                          const char *after) {
    size_t used = caption->text.length;
    used += (size_t)snprintf(caption->spare + used, sizeof caption->spare - used, "%s%" PRIu64 "%s",
                             before, number, after);
    caption->text = (Text){caption->spare, used};
}

void vm_imported_label(const Vm *vm, uint64_t id, Caption *label) {
    size_t node;
    const Names *names = origin_names(origins_of(vm), id, &node);
    const Traced *traced = names ? NULL : origin_traced(origins_of(vm), id);
    *label = (Caption){0};
    if (names) label->text = strings_at(&names->strings, *node_label(names, node));
    if (traced) append_number(label, "O", traced->file_id, "");
    if (traced && traced->class != NO_CLASS) append_number(label, " C", traced->class, "");
}

void vm_imported_sort(const Vm *vm, uint64_t id, Caption *sort) {
    const Traced *traced = origin_traced(origins_of(vm), id);
    *sort = (Caption){0};
    if (!traced)
        vm_imported_label(vm, id, sort);
    else if (traced->class == NO_CLASS)
        sort->text = text_of("(no class)");
    else
        append_number(sort, "C", traced->class, "");
}

static bool is_blank(Text text) {
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.bytes[i] > ' ') return false;
    return true;
}

/* A blank name would leave a gap in a chain, so it counts as none. */
void vm_imported_slot_name(const Vm *vm, uint64_t id, uint32_t slot, Caption *name) {
    size_t node;
    const Names *names = origin_names(origins_of(vm), id, &node);
    *name = (Caption){0};
    if (!names) return;
    size_t edge = (size_t)first_edge(names, node) + slot;
    if (is_numbered(edge_type(names, edge))) {
        append_number(name, "[", edge_name(names, edge), "]");
    } else if (edge_type(names, edge) != EDGE_UNNAMED) {
        Text text = strings_at(&names->strings, edge_name(names, edge));
        if (!is_blank(text)) name->text = text;
    }
}

bool vm_file_id(const Vm *vm, uint64_t id, uint64_t *file_id) {
    size_t node;
    const Names *names = origin_names(origins_of(vm), id, &node);
    if (names && names->file_ids.data) {
        *file_id = *node_file_id(names, node);
        return true;
    }
    const Traced *traced = origin_traced(origins_of(vm), id);
    if (traced) *file_id = traced->file_id;
    return traced != NULL;
}

void root_caption(Root root, Caption *name) {
    *name = (Caption){0};
    switch (root.kind) {
    case ROOT_NAMED: break;
    case ROOT_STACK: append_number(name, "stack[", root.first, "]"); break;
    case ROOT_OPERAND: name->text = text_of("(operand)"); break;
    case ROOT_FINALIZER: name->text = text_of("(finalizer)"); break;
    case ROOT_REMEMBERED: name->text = text_of("(remembered set)"); break;
    case ROOT_THREAD: append_number(name, "(thread T", root.first, ")"); break;
    case ROOT_STATIC:
        append_number(name, "(static C", root.first, "");
        append_number(name, " F", root.second, ")");
        break;
    }
}

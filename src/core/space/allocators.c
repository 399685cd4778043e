/* The table of allocators. To add one, write its file and name it here. */
#include "core/space/space.h"

extern const Allocator size_class_allocator, first_fit_allocator, best_fit_allocator,
    next_fit_allocator;

const Allocator *allocator_at(int index) {
    static const Allocator *const table[] = {&size_class_allocator, &first_fit_allocator,
                                             &best_fit_allocator, &next_fit_allocator};
    return (size_t)index < COUNT_OF(table) ? table[index] : NULL;
}

const Choice *allocator_choice(int index) {
    return allocator_at(index) ? &allocator_at(index)->choice : NULL;
}

bool space_open(Space *space, const Allocator *allocator, uint64_t size, uint64_t alignment) {
    *space = (Space){.allocator = allocator, .size = size, .alignment = alignment};
    return !allocator->open || allocator->open(space);
}

void space_close(Space *space) {
    holes_free(&space->holes);
    holes_free(&space->holes_by_size);
    for (size_t i = 0; i < space->classes.size / sizeof(Holes); i++)
        holes_free((Holes *)space->classes.data + i);
    buffer_free(&space->classes);
}

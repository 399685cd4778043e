/* The table of allocators, and what all spaces do alike. To add an allocator, write its file and
 * name it here. */
#include "core/space/spaces.h"

extern const SpaceKind first_fit_space, best_fit_space, next_fit_space;

const SpaceKind *allocator_at(int index) {
    static const SpaceKind *const table[] = {&size_class_space, &first_fit_space, &best_fit_space,
                                             &next_fit_space};
    return (size_t)index < COUNT_OF(table) ? table[index] : NULL;
}

const Choice *allocator_choice(int index) {
    return allocator_at(index) ? &allocator_at(index)->choice : NULL;
}

void space_take_back(Space *space, Run run) {
    space_settle(space);
    space->occupied -= run.size;
    if (space->kind->take_back)
        space->kind->take_back(space, run);
    else if (space->kind->release)
        space->kind->release(space, &run, 1);
    else
        space->cursor.start = run.start;
}

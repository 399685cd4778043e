/* The four benchmark graphs. Pair i of the reservation lies in cell `first + i`. */
#include "core/vm/vm.h"

enum { SHAPE_LIST, SHAPE_TREE, SHAPE_SHUFFLED, SHAPE_RANDOM, SHAPES };

const Choice *shape_choice(int index) {
    static const Choice shapes[SHAPES] = {
        [SHAPE_LIST] = {"list", "A list through the right slots, in order of address"},
        [SHAPE_TREE] = {"tree", "A balanced tree, laid out in preorder"},
        [SHAPE_SHUFFLED] = {"shuffled", "That tree, with its pairs scattered"},
        [SHAPE_RANDOM] = {"random", "The scattered tree, with a random pair in each nil slot"},
    };
    return index < SHAPES ? &shapes[index] : NULL;
}

typedef struct Builder {
    const Heap *heap;
    Cell first;
    uint32_t pairs;
    uint32_t *place; /* the pair at each position of the tree; NULL means in order */
    uint64_t state;
} Builder;

static uint32_t draw(Builder *builder, uint32_t bound) {
    builder->state = builder->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(builder->state >> 33) % bound;
}

static Ref pair_at(const Builder *builder, uint32_t index) {
    return make_ref(builder->first + index, KIND_PAIR);
}

static void shuffle(Builder *builder) {
    uint32_t *place = builder->place;
    for (uint32_t i = 0; i < builder->pairs; i++) place[i] = i;
    for (uint32_t count = builder->pairs; count > 1; count--) {
        uint32_t other = draw(builder, count), kept = place[count - 1];
        place[count - 1] = place[other];
        place[other] = kept;
    }
}

static Ref link_list(const Builder *builder) {
    for (uint32_t i = 1; i < builder->pairs; i++)
        heap_words(builder->heap, pair_at(builder, i - 1))[1] = pair_at(builder, i);
    return pair_at(builder, 0);
}

/* The tree is balanced, so this recurses at most 30 deep. */
static Ref link_tree(const Builder *builder, uint32_t position, uint32_t size) {
    if (size == 0) return NIL;
    Ref pair = pair_at(builder, builder->place ? builder->place[position] : position);
    Ref *slots = heap_words(builder->heap, pair);
    slots[0] = link_tree(builder, position + 1, size / 2);
    slots[1] = link_tree(builder, position + 1 + size / 2, size - 1 - size / 2);
    return pair;
}

static void fill_nil_slots(Builder *builder) {
    Ref *slots = heap_words(builder->heap, pair_at(builder, 0));
    for (size_t i = 0; i < 2 * (size_t)builder->pairs; i++)
        if (slots[i] == NIL) slots[i] = pair_at(builder, draw(builder, builder->pairs));
}

Status vm_build(Vm *vm, int shape, uint32_t pairs, uint64_t seed) {
    Buffer place = {0};
    if (shape >= SHAPE_SHUFFLED && !buffer_resize(&place, pairs * sizeof(uint32_t)))
        return STATUS_NO_MEMORY;
    Request request = request_alike(pairs, (ObjectSize){KIND_PAIR, 0, PAIR_BYTES});
    Reservation reservation;
    Status status = reservation_begin(vm, &request, &reservation);
    if (status == STATUS_OK) {
        for (uint32_t i = 0; i < pairs; i++)
            reservation_add(vm, &reservation, KIND_PAIR, 0, PAIR_BYTES);
        Builder builder = {&vm->heap, reservation.first, pairs, place.data, seed};
        if (builder.place) shuffle(&builder);
        Ref root = shape == SHAPE_LIST ? link_list(&builder) : link_tree(&builder, 0, pairs);
        if (shape == SHAPE_RANDOM) fill_nil_slots(&builder);
        status = reservation_end(vm, &reservation, root);
    }
    buffer_free(&place);
    return status;
}

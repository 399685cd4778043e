/* An Immix space, after Blackburn and McKinley: bump allocation through the gaps between survivors.
 *
 * It is cut into Immix blocks, and those into lines. A sweep marks each line that a survivor lies
 * in. An Immix block with no mark is clean, and a run of unmarked lines in another is a hole. Small
 * objects fill the holes in order. A larger one that does not fit at the cursor would waste many,
 * so it overflows into a clean Immix block.
 *
 * Invariant: no cursor and no hole covers a marked line. Allocation leaves the headroom clean, so
 *            that there is always somewhere to evacuate to.
 * Time:      mostly an addition and a comparison. A sweep reads a byte for each line.
 * Waste:     the rest of each marked line, and holes that are too small for what comes. */
#include "core/space/immix.h"

#include <string.h>

enum {
    LARGEST_SMALL = 256,
    HEADROOM_PERCENT = 2,
    WASTE_DIVISOR = 10,   /* it is fragmented once it wastes over a tenth of itself */
    FULLEST_PERCENT = 90, /* a fuller Immix block is not worth evacuating */
};

typedef struct ImmixBlock {
    uint32_t live_bytes; /* counted for an evacuation */
    bool is_used, is_chosen;
} ImmixBlock;

typedef struct Immix {
    Space space;
    uint64_t block_size, line_size, headroom, lent;
    bool may_defragment, must_evacuate, is_evacuating;

    Buffer blocks, line_marks, holes; /* for those that have ever been used: */
    uint64_t known_blocks, used_blocks, lowest_clean;
    size_t hole_count, next_hole;
    Range overflow;
    Buffer first_fits; /* for each size: no hole before this one holds it */

    uint64_t kept_bytes;   /* of the survivors whose lines are marked */
    uint64_t usable_bytes; /* occupied, or unfilled since the last sweep */
    uint64_t dark_bytes;   /* of marked lines, that no survivor covered at the last full sweep */
} Immix;

static ImmixBlock *block_at(const Immix *x, uint64_t index) {
    return (ImmixBlock *)x->blocks.data + index;
}

static ImmixBlock *block_holding(const Immix *x, uint64_t address) {
    return block_at(x, (address - x->space.range.start) >> lowest_bit(x->block_size));
}

static uint64_t start_of_block(const Immix *x, uint64_t index) {
    return x->space.range.start + index * x->block_size;
}

static uint64_t lines_in_block(const Immix *x) {
    return x->block_size >> lowest_bit(x->line_size);
}

/* ---- How full it is ---- */

static uint64_t unfilled_bytes(const Immix *x) {
    return x->usable_bytes - x->space.occupied;
}

int64_t immix_clean_blocks(const Space *space) {
    const Immix *x = (const Immix *)space;
    return (int64_t)(((size_of(space->range) - x->lent) >> lowest_bit(x->block_size)) -
                     x->used_blocks);
}

int64_t immix_free_bytes(const Space *space) {
    const Immix *x = (const Immix *)space;
    int64_t blocks = immix_clean_blocks(space) - (int64_t)x->headroom;
    return (int64_t)unfilled_bytes(x) + blocks * (int64_t)x->block_size;
}

/* A space without end never runs full, so what is unfilled there is no waste. */
bool immix_is_fragmented(const Space *space) {
    const Immix *x = (const Immix *)space;
    uint64_t waste = x->dark_bytes + (space->is_endless ? 0 : unfilled_bytes(x));
    uint64_t size = space->is_endless ? x->used_blocks * x->block_size : size_of(space->range);
    return x->may_defragment && (x->must_evacuate || waste > size / WASTE_DIVISOR);
}

void immix_insist_on_evacuation(Space *space, bool insists) {
    ((Immix *)space)->must_evacuate = insists;
}

/* ---- Allocation ---- */

static bool know_another_block(Immix *x) {
    uint64_t count = x->known_blocks + 1, lines = count * lines_in_block(x);
    bool reserved = buffer_reserve(&x->blocks, count * sizeof(ImmixBlock)) &&
                    buffer_reserve(&x->line_marks, lines) &&
                    buffer_reserve(&x->holes, (lines / 2 + 1) * sizeof(Range));
    x->known_blocks += reserved;
    return reserved;
}

/* Moves the cursor to the lowest clean Immix block, unless only `spared` are left. */
static Status open_block(Immix *x, Range *cursor, uint64_t spared) {
    if (immix_clean_blocks(&x->space) <= (int64_t)spared) return STATUS_OK;
    while (x->lowest_clean < x->known_blocks && block_at(x, x->lowest_clean)->is_used)
        x->lowest_clean++;
    if (x->lowest_clean == x->known_blocks && !know_another_block(x)) return STATUS_NO_MEMORY;
    block_at(x, x->lowest_clean)->is_used = true;
    x->used_blocks++;
    x->usable_bytes += x->block_size;
    *cursor = (Range){start_of_block(x, x->lowest_clean), start_of_block(x, x->lowest_clean + 1)};
    log_range(x->space.log, EVENT_OPEN, cursor->start, x->block_size, 0);
    return STATUS_OK;
}

static Status place_small(Immix *x, uint64_t count, Run *run) {
    Range *cursor = &x->space.cursor;
    while (size_of(*cursor) < run->block && x->next_hole < x->hole_count)
        *cursor = ((Range *)x->holes.data)[x->next_hole++];
    if (size_of(*cursor) >= run->block)
        log_range(x->space.log, EVENT_REUSE, cursor->start, size_of(*cursor), 0);
    else
        TRY(open_block(x, cursor, x->headroom));
    take_from(cursor, count, run);
    return STATUS_OK;
}

/* Holes only shrink until the next sweep, so the search for each size goes on where it ended. */
static Status place_in_waiting_hole(Immix *x, Run *run) {
    if (!buffer_reserve(&x->first_fits, (run->block + 1) * sizeof(size_t))) return STATUS_NO_MEMORY;
    Range *holes = x->holes.data;
    size_t *at = (size_t *)x->first_fits.data + run->block;
    for (*at = most(*at, x->next_hole); *at < x->hole_count; ++*at) {
        if (size_of(holes[*at]) < run->block) continue;
        log_range(x->space.log, EVENT_REUSE, holes[*at].start, size_of(holes[*at]), 0);
        take_from(&holes[*at], 1, run);
        break;
    }
    return STATUS_OK;
}

static Status place_medium(Immix *x, Run *run) {
    if (size_of(x->overflow) < run->block) TRY(open_block(x, &x->overflow, x->headroom));
    return take_from(&x->overflow, 1, run) ? STATUS_OK : place_in_waiting_hole(x, run);
}

static Status place(Space *space, uint64_t count, Run *run) {
    Immix *x = (Immix *)space;
    if (!x->is_evacuating)
        return run->block <= LARGEST_SMALL ? place_small(x, count, run) : place_medium(x, run);
    TRY(open_block(x, &space->cursor, 0));
    take_from(&space->cursor, count, run);
    return STATUS_OK;
}

/* An Immix block that was opened for nothing is clean again. */
static void close_block(Immix *x, uint64_t index) {
    const uint8_t *marks = (uint8_t *)x->line_marks.data + index * lines_in_block(x);
    if (memchr(marks, true, lines_in_block(x))) return;
    block_at(x, index)->is_used = false;
    x->used_blocks--;
    x->usable_bytes -= x->block_size;
    x->lowest_clean = least(x->lowest_clean, index);
    if (x->space.cursor.end == start_of_block(x, index + 1)) x->space.cursor = (Range){0};
    if (x->overflow.end == start_of_block(x, index + 1)) x->overflow = (Range){0};
    log_range(x->space.log, EVENT_CLEAN, start_of_block(x, index), x->block_size, 0);
}

/* The cursor may go back within its Immix block. Holes that it has left wait for the next sweep. */
static void take_back(Space *space, Run run) {
    Immix *x = (Immix *)space;
    if (space->cursor.start == run.start + run.size &&
        block_holding(x, run.start) == block_holding(x, space->cursor.end - 1))
        space->cursor.start = run.start;
    uint64_t index = align_up(run.start - space->range.start, x->block_size) / x->block_size;
    for (; start_of_block(x, index) < run.start + run.size; index++) close_block(x, index);
}

/* ---- Evacuation ---- */

void immix_count_live_bytes(Space *space, const Run *runs, size_t count) {
    const Immix *x = (Immix *)space;
    for (size_t i = 0; i < count; i++) {
        for (uint64_t at = runs[i].start, end = at + runs[i].size, size; at < end; at += size) {
            size =
                least(end - at, x->block_size - ((at - space->range.start) & (x->block_size - 1)));
            block_holding(x, at)->live_bytes += (uint32_t)size;
        }
    }
}

/* The emptiest first, for as long as their survivors fit in the Immix blocks that are clean. */
bool immix_choose_sparse_blocks(Space *space) {
    Immix *x = (Immix *)space;
    Buffer memory = {0};
    if (!buffer_resize(&memory, 2 * x->used_blocks * sizeof(Run))) return false;
    Run *sparse = memory.data;
    size_t count = 0;
    for (uint64_t index = 0; index < x->known_blocks; index++) {
        uint64_t live = block_at(x, index)->live_bytes;
        if (live > 0 && 100 * live <= FULLEST_PERCENT * x->block_size)
            sparse[count++] = (Run){.start = start_of_block(x, index), .size = live};
    }
    const Run *sorted = count > 0 ? sort_runs(sparse, sparse + count, count, BY_SIZE) : NULL;
    uint64_t room = (uint64_t)immix_clean_blocks(space) * x->block_size;
    for (size_t i = 0; i < count && sorted[i].size <= room; room -= sorted[i++].size) {
        block_holding(x, sorted[i].start)->is_chosen = true;
        log_range(space->log, EVENT_SPARSE, sorted[i].start, x->block_size, sorted[i].size);
    }
    buffer_free(&memory);
    space->cursor = (Range){0};
    x->is_evacuating = true;
    return true;
}

bool immix_is_chosen(const Space *space, uint64_t address) {
    return lies_in(space->range, address) &&
           block_holding((const Immix *)space, address)->is_chosen;
}

/* ---- The sweep ---- */

/* Line marks are sticky: a minor sweep keeps those of the old objects. */
static void begin_sweep(Space *space, bool is_minor) {
    Immix *x = (Immix *)space;
    if (!is_minor && x->known_blocks > 0)
        memset(x->line_marks.data, 0, x->known_blocks * lines_in_block(x));
    if (!is_minor) x->kept_bytes = 0;
}

static void keep(Space *space, const Run *runs, size_t count) {
    Immix *x = (Immix *)space;
    uint8_t *marks = x->line_marks.data;
    unsigned shift = lowest_bit(x->line_size);
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = runs[i].start - space->range.start;
        uint64_t first = offset >> shift, last = (offset + runs[i].size - 1) >> shift;
        marks[first] = marks[last] = true;
        if (last - first > 1) memset(marks + first, true, last - first);
        x->kept_bytes += runs[i].size;
        log_range(space->log, EVENT_LINES, space->range.start + (first << shift),
                  (last - first + 1) << shift, runs[i].start);
    }
}

static void list_holes(Immix *x, const uint8_t *marks, uint64_t start) {
    const uint8_t *end = marks + lines_in_block(x), *to;
    for (const uint8_t *from = marks; (from = memchr(from, false, end - from)) != NULL; from = to) {
        to = memchr(from, true, end - from);
        if (!to) to = end;
        Range hole = {start + (from - marks) * x->line_size, start + (to - marks) * x->line_size};
        ((Range *)x->holes.data)[x->hole_count++] = hole;
        x->usable_bytes += size_of(hole);
        log_range(x->space.log, EVENT_HOLE, hole.start, size_of(hole), 0);
    }
}

static void end_sweep(Space *space, bool is_minor) {
    Immix *x = (Immix *)space;
    x->usable_bytes = space->occupied = x->kept_bytes;
    x->used_blocks = x->lowest_clean = x->hole_count = x->next_hole = 0;
    x->overflow = space->cursor = (Range){0};
    x->is_evacuating = false;
    buffer_free(&x->first_fits);
    for (uint64_t index = 0; index < x->known_blocks; index++) {
        if (!block_at(x, index)->is_used) continue;
        const uint8_t *marks = (uint8_t *)x->line_marks.data + index * lines_in_block(x);
        bool is_used = memchr(marks, true, lines_in_block(x)) != NULL;
        *block_at(x, index) = (ImmixBlock){.is_used = is_used};
        x->used_blocks += is_used;
        if (is_used)
            list_holes(x, marks, start_of_block(x, index));
        else
            log_range(space->log, EVENT_CLEAN, start_of_block(x, index), x->block_size, 0);
    }
    if (!is_minor) x->dark_bytes = x->used_blocks * x->block_size - x->usable_bytes;
}

/* ---- The rest of a space ---- */

static uint64_t spare_bytes(const Space *space) {
    const Immix *x = (const Immix *)space;
    uint64_t taken = x->lent + (x->used_blocks + x->headroom) * x->block_size;
    return size_of(space->range) - least(taken, size_of(space->range));
}

static void set_lent_bytes(Space *space, uint64_t bytes) {
    ((Immix *)space)->lent = bytes;
}

static Room room(Space *space) {
    const Immix *x = (Immix *)space;
    uint64_t largest = most(size_of(space->cursor), size_of(x->overflow));
    if (immix_clean_blocks(space) > (int64_t)x->headroom) largest = x->block_size;
    for (size_t i = x->next_hole; i < x->hole_count && largest < space->largest_object; i++)
        largest = most(largest, size_of(((Range *)x->holes.data)[i]));
    uint64_t free_bytes = unfilled_bytes(x) + align_down(spare_bytes(space), x->block_size);
    return (Room){free_bytes, least(largest, space->largest_object)};
}

static const char *remark(Space *space, uint64_t block) {
    (void)block;
    const Immix *x = (Immix *)space;
    bool has_none = size_of(space->range) / x->block_size <= x->headroom;
    return has_none ? ", as Immix uses only whole blocks of block_size, and keeps some clean" : "";
}

static size_t regions(const Space *space, Region blocks[MOST_REGIONS_OF_A_SPACE]) {
    const Immix *x = (const Immix *)space;
    uint64_t count =
        space->is_endless ? most(x->known_blocks, 1) : size_of(space->range) / x->block_size;
    *blocks = (Region){.name = "blocks",
                       .range = {space->range.start, start_of_block(x, count)},
                       .block_size = x->block_size,
                       .line_size = x->line_size};
    return 1;
}

void immix_configure(Space *space, uint64_t block_size, uint64_t line_size, bool may_defragment) {
    Immix *x = (Immix *)space;
    x->block_size = block_size;
    x->line_size = line_size;
    x->may_defragment = may_defragment;
    if (may_defragment)
        x->headroom = (size_of(space->range) / block_size * HEADROOM_PERCENT + 99) / 100;
    space->largest_object = least(block_size, LARGEST_COPIED);
}

static void close_immix(Space *space) {
    Immix *x = (Immix *)space;
    Buffer *buffers[] = {&x->blocks, &x->line_marks, &x->holes, &x->first_fits};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
}

const SpaceKind immix_space = {
    .size = sizeof(Immix),
    .has_holes = true,
    .close = close_immix,
    .place = place,
    .take_back = take_back,
    .begin_sweep = begin_sweep,
    .keep = keep,
    .end_sweep = end_sweep,
    .spare_bytes = spare_bytes,
    .set_lent_bytes = set_lent_bytes,
    .room = room,
    .remark = remark,
    .regions = regions,
};

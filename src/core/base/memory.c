/* Small blocks come from malloc, so that a small VM is small in address space too. Large ones
 * are mapped: their pages cost nothing until touched, can be huge, and can be given back. */
#define _GNU_SOURCE
#include "core/base/memory.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/bits.h"
#include "core/base/machine.h"

enum { SMALLEST_MAPPING = 256 << 10, HUGE_PAGE = 2 << 20 };

static atomic_size_t total;

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) / unit * unit;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool is_mapped(size_t size) {
    return HAS_VIRTUAL_MEMORY && size >= SMALLEST_MAPPING;
}

/* The kernel would promise more than it has, and later kill the host for using it. */
static bool machine_has_room(size_t more) {
    return total + more <= memory_limit() / 4 * 3;
}

/* Only whole, aligned stretches can be huge pages, so map too much and cut both ends. */
static char *map_aligned(size_t size) {
    size_t length = round_up(size, page_size()), slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *start =
        mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t head = slack ? round_up((uintptr_t)start, slack) - (uintptr_t)start : 0;
    if (head > 0) munmap(start, head);
    if (slack > head) munmap(start + head + length, slack - head);
    return start + head;
}

static void discard(const Block *block) {
    if (is_mapped(block->size))
        munmap(block->data, block->size);
    else
        free(block->data);
}

static void *copy_into(void *data, size_t size, const Block *block) {
    if (data && block->data) {
        memcpy(data, block->data, least(size, block->size));
        discard(block);
    }
    return data;
}

/* Where the kernel can move the pages themselves, nothing is copied or held twice. */
static void *move_to_mapping(const Block *block, size_t size) {
    if (size > block->size && !machine_has_room(size - block->size)) return NULL;
    char *data = map_aligned(size);
    if (!data) return NULL;
    bool moved = false;
#ifdef MREMAP_FIXED
    if (is_mapped(block->size)) {
        if (mremap(block->data, block->size, size, MREMAP_MAYMOVE | MREMAP_FIXED, data) != data) {
            munmap(data, size);
            return NULL;
        }
        if (size < block->size) memset(data + size, 0, round_up(size, page_size()) - size);
        moved = true;
    }
#endif
#ifdef MADV_HUGEPAGE
    madvise(data, size, MADV_HUGEPAGE);
#endif
    return moved ? data : copy_into(data, size, block);
}

bool block_resize(Block *block, size_t size) {
    if (size == block->size) return true;
    if (size == 0) {
        block_free(block);
        return true;
    }
    void *data =
        is_mapped(size) ? move_to_mapping(block, size) : copy_into(calloc(1, size), size, block);
    if (!data) return false;
    total += size - block->size;
    *block = (Block){data, size};
    return true;
}

bool block_grow(Block *block, size_t size) {
    return block_resize(block, most(size, most(2 * block->size, 64)));
}

void block_trim(Block *block, size_t needed) {
    if (is_mapped(block->size) && block->size / 4 > needed) block_resize(block, 2 * needed + 64);
}

void block_release(const Block *block, size_t from, size_t to) {
    size_t page = page_size();
    from = round_up(from, page);
    to = least(to, block->size) / page * page;
    if (is_mapped(block->size) && from < to)
        madvise((char *)block->data + from, to - from, MADV_DONTNEED);
}

void block_free(Block *block) {
    if (!block->data) return;
    discard(block);
    total -= block->size;
    *block = (Block){0};
}

size_t blocks_total(void) {
    return total;
}

/* Small buffers come from malloc, so that a small VM is small in address space too. Large ones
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

enum { SMALLEST_MAPPING = 256 << 10 };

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

static void discard(const Buffer *buffer) {
    if (is_mapped(buffer->size))
        munmap(buffer->data, buffer->size);
    else
        free(buffer->data);
}

static void *copy_into(void *data, size_t size, const Buffer *buffer) {
    if (data && buffer->data) {
        memcpy(data, buffer->data, least(size, buffer->size));
        discard(buffer);
    }
    return data;
}

/* Where the kernel can move the pages themselves, nothing is copied or held twice. */
static void *move_to_mapping(const Buffer *buffer, size_t size) {
    if (size > buffer->size && !machine_has_room(size - buffer->size)) return NULL;
    char *data = map_aligned(size);
    if (!data) return NULL;
    bool moved = false;
#ifdef MREMAP_FIXED
    if (is_mapped(buffer->size)) {
        if (mremap(buffer->data, buffer->size, size, MREMAP_MAYMOVE | MREMAP_FIXED, data) != data) {
            munmap(data, size);
            return NULL;
        }
        if (size < buffer->size) memset(data + size, 0, round_up(size, page_size()) - size);
        moved = true;
    }
#endif
#ifdef MADV_HUGEPAGE
    madvise(data, size, MADV_HUGEPAGE);
#endif
    return moved ? data : copy_into(data, size, buffer);
}

bool buffer_resize(Buffer *buffer, size_t size) {
    if (size == buffer->size) return true;
    if (size == 0) {
        buffer_free(buffer);
        return true;
    }
    void *data =
        is_mapped(size) ? move_to_mapping(buffer, size) : copy_into(calloc(1, size), size, buffer);
    if (!data) return false;
    total += size - buffer->size;
    *buffer = (Buffer){data, size};
    return true;
}

bool buffer_grow(Buffer *buffer, size_t size) {
    return buffer_resize(buffer, most(size, most(2 * buffer->size, 64)));
}

void buffer_trim(Buffer *buffer, size_t needed) {
    if (is_mapped(buffer->size) && buffer->size / 4 > needed)
        buffer_resize(buffer, 2 * needed + 64);
}

void buffer_release(const Buffer *buffer, size_t from, size_t to) {
    size_t page = page_size();
    from = round_up(from, page);
    to = least(to, buffer->size) / page * page;
    if (is_mapped(buffer->size) && from < to)
        madvise((char *)buffer->data + from, to - from, MADV_DONTNEED);
}

void buffer_free(Buffer *buffer) {
    if (!buffer->data) return;
    discard(buffer);
    total -= buffer->size;
    *buffer = (Buffer){0};
}

size_t buffers_total(void) {
    return total;
}

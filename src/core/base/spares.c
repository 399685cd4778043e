#include "core/base/spares.h"

#include <pthread.h>
#include <string.h>

#include "core/base/bits.h"
#include "core/base/machine.h"

enum { MOST_SPARES = 32, MOST_BYTES = 512 << 20, SHARE_OF_MEMORY = 16 };

/* Replays run on several threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Buffer spares[MOST_SPARES];
static size_t count, bytes, users;

static Buffer take_at(size_t index) {
    Buffer spare = spares[index];
    spares[index] = spares[--count];
    bytes -= spare.size;
    return spare;
}

void spares_begin(void) {
    pthread_mutex_lock(&lock);
    users++;
    pthread_mutex_unlock(&lock);
}

void spares_end(void) {
    pthread_mutex_lock(&lock);
    users--;
    while (users == 0 && count > 0) {
        Buffer spare = take_at(0);
        buffer_free(&spare);
    }
    pthread_mutex_unlock(&lock);
}

static size_t distance(size_t a, size_t b) {
    return most(a, b) - least(a, b);
}

/* Empty if there is none. */
static Buffer take_nearest(size_t size) {
    pthread_mutex_lock(&lock);
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (distance(spares[i].size, size) < distance(spares[best].size, size)) best = i;
    Buffer spare = count > 0 ? take_at(best) : (Buffer){0};
    pthread_mutex_unlock(&lock);
    return spare;
}

/* A buffer that is large already keeps its own pages. */
bool buffer_resize_from_spare(Buffer *buffer, size_t size) {
    Buffer spare = buffer->size < HUGE_PAGE && size >= HUGE_PAGE ? take_nearest(size) : (Buffer){0};
    if (!spare.data || !buffer_resize(&spare, size)) {
        buffer_free(&spare);
        return buffer_resize(buffer, size);
    }
    if (buffer->data) memcpy(spare.data, buffer->data, buffer->size);
    buffer_free(buffer);
    *buffer = spare;
    return true;
}

void buffer_free_to_spare(Buffer *buffer) {
    pthread_mutex_lock(&lock);
    if (users > 0 && buffer->size >= HUGE_PAGE && count < MOST_SPARES &&
        bytes + buffer->size <= least(MOST_BYTES, memory_limit() / SHARE_OF_MEMORY)) {
        spares[count++] = *buffer;
        bytes += buffer->size;
        *buffer = (Buffer){0};
    }
    pthread_mutex_unlock(&lock);
    buffer_free(buffer);
}

/* What the core asks of the machine. */
#ifndef GCSIM_MACHINE_H
#define GCSIM_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_THREADS 256

/* A browser cannot map pages, and keeps calls on a small stack that no program can measure. */
#ifdef __EMSCRIPTEN__
#define HAS_VIRTUAL_MEMORY false
#define MOST_NESTED_CALLS 2000
#else
#define HAS_VIRTUAL_MEMORY true
#define MOST_NESTED_CALLS SIZE_MAX
#endif

uint64_t now_ns(void);
unsigned core_count(void);

/* The bytes of memory that the process may use: the machine's, or less in a container. */
uint64_t memory_limit(void);

/* For a callback, which may call another VM, and so on. */
bool c_stack_is_short(void);

/* The address below which the calling thread must not let its stack grow. It holds until more
 * memory is mapped. */
uintptr_t c_stack_floor(void);

#endif

#ifndef GCSIM_MACHINE_H
#define GCSIM_MACHINE_H

#include <stdint.h>

/* The address below which the calling thread must not let its stack grow. It holds until more
 * memory is mapped. */
uintptr_t c_stack_floor(void);

#endif

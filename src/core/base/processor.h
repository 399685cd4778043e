/* What the hot loops may assume of the processor. A build must run on any, so the choice is made as
 * the module loads. */
#ifndef GCSIM_PROCESSOR_H
#define GCSIM_PROCESSOR_H

#include <string.h> /* for __GLIBC__ */

#include "core/base/sanitizer.h"

/* Compiles a function a second time for the x86 processors since 2013, which count, find and shift
 * bits in one instruction. The sanitizers cannot run the code that chooses. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12 && !POISONING && \
    !defined(__SANITIZE_THREAD__) && !defined(GCSIM_WATCHED)
#define BIT_LOOP __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define BIT_LOOP __attribute__((noinline))
#endif

#endif

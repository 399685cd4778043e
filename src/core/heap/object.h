/* What an object is, to the heap and to a host. */
#ifndef GCSIM_OBJECT_H
#define GCSIM_OBJECT_H

#include <stdint.h>

#define MAX_CELLS (UINT64_C(1) << 29) /* what a Ref can address */
#define MAX_SLOTS 100000000
#define MAX_RECORD_BYTES ((UINT64_C(1) << 36) - 1)

/* An object's byte offset in the heap, with its Kind in the three low bits. */
typedef uint32_t Ref;
#define NIL ((Ref)0)

typedef enum Kind { KIND_PAIR, KIND_RECORD, KIND_INT, KIND_WEAK, KIND_EPHEMERON, KINDS } Kind;
extern const char *const kind_names[KINDS];

enum { INT_BYTES = 16, PAIR_BYTES = 24, WEAK_BYTES = 16, EPHEMERON_BYTES = 24 }; /* simulated */

static inline Kind kind_of(Ref ref) {
    return (Kind)(ref & 7);
}

#endif

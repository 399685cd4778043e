/* How a call into the core ends. Nothing in it exits or jumps. */
#ifndef GCSIM_STATUS_H
#define GCSIM_STATUS_H

typedef enum Status {
    STATUS_OK,
    STATUS_NO_MEMORY, /* the machine's; a full heap is STATUS_REFUSED */
    STATUS_REFUSED,   /* an Error has the reason */
    STATUS_LOST,      /* likewise, and vm_take_chain() leads to the object that marking missed */
    STATUS_HOST,      /* one of the host's callbacks failed, and the host knows why */
} Status;

#define TRY(call)                             \
    do {                                      \
        Status tried = (call);                \
        if (tried != STATUS_OK) return tried; \
    } while (0)

#endif

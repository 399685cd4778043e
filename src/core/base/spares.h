/* Spare tables: large buffers that one replay leaves for the next.
 *
 * The system clears every page that it gives out, which can take as long as a short replay does.
 * So while a tape is open, the tables that need no zeros are kept, up to a limit. */
#ifndef GCSIM_SPARES_H
#define GCSIM_SPARES_H

#include "core/base/memory.h"

/* Spares are kept from the first call of one to the last matching call of the other. */
void spares_begin(void);
void spares_end(void);

/* As buffer_resize and buffer_free, but new bytes may hold anything. */
bool buffer_resize_from_spare(Buffer *buffer, size_t size);
void buffer_free_to_spare(Buffer *buffer);

#endif

/* The one way in which gcsim writes a file. What is written goes to a draft, which takes the place
 * of the file only once it is whole. Until then the draft has no name, so the system removes it
 * however the process ends, and no signal needs a handler. */
#ifndef GCSIM_DRAFT_H
#define GCSIM_DRAFT_H

#include "binding/binding.h"

typedef struct Draft {
    luaL_Stream stream; /* first, so that a draft is one of Lua's open files */
    char path[];        /* from `locate`; empty for a pipe or a device, which is written directly */
} Draft;

/* These fail with errno set. Closing a draft that was not kept leaves the file as it was. */
Draft *push_draft(lua_State *L, const char *name);
bool keep_draft(Draft *draft); /* closes it */

#endif

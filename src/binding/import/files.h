/* The file at index 2 of a method: a path, or one of Lua's open files. What these open for a path
 * they push, and it is closed when the method ends. */
#ifndef GCSIM_FILES_H
#define GCSIM_FILES_H

#include "binding/draft.h"

Input open_file_to_read(lua_State *L);

typedef struct Output {
    FILE *file;
    const char *name; /* for messages */
    Draft *draft;     /* NULL for the script's own file, which stays open */
} Output;

Output open_file_to_write(lua_State *L);
void finish_writing(lua_State *L, Output output); /* raises if any write has failed */

#endif

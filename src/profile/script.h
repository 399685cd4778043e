/* Runs a script as the command lua5.4 does, but in a new state, which holds nothing of gcsim's. */
#ifndef GCSIM_SCRIPT_H
#define GCSIM_SCRIPT_H

#include <lua.h>
#include <stdbool.h>

typedef struct CommandLine {
    const char **words; /* the interpreter, the script and its arguments */
    int count;
} CommandLine;

/* From a list of strings, which must outlive it. It pushes the memory for the words. */
CommandLine check_command_line(lua_State *L, int index);

/* These two may raise errors. The second pushes the script's function and its arguments. */
void script_prepare(lua_State *L, CommandLine line);
void script_load(lua_State *L, CommandLine line);

/* The two halves of script_prepare. */
void script_open(lua_State *L, CommandLine line);
int script_run_lua_init(lua_State *L);

int script_traceback(lua_State *L);                   /* a message handler */
void script_complain(lua_State *L, CommandLine line); /* of the error on top */

/* Replaces a C function of a standard library, and returns it. Called straight from its stand-in,
 * it finds the same arguments and gives the same errors. */
lua_CFunction script_replace(lua_State *L, const char *library, const char *name,
                             lua_CFunction stand_in);

/* ---- profiled_script.c ---- */

enum { LONGEST_ERROR = 8192 };

typedef struct Profiler Profiler;

typedef struct ScriptEnd {
    bool has_begun; /* or it could not be loaded, and has said why */
    int status;
} ScriptEnd;

/* `error` gets the message and the traceback, if an error ended the script. */
ScriptEnd profile_script(Profiler *profiler, CommandLine line, char error[LONGEST_ERROR]);

#endif

#include "binding/import/files.h"

#include <errno.h>
#include <string.h>

enum { FILE_ARGUMENT = 2 };

/* NULL if the argument is none of Lua's files. */
static luaL_Stream *test_stream(lua_State *L) {
    luaL_Stream *stream = luaL_testudata(L, FILE_ARGUMENT, LUA_FILEHANDLE);
    if (stream && !stream->closef) raise_error(L, "the file is closed");
    if (stream) clearerr(stream->f);
    return stream;
}

static const char *check_path(lua_State *L) {
    if (lua_type(L, FILE_ARGUMENT) != LUA_TSTRING)
        raise_error(L, "expected a path or an open file, got %s", describe(L, FILE_ARGUMENT));
    const char *path = lua_tostring(L, FILE_ARGUMENT);
    if (strlen(path) != lua_rawlen(L, FILE_ARGUMENT)) raise_error(L, "a path holds no zero byte");
    return path;
}

/* ---- Reading ---- */

/* A listener or a __gc function may close the user's file between two reads. */
static size_t read_stream(void *context, char *buffer, size_t size, int *error) {
    const luaL_Stream *stream = context;
    if (!stream->closef) {
        *error = EBADF;
        return 0;
    }
    size_t got = fread(buffer, 1, size, stream->f);
    if (got < size && ferror(stream->f)) *error = errno;
    return got;
}

static int close_stream(lua_State *L) {
    luaL_Stream *stream = luaL_checkudata(L, 1, "gcsim.file");
    if (stream->closef) (void)fclose(stream->f);
    stream->closef = NULL;
    return 0;
}

Input open_file_to_read(lua_State *L) {
    luaL_Stream *stream = test_stream(L);
    if (stream) return (Input){read_stream, stream, NULL};
    const char *path = check_path(L);
    stream = push_scoped(L, sizeof *stream, "gcsim.file", close_stream);
    stream->f = fopen(path, "rb");
    if (!stream->f) {
        push_error(L, "cannot open %s: %s", path, strerror(errno));
        classify_error(L, ERROR_INPUT, NO_OBJECT);
        raise_top(L);
    }
    stream->closef = close_stream;
    return (Input){read_stream, stream, path};
}

/* ---- Writing ---- */

static void check_writing(lua_State *L, const char *name, bool succeeded) {
    if (!succeeded && errno == ENOMEM) check_status(L, STATUS_NO_MEMORY);
    if (!succeeded) raise_error(L, "cannot write %s: %s", name, strerror(errno));
}

Output open_file_to_write(lua_State *L) {
    const luaL_Stream *stream = test_stream(L);
    if (stream) return (Output){.file = stream->f, .name = "the file"};
    const char *path = check_path(L);
    Draft *draft = push_draft(L, path);
    check_writing(L, path, draft != NULL);
    lua_toclose(L, -1);
    return (Output){draft->stream.f, path, draft};
}

void finish_writing(lua_State *L, Output output) {
    if (output.draft)
        check_writing(L, output.name, keep_draft(output.draft));
    else
        check_writing(L, output.name, fflush(output.file) == 0 && !ferror(output.file));
}

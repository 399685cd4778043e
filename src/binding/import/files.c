#define _DEFAULT_SOURCE
#include "binding/import/files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int abandon_output(lua_State *L) {
    Output *output = luaL_checkudata(L, 1, "gcsim.output");
    if (output->file && !output->is_borrowed) (void)fclose(output->file);
    if (output->draft) (void)remove(output->draft);
    free(output->path);
    free(output->draft);
    *output = (Output){0};
    return 0;
}

/* In the folder of the file itself, not of a link to it. NULL, with errno set, on failure. */
static FILE *open_draft(Output *output, const struct stat *earlier) {
    enum { LONGEST_DRAFT_NAME = 48 };
    if (earlier && access(output->name, W_OK) != 0) return NULL;
    output->path = earlier ? realpath(output->name, NULL) : strdup(output->name);
    if (!output->path) return NULL;
    const char *slash = strrchr(output->path, '/');
    int folder_length = slash ? (int)(slash + 1 - output->path) : 0;
    size_t size = (size_t)folder_length + LONGEST_DRAFT_NAME;
    output->draft = malloc(size);
    if (!output->draft) return NULL;
    (void)snprintf(output->draft, size, "%.*s.gcsim-%d-%" PRIx64, folder_length, output->path,
                   (int)getpid(), now_ns());
    FILE *file = fopen(output->draft, "wbx");
    if (file && earlier) (void)fchmod(fileno(file), earlier->st_mode);
    return file;
}

static void check_writing(lua_State *L, const Output *output, bool succeeded) {
    if (!succeeded && errno == ENOMEM) check_status(L, STATUS_NO_MEMORY);
    if (!succeeded) raise_error(L, "cannot write %s: %s", output->name, strerror(errno));
}

Output *open_file_to_write(lua_State *L) {
    Output *output = push_scoped(L, sizeof *output, "gcsim.output", abandon_output);
    const luaL_Stream *stream = test_stream(L);
    if (stream) {
        *output = (Output){.file = stream->f, .name = "the file", .is_borrowed = true};
        return output;
    }
    output->name = check_path(L);
    struct stat earlier;
    bool exists = stat(output->name, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode))
        output->file = fopen(output->name, "wb");
    else
        output->file = open_draft(output, exists ? &earlier : NULL);
    check_writing(L, output, output->file != NULL);
    return output;
}

void finish_writing(lua_State *L, Output *output) {
    FILE *file = output->file;
    check_writing(L, output, fflush(file) == 0 && !ferror(file));
    if (output->is_borrowed) return;
    output->file = NULL;
    check_writing(L, output, fclose(file) == 0);
    if (!output->draft) return;
    check_writing(L, output, rename(output->draft, output->path) == 0);
    free(output->draft);
    output->draft = NULL;
}

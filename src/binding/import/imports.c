/* The files that a script imports, vm:replay() and vm:find(). */
#include <errno.h>
#include <string.h>

#include "binding/binding.h"

/* ---- Files ---- */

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

Input open_input(lua_State *L) {
    const char *path = NULL;
    luaL_Stream *stream = luaL_testudata(L, 2, LUA_FILEHANDLE);
    if (stream && !stream->closef) raise_error(L, "the file is closed");
    if (!stream) {
        if (lua_type(L, 2) != LUA_TSTRING)
            raise_error(L, "expected a path or an open file, got %s", describe(L, 2));
        path = lua_tostring(L, 2);
        if (strlen(path) != lua_rawlen(L, 2)) raise_error(L, "a path holds no zero byte");
        stream = push_scoped(L, sizeof *stream, "gcsim.file", close_stream);
        stream->f = fopen(path, "rb");
        if (!stream->f) raise_error(L, "cannot open %s: %s", path, strerror(errno));
        stream->closef = close_stream;
    }
    clearerr(stream->f);
    return (Input){read_stream, stream, path};
}

/* ---- The methods ---- */

static int replay(lua_State *L) {
    box_to_change(L);
    lua_settop(L, 2);
    Input input = open_input(L);
    Box *box = box_to_change(L);
    conclude(L, box, vm_replay(box->vm, input));
    return 0;
}

static int find(lua_State *L) {
    Vm *vm = vm_to_read(L);
    uint64_t file_id = (uint64_t)check_integer(L, 2, "id", 0, LUA_MAXINTEGER);
    Ref object;
    check_status(L, vm_find_imported(vm, file_id, &object));
    push_ref(L, vm, object);
    return 1;
}

const luaL_Reg import_methods[] = {{"replay", replay}, {"find", find}, {NULL, NULL}};

#define _GNU_SOURCE
#include "binding/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ANYONE_MAY_WRITE = 0666 }; /* less the user's umask */

/* ---- Paths ---- */

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool fits(int length) {
    if (length >= PATH_MAX) errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

/* Where `name` leads from the folder of `path`. */
static bool beside(const char *path, const char *name, char result[PATH_MAX]) {
    int folder_length = name[0] == '/' ? 0 : (int)(last_part(path) - path);
    return fits(snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name));
}

/* As realpath, but the file need not exist yet, even at the end of a link. */
static bool locate(const char *name, char path[PATH_MAX]) {
    char wanted[PATH_MAX], found[PATH_MAX];
    if (!fits(snprintf(wanted, PATH_MAX, "%s", name))) return false;
    while (!realpath(wanted, path)) {
        if (errno != ENOENT || !*last_part(wanted)) return false;
        ssize_t length = readlink(wanted, found, PATH_MAX - 1);
        if (length < 0)
            return beside(wanted, ".", path) && realpath(path, found) &&
                   fits(snprintf(path, PATH_MAX, "%s/%s", found, last_part(wanted)));
        found[length] = '\0';
        if (!beside(wanted, found, path)) return false;
        memcpy(wanted, path, PATH_MAX);
    }
    return true;
}

/* ---- Opening ---- */

/* If a standard stream is closed, the next file gets its number, and then the program's output. */
static FILE *stream_of_copy(int descriptor) {
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *file = copy < 0 ? NULL : fdopen(copy, "wb");
    if (copy >= 0 && !file) close(copy);
    return file;
}

static FILE *stream_of(int descriptor) {
    if (descriptor < 0) return NULL;
    FILE *file = stream_of_copy(descriptor);
    close(descriptor);
    return file;
}

/* Only Linux can make such a file in a given folder, and name it later without copying it. */
static FILE *open_nameless(const char *path, bool is_new) {
    char folder[PATH_MAX];
    if (!beside(path, ".", folder) || access(is_new ? folder : path, W_OK) != 0) return NULL;
#ifdef O_TMPFILE
    int descriptor = open(folder, O_TMPFILE | O_RDWR, ANYONE_MAY_WRITE);
    if (descriptor >= 0) return stream_of(descriptor);
#endif
    FILE *temporary = tmpfile();
    if (!temporary) return NULL;
    FILE *file = stream_of_copy(fileno(temporary));
    (void)fclose(temporary);
    return file;
}

static bool is_open_as(int descriptor, const struct stat *file) {
    struct stat open_file;
    return fstat(descriptor, &open_file) == 0 && open_file.st_dev == file->st_dev &&
           open_file.st_ino == file->st_ino;
}

static FILE *open_for(const char *name, char path[PATH_MAX]) {
    struct stat file;
    if (stat(name, &file) != 0)
        return errno == ENOENT && locate(name, path) ? open_nameless(path, true) : NULL;
    if (!S_ISREG(file.st_mode) || file.st_nlink == 0) return stream_of(open(name, O_WRONLY));
    /* Replacing the file behind /dev/stdout would lose all else that is printed to it. */
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
        if (is_open_as(standard, &file)) return stream_of_copy(standard);
    return locate(name, path) ? open_nameless(path, false) : NULL;
}

static int close_draft(lua_State *L) {
    const Draft *draft = lua_touserdata(L, 1);
    return luaL_fileresult(L, fclose(draft->stream.f) == 0, NULL);
}

Draft *push_draft(lua_State *L, const char *name) {
    Draft *draft = lua_newuserdatauv(L, sizeof *draft + PATH_MAX, 0);
    draft->stream.closef = NULL;
    draft->path[0] = '\0';
    luaL_setmetatable(L, LUA_FILEHANDLE);
    draft->stream.f = open_for(name, draft->path);
    if (!draft->stream.f) return NULL;
    draft->stream.closef = close_draft;
    return draft;
}

/* ---- Keeping ---- */

static bool copy_to(int draft, const char *path, int flags, mode_t mode) {
    FILE *copy = stream_of(open(path, O_WRONLY | flags, mode));
    if (!copy) return false;
    char block[BUFSIZ];
    ssize_t size;
    for (off_t done = 0; (size = pread(draft, block, sizeof block, done)) > 0; done += size)
        if (fwrite(block, (size_t)size, 1, copy) != 1) break;
    return fclose(copy) == 0 && size == 0;
}

static bool give_name(int draft, const char *path, mode_t mode) {
    char open_file[32];
    (void)snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", draft);
    return linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ||
           copy_to(draft, path, O_CREAT | O_EXCL, mode);
}

/* Only `rename` replaces a file in one step, so the draft needs a name of its own for a moment. */
static bool replace(int draft, const char *path) {
    char name[48], passing[PATH_MAX];
    (void)snprintf(name, sizeof name, ".gcsim-%d-%" PRIx64, (int)getpid(), now_ns());
    if (!beside(path, name, passing)) return false;
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (exists) (void)fchmod(draft, earlier.st_mode);
    if (give_name(draft, passing, exists ? earlier.st_mode : ANYONE_MAY_WRITE)) {
        if (exists) (void)chmod(passing, earlier.st_mode); /* the umask has narrowed a copy's */
        if (rename(passing, path) == 0) return true;
    }
    int cause = errno;
    (void)unlink(passing);
    errno = cause;
    /* A file may be writable though its folder is locked, or though it is mounted by itself. */
    bool is_fixed = cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY;
    return exists && is_fixed && copy_to(draft, path, O_TRUNC, 0);
}

/* Signals wait meanwhile, so that none ends the process while the draft has a name. */
static bool replace_undisturbed(int draft, const char *path) {
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    bool is_replaced = replace(draft, path);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    return is_replaced;
}

bool keep_draft(Draft *draft) {
    FILE *file = draft->stream.f;
    draft->stream.closef = NULL;
    errno = EIO;
    if (ferror(file)) (void)fputc('\n', file); /* fails again, and so tells the cause */
    bool is_kept = fflush(file) == 0 && !ferror(file) &&
                   (!draft->path[0] || replace_undisturbed(fileno(file), draft->path));
    int cause = errno;
    (void)fclose(file);
    errno = cause;
    return is_kept;
}

/* ---- For Lua ---- */

static int open_draft(lua_State *L) {
    return push_draft(L, luaL_checkstring(L, 1)) ? 1 : luaL_fileresult(L, false, NULL);
}

static int keep(lua_State *L) {
    Draft *draft = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    luaL_argexpected(L, draft->stream.closef == close_draft, 1, "an open draft");
    return luaL_fileresult(L, keep_draft(draft), NULL);
}

static int real_path(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    char path[PATH_MAX];
    lua_pushstring(L, locate(name, path) ? path : NULL);
    lua_pushboolean(L, access(name, F_OK) == 0);
    return 2;
}

const luaL_Reg draft_functions[] = {
    {"open_draft", open_draft}, {"keep_draft", keep}, {"real_path", real_path}, {NULL, NULL}};

/* What the command needs from the system and Lua's own library lacks. */
#define _DEFAULT_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include "binding/binding.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static int now(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)now_ns());
    return 1;
}

/* The descriptor of the first argument, or -1 if that is no open file. */
static int descriptor(lua_State *L) {
    const luaL_Stream *stream = luaL_testudata(L, 1, LUA_FILEHANDLE);
    return stream && stream->closef ? fileno(stream->f) : -1;
}

static int is_terminal(lua_State *L) {
    lua_pushboolean(L, isatty(descriptor(L)));
    return 1;
}

static int file_identity(lua_State *L) {
    struct stat file;
    int failed = lua_isstring(L, 1) ? stat(lua_tostring(L, 1), &file) : fstat(descriptor(L), &file);
    if (failed || !S_ISREG(file.st_mode)) return 0;
    lua_pushfstring(L, "%I:%I", (lua_Integer)file.st_dev, (lua_Integer)file.st_ino);
    return 1;
}

static int make_folder(lua_State *L) {
    return luaL_fileresult(L, mkdir(luaL_checkstring(L, 1), 0777) == 0 || errno == EEXIST, NULL);
}

/* The hash FNV-1a. It skips carriage returns, so that a file is the same file after Windows. */
static int digest(lua_State *L) {
    static const uint64_t basis = 0xcbf29ce484222325, prime = 0x100000001b3;
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    uint64_t hash = (uint64_t)luaL_optinteger(L, 2, (lua_Integer)basis);
    for (size_t i = 0; i < length; i++)
        if (text[i] != '\r') hash = (hash ^ (unsigned char)text[i]) * prime;
    lua_pushinteger(L, (lua_Integer)hash);
    return 1;
}

/* A closed standard stream would give its number to the next file that is opened. /dev/null takes
 * the number, opened the wrong way round so that using the stream still fails. */
static int prepare_process(lua_State *L) {
    (void)L;
    (void)signal(SIGINT, SIG_DFL);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            (void)open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    return 0;
}

static int list_directory(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    lua_newtable(L);
    DIR *directory = opendir(path);
    if (!directory) raise_error(L, "%s: %s", path, strerror(errno));
    lua_Integer count = 0;
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        if (entry->d_name[0] == '.') continue;
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, ++count);
    }
    closedir(directory);
    return 1;
}

static const char *read_cpu_name(char *line, size_t size) {
#ifdef __APPLE__
    return sysctlbyname("machdep.cpu.brand_string", line, &size, NULL, 0) == 0 ? line : "unknown";
#else
    const char *name = "unknown";
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file) return name;
    while (fgets(line, (int)size, file)) {
        const char *colon = strstr(line, ": ");
        if (!colon || strncmp(line, "model name", strlen("model name")) != 0) continue;
        line[strcspn(line, "\n")] = '\0';
        name = colon + 2;
        break;
    }
    (void)fclose(file);
    return name;
#endif
}

static int machine(lua_State *L) {
    struct utsname system = {0};
    char line[256];
    uname(&system);
    lua_newtable(L);
    set_string(L, "os", system.sysname);
    set_string(L, "arch", system.machine);
    set_string(L, "cpu", read_cpu_name(line, sizeof line));
    set_integer(L, "cores", core_count());
    set_string(L, "compiler", COMPILER);
    return 1;
}

const luaL_Reg system_functions[] = {
    {"now_ns", now},
    {"is_terminal", is_terminal},
    {"file_identity", file_identity},
    {"make_folder", make_folder},
    {"digest", digest},
    {"prepare_process", prepare_process},
    {"list_directory", list_directory},
    {"machine", machine},
    {NULL, NULL},
};

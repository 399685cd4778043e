/* Does to a Lua state what real C libraries do: it schedules coroutines, wraps the allocator,
 * shares it among system threads, keeps it, and forks. */
#define _DEFAULT_SOURCE
#include <lauxlib.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- A scheduler, whose tasks are in a list that is no argument of a resume ---- */

static int spawn(lua_State *L) {
    lua_State *task = lua_newthread(L);
    lua_pushvalue(L, 1);
    lua_xmove(L, task, 1);
    return 1;
}

/* step(index, tasks) */
static int step(lua_State *L) {
    int results;
    lua_geti(L, 2, lua_tointeger(L, 1));
    lua_resume(lua_tothread(L, -1), L, 0, &results);
    return 0;
}

/* ---- Another wrapper of the allocator, which counts ---- */

static lua_Alloc inner;
static void *inner_data;
static lua_Integer blocks, bytes;

static void *count(void *data, void *block, size_t old_size, size_t size) {
    (void)data;
    size_t had = block ? old_size : 0;
    void *result = inner(inner_data, block, old_size, size);
    blocks += result && !block;
    bytes += result && size > had ? (lua_Integer)(size - had) : 0;
    return result;
}

static int wrap(lua_State *L) {
    inner = lua_getallocf(L, &inner_data);
    lua_setallocf(L, count, NULL);
    return 0;
}

static int unwrap(lua_State *L) {
    lua_setallocf(L, inner, inner_data);
    return 0;
}

static int counts(lua_State *L) {
    lua_pushinteger(L, blocks);
    lua_pushinteger(L, bytes);
    return 2;
}

/* ---- Users of the same allocator ---- */

static lua_Alloc kept;
static void *kept_data;

static void use_kept(void) {
    kept(kept_data, kept(kept_data, NULL, 0, 100), 100, 0);
}

/* It is used once more as the process ends, when the state has been closed. */
static int keep_allocator(lua_State *L) {
    kept = lua_getallocf(L, &kept_data);
    return atexit(use_kept);
}

typedef struct Worker {
    pthread_t thread;
    lua_State *state;
    void *gift; /* a block from the main thread, which the worker frees */
} Worker;

enum { GIFT_BYTES = 100000 };

static Worker workers[2];

static void *work(void *data) {
    Worker *worker = data;
    kept(kept_data, worker->gift, GIFT_BYTES, 0);
    (void)luaL_dostring(worker->state, "local t = {} for i = 1, 100000 do t[i % 50] = { i } end");
    lua_close(worker->state);
    return NULL;
}

static int start_workers(lua_State *L) {
    kept = lua_getallocf(L, &kept_data);
    for (Worker *worker = workers; worker < workers + 2; worker++) {
#if LUA_VERSION_NUM == 504
        worker->state = lua_newstate(kept, kept_data);
#else
        worker->state = lua_newstate(kept, kept_data, 0);
#endif
        lua_newthread(worker->state);
        worker->gift = kept(kept_data, NULL, 0, GIFT_BYTES);
        pthread_create(&worker->thread, NULL, work, worker);
    }
    return 0;
}

static int join_workers(lua_State *L) {
    (void)L;
    for (Worker *worker = workers; worker < workers + 2; worker++)
        pthread_join(worker->thread, NULL);
    return 0;
}

/* Returns nothing in the child, and its status in the parent, once it has ended. */
static int split(lua_State *L) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) return 0;
    waitpid(child, &status, 0);
    lua_pushinteger(L, WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    return 1;
}

int open_library(lua_State *L) {
    static const luaL_Reg functions[] = {{"spawn", spawn},
                                         {"step", step},
                                         {"wrap", wrap},
                                         {"unwrap", unwrap},
                                         {"counts", counts},
                                         {"keep_allocator", keep_allocator},
                                         {"start_workers", start_workers},
                                         {"join_workers", join_workers},
                                         {"split", split},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}

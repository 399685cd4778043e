/* Replays on threads of their own, so that runs which only count can use every core.
 *
 * A tape is only read, and VMs share nothing. For as long as a thread has a VM, the VM is out of
 * its box, so Lua cannot reach it, and the box has no Lua state, so it cannot call Lua. */
#define _DEFAULT_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "binding/tape/tape.h"

static const char replay_type[] = "gcsim.replay";

enum { STACK_BYTES = 8 << 20, LONGEST_WAIT_NS = 50000000, SECOND_NS = 1000000000 };
enum { USER_VM = 1, USER_TAPE }; /* a replay's user values, which keep those two alive */

typedef struct Replay {
    TapeBox *owner;
    Box *box;
    Vm *vm; /* NULL once it is back in its box */
    pthread_t thread;
    atomic_bool is_cancelled;
    bool has_ended; /* guarded by `lock` */
    Status status;
    struct timespec cpu_time;
} Replay;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_has_ended = PTHREAD_COND_INITIALIZER;

/* ---- On the replay's thread ---- */

static _Thread_local Replay *own_replay;

static Status poll_for_cancel(void *context) {
    (void)context;
    return own_replay->is_cancelled ? STATUS_HOST : STATUS_OK;
}

static void *play(void *argument) {
    Replay *replay = own_replay = argument;
    replay->status = vm_play(replay->vm, &replay->owner->tape, poll_for_cancel);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &replay->cpu_time);
    pthread_mutex_lock(&lock);
    replay->has_ended = true;
    pthread_cond_broadcast(&one_has_ended);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* ---- On Lua's thread ---- */

/* Signals are the host's business, so the new thread takes none. */
static bool start_thread(Replay *replay) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    bool has_started = pthread_create(&replay->thread, &attributes, play, replay) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

static void join(Replay *replay) {
    pthread_join(replay->thread, NULL);
    replay->owner->replays--;
    replay->box->vm = replay->vm;
    replay->vm = NULL;
}

/* Waits for the end, and raises what tape:replay() would have. */
static int finish(lua_State *L) {
    Replay *replay = luaL_checkudata(L, 1, replay_type);
    if (!replay->vm) raise_error(L, "the replay is over");
    join(replay);
    lua_getiuservalue(L, 1, USER_VM);
    lua_insert(L, 1);
    conclude_replay(L, box_to_change(L), replay->status);
    lua_pushinteger(L, (lua_Integer)replay->cpu_time.tv_sec * SECOND_NS + replay->cpu_time.tv_nsec);
    return 1;
}

static int cancel(lua_State *L) {
    Replay *replay = luaL_checkudata(L, 1, replay_type);
    replay->is_cancelled = true;
    if (replay->vm) join(replay);
    return 0;
}

int start_replay(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"finish", finish}, {"cancel", cancel}, {"__gc", cancel}, {NULL, NULL}};
    lua_settop(L, 2);
    Replay *replay = push_object(L, sizeof *replay, replay_type, methods);
    TapeBox *owner = check_replay(L);
    Box *box = to_box(L);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, 3, USER_VM);
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, 3, USER_TAPE);

    *replay = (Replay){.owner = owner, .box = box, .vm = box->vm};
    box->L = NULL;
    if (!start_thread(replay)) {
        replay->vm = NULL;
        return 0;
    }
    box->vm = NULL;
    owner->replays++;
    return 1;
}

/* The place in the list of a replay that has ended, or 0. The caller holds the lock. */
static int first_ended(const Replay *const replays[], int count) {
    for (int i = 0; i < count; i++)
        if (replays[i]->has_ended) return i + 1;
    return 0;
}

/* It gives up after a moment, so that Lua can answer Ctrl-C. */
static int await_replay(lua_State *L) {
    const Replay *replays[MAX_THREADS];
    int count = lua_gettop(L);
    luaL_argcheck(L, count <= MAX_THREADS, MAX_THREADS + 1, "too many replays");
    for (int i = 0; i < count; i++) replays[i] = luaL_checkudata(L, i + 1, replay_type);

    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + LONGEST_WAIT_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + LONGEST_WAIT_NS) % SECOND_NS;
    pthread_mutex_lock(&lock);
    if (!first_ended(replays, count)) pthread_cond_timedwait(&one_has_ended, &lock, &deadline);
    int place = first_ended(replays, count);
    pthread_mutex_unlock(&lock);
    lua_pushinteger(L, place);
    return place > 0;
}

static int capacity(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)least(core_count(), MAX_THREADS));
    lua_pushnumber(L, (lua_Number)memory_limit());
    return 2;
}

const luaL_Reg background_functions[] = {
    {"await_replay", await_replay}, {"capacity", capacity}, {NULL, NULL}};

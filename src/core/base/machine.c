#define _GNU_SOURCE
#include "core/base/machine.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __EMSCRIPTEN__
#include <emscripten/stack.h>
#elif defined(__linux__) && !defined(__GLIBC__)
#define UNDER_MUSL /* which has no macro of its own */
#include <sys/auxv.h>
#endif

#include "core/base/bits.h"

uint64_t now_ns(void) {
    struct timespec now;
#ifdef CLOCK_UPTIME_RAW
    clock_gettime(CLOCK_UPTIME_RAW, &now); /* macOS rounds CLOCK_MONOTONIC to microseconds */
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

unsigned core_count(void) {
#if defined(__EMSCRIPTEN__)
    return 1; /* a page that opens from disk gets no threads */
#elif defined(CPU_COUNT)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return (unsigned)CPU_COUNT(&allowed);
#endif
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 ? (unsigned)cores : 1;
}

/* ---- Memory ---- */

/* The least limit of a Linux control group and of those above it. Inside a container the group's
 * own folder may be hidden, and then the top one has its limit. */
static uint64_t limit_of_group(const char *top, const char *group, const char *file_name) {
    uint64_t limit = NO_LIMIT;
    for (int length = (int)strlen(group); length >= 0; length--) {
        if (group[length] != '/' && group[length] != '\0') continue;
        char path[4096], text[32], *end;
        (void)snprintf(path, sizeof path, "/sys/fs/cgroup/%s%.*s/%s", top, length, group,
                       file_name);
        FILE *file = fopen(path, "r");
        if (!file) continue;
        if (fgets(text, sizeof text, file)) {
            uint64_t bytes = strtoull(text, &end, 10);
            if (end != text) limit = least(limit, bytes); /* "max" is no limit */
        }
        (void)fclose(file);
    }
    return limit;
}

static bool lists_memory(const char *controllers) {
    char list[256];
    (void)snprintf(list, sizeof list, ",%s,", controllers);
    return strstr(list, ",memory,") != NULL;
}

/* A line is "N:CONTROLLERS:GROUP". Version 2 of control groups names no controller. Version 1 may
 * name several, as in "cpu,memory". Their folder has that name, or a link "memory" to it. */
static uint64_t limit_of_line(char *line) {
    line[strcspn(line, "\n")] = '\0';
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line) return NO_LIMIT;
    if (!*controllers) return limit_of_group("", line, "memory.max");
    if (!lists_memory(controllers)) return NO_LIMIT;
    return least(limit_of_group(controllers, line, "memory.limit_in_bytes"),
                 limit_of_group("memory", line, "memory.limit_in_bytes"));
}

static uint64_t container_limit(void) {
    uint64_t limit = NO_LIMIT;
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups) return limit;
    for (char line[2048]; fgets(line, sizeof line, groups);)
        limit = least(limit, limit_of_line(line));
    (void)fclose(groups);
    return limit;
}

uint64_t memory_limit(void) {
    static _Atomic uint64_t limit;
    if (limit == 0)
        limit = least((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                      container_limit());
    return limit;
}

/* ---- The C stack ---- */

enum { RED_ZONE = 32 << 10, ALWAYS_THERE = 64 << 10, MOST_USED = 1 << 30 };

#ifdef UNDER_MUSL
/* For the first thread, musl gives only the part of the stack that is in use. That stack may grow
 * to its limit, counted from the program's name at its very top. Other stacks lie further off. */
static void *after_growth(char *end) {
    struct rlimit stack;
    const char *name = (const char *)getauxval(AT_EXECFN);
    if (!name || getrlimit(RLIMIT_STACK, &stack) != 0) return end;
    uintptr_t in_use = (uintptr_t)name + strlen(name) - (uintptr_t)end;
    uintptr_t limit = least(stack.rlim_cur, MOST_USED), page = (uintptr_t)sysconf(_SC_PAGESIZE);
    return in_use < limit - page ? end - (limit - page - in_use) : end;
}
#endif

/* The lowest address of this thread's stack, or 0 if the system does not say. */
static uintptr_t ask_stack_end(void) {
    void *end = NULL;
#if defined(__APPLE__)
    end =
        (char *)pthread_get_stackaddr_np(pthread_self()) - pthread_get_stacksize_np(pthread_self());
#elif defined(__EMSCRIPTEN__)
    end = (void *)emscripten_stack_get_end();
#elif defined(__linux__)
    pthread_attr_t attributes;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &end, &size);
        pthread_attr_destroy(&attributes);
    }
#endif
#ifdef UNDER_MUSL
    end = after_growth(end);
#endif
    return (uintptr_t)end;
}

static bool has_address_space(size_t size) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start != MAP_FAILED && munmap(start, size) == 0;
}

static _Thread_local uintptr_t stack_end;
static _Thread_local bool space_is_limited;

static uintptr_t room_below(uintptr_t frame) {
    if (stack_end == 0) {
        struct rlimit space;
        space_is_limited = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
        stack_end = ask_stack_end(); /* slow: glibc reads a file for it */
    }
    return stack_end != 0 && stack_end < frame ? least(frame - stack_end, MOST_USED) : ALWAYS_THERE;
}

bool c_stack_is_short(void) {
    return room_below((uintptr_t)__builtin_frame_address(0)) < RED_ZONE;
}

/* A stack takes address space as it grows, and to be refused that kills the process. */
uintptr_t c_stack_floor(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), room = room_below(here);
    while (space_is_limited && room / 2 >= ALWAYS_THERE && !has_address_space(room)) room /= 2;
    return here - room + RED_ZONE;
}

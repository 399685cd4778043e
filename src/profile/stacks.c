#include "profile/stacks.h"

enum { STACK_FURTHER = 1, STACK_OUTER }; /* each has one line, which stands in for others */

int list_frames(const Nest *nest, const LuaCall *floor, Frame frames[DEEPEST_STACK + 1]) {
    Frame *next = frames;
    for (int i = nest->count - 1; i >= 0; i--) {
        const LuaThread *thread = nest->threads[i];
        uintptr_t base = base_of_calls(thread);
        for (const LuaCall *call = thread->call; call != floor && call->previous;
             call = call->previous) {
            if (function_of(call, base)->tag != TAG_LUA_CLOSURE) continue;
            *next++ = (Frame){call->pc, call, thread};
            if (next > frames + DEEPEST_STACK) return DEEPEST_STACK + 1;
        }
    }
    return (int)(next - frames);
}

/* NO_STACK if it is new, and there are `limit` already. */
static uint32_t on_top_of(Stacks *stacks, uint32_t callers, uint32_t line, uint32_t limit) {
    uint32_t stack = stack_at(stacks, callers)->last_callee;
    if (stack_at(stacks, stack)->line == line) return stack;
    uint64_t key = (uint64_t)callers << 32 | line;
    stack = (uint32_t)map_get(&stacks->by_callers_and_line, key);
    if (stack == NO_STACK) {
        stack = stacks->stack_count;
        if (stack >= limit || !buffer_reserve(&stacks->stacks, (stack + 1) * sizeof(Stack)) ||
            !map_put(&stacks->by_callers_and_line, key, stack))
            return NO_STACK;
        *stack_at(stacks, stacks->stack_count++) = (Stack){.callers = callers, .line = line};
    }
    return stack_at(stacks, callers)->last_callee = stack;
}

static uint32_t line_of(Lines *lines, const Frame *frame, CodeWatcher watcher) {
    const LuaProto *new_code = NULL;
    uint32_t line = lines_find(lines, frame, &new_code);
    if (new_code) watcher.watch(watcher.context, (uintptr_t)new_code);
    return line;
}

/* A pc stands for its line until some code is freed. */
static uint32_t whole_stack(Stacks *stacks, Lines *lines, const Frame *frames, int count,
                            CodeWatcher watcher) {
    uint32_t stack = count > DEEPEST_STACK ? STACK_OUTER : NO_STACK;
    if (stack != stacks->path_root || lines->epoch != stacks->path_epoch) stacks->path_length = 0;
    stacks->path_root = stack;
    stacks->path_epoch = lines->epoch;
    const Frame *frame = frames + least((uint64_t)count, DEEPEST_STACK);
    int depth = 0;
    while (frame > frames && depth < stacks->path_length &&
           stacks->path[depth].pc == frame[-1].pc) {
        frame--;
        depth++;
    }
    if (depth > 0) stack = stacks->path[depth - 1].stack;
    while (frame-- > frames) {
        stack = on_top_of(stacks, stack, line_of(lines, frame, watcher), MAX_STACKS);
        if (stack == NO_STACK) break;
        stacks->path[depth].pc = frame->pc;
        stacks->path[depth].stack = stack;
        stacks->path_length = ++depth;
    }
    return stack;
}

/* Recursion can make stacks without end. Beyond the limit they keep only what their site needs. */
uint32_t stacks_find(Stacks *stacks, Sites *sites, const Frame *frames, int count,
                     CodeWatcher watcher) {
    uint32_t stack = count == 0 ? on_top_of(stacks, NO_STACK, LINE_OF_HOST, UINT32_MAX)
                                : whole_stack(stacks, &sites->lines, frames, count, watcher);
    if (LIKELY(stack != NO_STACK)) return stack;
    stack = STACK_OUTER;
    for (int i = count < sites->frames ? count : sites->frames; i > 0 && stack != NO_STACK; i--)
        stack = on_top_of(stacks, stack, line_of(&sites->lines, &frames[i - 1], watcher),
                          2 * MAX_STACKS);
    return stack == NO_STACK ? STACK_FURTHER : stack;
}

static uint32_t site_of(const Stacks *stacks, Sites *sites, uint32_t stack, BlockType type) {
    uint32_t lines[MAX_FRAMES];
    int count = 0;
    for (; count < sites->frames && stack != NO_STACK && stack != STACK_OUTER; count++) {
        lines[count] = stack_at(stacks, stack)->line;
        stack = stack_at(stacks, stack)->callers;
    }
    return sites_find(sites, lines, count, type);
}

uint32_t stacks_tally(Stacks *stacks, Sites *sites, uint32_t stack, BlockType type) {
    uint32_t *tally = &stack_at(stacks, stack)->tallies[type];
    if (LIKELY(*tally != NO_TALLY)) return *tally;
    uint32_t site = site_of(stacks, sites, stack, type);
    if (site == NO_SITE ||
        !buffer_reserve(&stacks->tallies, (stacks->tally_count + 1) * sizeof(Tally)))
        return NO_TALLY;
    *tally_at(stacks, stacks->tally_count) = (Tally){.stack = stack, .site = site};
    return *tally = stacks->tally_count++;
}

bool stacks_open(Stacks *stacks) {
    stacks->stack_count = stacks->tally_count = 1;
    return buffer_reserve(&stacks->stacks, sizeof(Stack)) &&
           on_top_of(stacks, NO_STACK, LINE_FURTHER, MAX_STACKS) == STACK_FURTHER &&
           on_top_of(stacks, NO_STACK, LINE_OUTER, MAX_STACKS) == STACK_OUTER;
}

void stacks_close(Stacks *stacks) {
    buffer_free(&stacks->stacks);
    buffer_free(&stacks->tallies);
    map_free(&stacks->by_callers_and_line);
}

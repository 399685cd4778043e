/* Registers every collector again under another name: "other-1", "other-2" and so on. */
#include <stdio.h>

#include "core/collect/collectors.h"

enum { MOST_COLLECTORS = 32 };

const Collector *__real_collector_at(int index);
const Collector *__wrap_collector_at(int index);

const Collector *__wrap_collector_at(int index) {
    static Collector copies[MOST_COLLECTORS];
    static char names[MOST_COLLECTORS][32];
    int count = 0;
    while (count < MOST_COLLECTORS && __real_collector_at(count)) count++;
    if (index < count) return __real_collector_at(index);

    int original = index - count;
    if (original >= count) return NULL;
    snprintf(names[original], sizeof names[original], "other-%d", original + 1);
    copies[original] = *__real_collector_at(original);
    copies[original].choice.name = names[original];
    return &copies[original];
}

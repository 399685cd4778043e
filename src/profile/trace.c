#include "profile/trace.h"

#include <inttypes.h>

#include "core/base/bits.h"

/* GarCoSim writes a header of this size into every object, and so past the end of a smaller one. */
enum { SMALLEST_OBJECT = 16 };

void trace_begin(Trace *trace, FILE *file) {
    trace->file = file;
    (void)fputs("% The sizes and lifetimes of a Lua program's blocks. No edges.\n", file);
}

/* A comment says what a class stands for, before its first use. */
static void name_class(Trace *trace, const Sites *sites, uint32_t number) {
    const Site *site = site_at(sites, number);
    char name[LONGEST_PLACE_NAME];
    sites_name(sites, site->place, name);
    (void)fprintf(trace->file, "%% C%" PRIu32 " is %s, %s\n", number, name,
                  block_type_names[site->type]);
}

bool trace_birth(Trace *trace, const Sites *sites, uint32_t site, uintptr_t block, uint64_t bytes) {
    while (trace->named_sites < site) name_class(trace, sites, ++trace->named_sites);
    uint64_t id = ++trace->last_id;
    (void)fprintf(trace->file,
                  "a T1 O%" PRIu64 " S%" PRIu64 " N0 C%" PRIu32 "\n+ T1 O%" PRIu64 "\n", id,
                  most(bytes, SMALLEST_OBJECT), site, id);
    return map_put(&trace->ids, block, id);
}

void trace_death(Trace *trace, uintptr_t block) {
    uint64_t id = map_take(&trace->ids, block);
    if (id != 0) (void)fprintf(trace->file, "- T1 O%" PRIu64 "\n", id);
}

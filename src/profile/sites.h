/* Where blocks are born. A place is a line, with as many of its callers as were asked for, and a
 * site is the blocks of one type from one place. Both go by their numbers. */
#ifndef GCSIM_SITES_H
#define GCSIM_SITES_H

#include <lua.h>

#include "core/base/map.h"

enum { SITE_BITS = 18, MAX_PLACES = 40000, MAX_FRAMES = 16, LONGEST_PLACE_NAME = 4096 };

typedef enum BlockType {
    BLOCK_OTHER,
    BLOCK_STRING,
    BLOCK_TABLE,
    BLOCK_FUNCTION,
    BLOCK_USERDATA,
    BLOCK_THREAD,
    BLOCK_TYPES,
} BlockType;

extern const char *const block_type_names[BLOCK_TYPES];

/* The places that are no line. */
enum {
    NO_PLACE,
    PLACE_EARLIER,  /* blocks from before the profile, which grew during it */
    PLACE_NO_LINE,  /* no Lua function was running, as when the script is compiled */
    PLACE_OVERFLOW, /* all that came after MAX_PLACES others */
};

enum { NO_SITE, SITE_EARLIER };

/* A line that called the place `callee`, or that allocated, if there is none. */
typedef struct Place {
    uint32_t callee, source, line;
    uint32_t sites[BLOCK_TYPES];
} Place;

typedef struct Site {
    uint32_t place;
    BlockType type;
    uint64_t objects, bytes;
    uint64_t held_bytes; /* garbage included, except right after a collection */
    uint64_t peak_live_bytes;
    uint64_t died_young; /* before their first collection */
    uint64_t median_lifetime;
    bool has_grown; /* since the last collection; then it is on the list of those that have */
    uint32_t next_grown;
} Site;

enum { RECENT_SOURCE_BITS = 6 };

typedef struct Sites {
    Buffer sources, places, sites; /* of char *, Place and Site */
    uint32_t source_count, place_count, site_count;
    Map source_by_name, place_by_line;
    uint32_t recent_sources[1 << RECENT_SOURCE_BITS];
} Sites;

/* `script` is the source of PLACE_NO_LINE. */
bool sites_open(Sites *sites, const char *script);
void sites_close(Sites *sites);

/* The place at which `thread` stands, from at most `frames` Lua functions, of which none is below
 * the call `outermost`. It neither allocates in Lua nor touches a stack. */
uint32_t sites_locate(Sites *sites, lua_State *thread, int frames, const void *outermost);

uint32_t sites_find(Sites *sites, uint32_t place, BlockType type); /* NO_SITE without memory */

/* Lists the lines of a place, the allocating one first, and returns their number. */
int sites_lines(const Sites *sites, uint32_t place, const Place *lines[MAX_FRAMES]);

/* Such as "list.lua:3 < app.lua:12", on one line. */
void sites_name(const Sites *sites, uint32_t place, char name[LONGEST_PLACE_NAME]);

static inline Site *site_at(const Sites *sites, uint32_t site) {
    return (Site *)sites->sites.data + site;
}

static inline const char *source_at(const Sites *sites, uint32_t source) {
    return ((char **)sites->sources.data)[source];
}

#endif

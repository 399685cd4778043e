/* What the report lists. A place is a line, with as many of its callers as were asked for, and a
 * site is the blocks of one type from one place. Both go by their numbers. */
#ifndef GCSIM_SITES_H
#define GCSIM_SITES_H

#include "profile/lines.h"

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

enum { NO_PLACE, PLACE_FURTHER };
enum { NO_SITE };

/* A line that called the place `callee`, or that allocated, if there is none. */
typedef struct Place {
    uint32_t callee, line;
    uint32_t sites[BLOCK_TYPES];
    uint64_t peak_live_bytes;
    uint32_t holder;          /* a string: the chain that held its objects, when it last leaked */
    uint64_t bytes_of_holder; /* what it held then */
} Place;

typedef struct Site {
    uint32_t place;
    BlockType type;
    double objects;
    uint64_t bytes;
    uint64_t held_bytes; /* garbage included, except right after a collection */
    uint64_t peak_live_bytes;
    uint64_t followed, died_young; /* blocks: all with a piece, and those that no collection saw */
    uint64_t median_lifetime;
    uint32_t column; /* in the history, from 1; 0 until it has held enough to get one */
    bool has_grown;  /* since the last collection; then it is on the list of those that have */
    uint32_t next_grown;
} Site;

typedef struct Sites {
    int frames; /* the most lines that a place has */
    Lines lines;
    Buffer places, sites;
    uint32_t place_count, site_count;
    Map place_by_line;
} Sites;

bool sites_open(Sites *sites, int frames, const char *host);
void sites_close(Sites *sites);

/* The allocating line comes first. NO_SITE when memory is short. */
uint32_t sites_find(Sites *sites, const uint32_t *lines, int count, BlockType type);

/* Lists the lines of a place in that order, and returns their number. */
int sites_lines(const Sites *sites, uint32_t place, uint32_t lines[MAX_FRAMES]);

/* Such as "list.lua:3 < app.lua:12", on one line. */
void sites_name(const Sites *sites, uint32_t place, char name[LONGEST_PLACE_NAME]);

uint64_t place_held_bytes(const Sites *sites, uint32_t place);

static inline Site *site_at(const Sites *sites, uint32_t site) {
    return (Site *)sites->sites.data + site;
}

static inline Place *place_at(const Sites *sites, uint32_t place) {
    return (Place *)sites->places.data + place;
}

#endif

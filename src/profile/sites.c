#include "profile/sites.h"

#include <stdio.h>

_Static_assert(MAX_PLACES <= (1 << SITE_BITS) / BLOCK_TYPES, "every site must have a number");

const char *const block_type_names[] = {"other",    "string",   "table",
                                        "function", "userdata", "thread"};

static uint32_t place_of(Sites *sites, uint32_t callee, uint32_t line) {
    uint64_t key = (uint64_t)callee << 32 | line;
    uint32_t place = (uint32_t)map_get(&sites->place_by_line, key);
    if (place != NO_PLACE) return place;
    place = sites->place_count;
    if (place == MAX_PLACES || !buffer_reserve(&sites->places, (place + 1) * sizeof(Place)) ||
        !map_put(&sites->place_by_line, key, place))
        return PLACE_FURTHER;
    *place_at(sites, sites->place_count++) = (Place){.callee = callee, .line = line};
    return place;
}

uint32_t sites_find(Sites *sites, const uint32_t *lines, int count, BlockType type) {
    uint32_t place = NO_PLACE;
    for (int i = 0; i < count && place != PLACE_FURTHER; i++)
        place = place_of(sites, place, line_at(&sites->lines, lines[i])->namesake);
    uint32_t *site = &place_at(sites, place)->sites[type];
    if (*site == NO_SITE && buffer_reserve(&sites->sites, (sites->site_count + 1) * sizeof(Site))) {
        *site = sites->site_count++;
        *site_at(sites, *site) = (Site){.place = place, .type = type};
    }
    return *site;
}

int sites_lines(const Sites *sites, uint32_t place, uint32_t lines[MAX_FRAMES]) {
    int count = 0;
    for (uint32_t at = place; at != NO_PLACE; at = place_at(sites, at)->callee) count++;
    for (int i = count; i > 0; place = place_at(sites, place)->callee)
        lines[--i] = place_at(sites, place)->line;
    return count;
}

void sites_name(const Sites *sites, uint32_t place, char name[LONGEST_PLACE_NAME]) {
    uint32_t lines[MAX_FRAMES];
    int count = sites_lines(sites, place, lines), length = 0;
    name[0] = '\0';
    for (int i = 0; i < count && length < LONGEST_PLACE_NAME; i++) {
        Text source = source_of(&sites->lines, lines[i]);
        int number = line_at(&sites->lines, lines[i])->number;
        length += snprintf(name + length, (size_t)(LONGEST_PLACE_NAME - length),
                           number ? "%s%.*s:%d" : "%s%.*s", i ? " < " : "",
                           (int)least(source.length, LONGEST_PLACE_NAME), source.bytes, number);
    }
    for (char *c = name; (c = strpbrk(c, "\r\n")) != NULL;) *c = ' ';
}

/* A type that the place has not made has NO_SITE, which holds nothing. */
uint64_t place_held_bytes(const Sites *sites, uint32_t place) {
    uint64_t bytes = 0;
    for (int type = 0; type < BLOCK_TYPES; type++)
        bytes += site_at(sites, place_at(sites, place)->sites[type])->held_bytes;
    return bytes;
}

bool sites_open(Sites *sites, int frames, const char *host) {
    sites->frames = frames;
    sites->place_count = sites->site_count = 1;
    if (!lines_open(&sites->lines, host) || !buffer_reserve(&sites->sites, sizeof(Site)))
        return false;
    place_of(sites, NO_PLACE, LINE_FURTHER);
    return sites->place_count > PLACE_FURTHER;
}

void sites_close(Sites *sites) {
    lines_close(&sites->lines);
    buffer_free(&sites->places);
    buffer_free(&sites->sites);
    map_free(&sites->place_by_line);
}

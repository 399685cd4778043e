#define _DEFAULT_SOURCE
#include "profile/sites.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_SOURCE, PLACE_BITS = 16, LINE_BITS = 32 };

_Static_assert(MAX_PLACES <= 1 << PLACE_BITS, "a place and its source must fit in a key");
_Static_assert(MAX_PLACES <= (1 << SITE_BITS) / BLOCK_TYPES, "every site must have a number");

const char *const block_type_names[] = {"other",    "string",   "table",
                                        "function", "userdata", "thread"};

static Place *place_at(const Sites *sites, uint32_t place) {
    return (Place *)sites->places.data + place;
}

/* ---- Sources ---- */

static uint32_t add_source(Sites *sites, const char *name) {
    if (!buffer_reserve(&sites->sources, (sites->source_count + 1) * sizeof(char *)))
        return NO_SOURCE;
    char *copy = strdup(name);
    if (!copy) return NO_SOURCE;
    ((char **)sites->sources.data)[sites->source_count] = copy;
    return sites->source_count++;
}

static uint32_t source_named(Sites *sites, const char *name) {
    uint64_t key = 0;
    for (const char *c = name; *c; c++) key = scramble(key ^ (key >> 32) ^ (unsigned char)*c);
    uint32_t source;
    for (; (source = (uint32_t)map_get(&sites->source_by_name, key)) != NO_SOURCE; key++)
        if (strcmp(source_at(sites, source), name) == 0) return source;
    if (sites->place_count == MAX_PLACES) return NO_SOURCE;
    source = add_source(sites, name);
    return source && map_put(&sites->source_by_name, key, source) ? source : NO_SOURCE;
}

/* The address of a source is only a hint: the chunk may be freed, and another take its memory. */
static uint32_t source_of(Sites *sites, const lua_Debug *frame) {
    const char *name = frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
    uint64_t hint = scramble((uintptr_t)frame->source) >> (64 - RECENT_SOURCE_BITS);
    uint32_t *recent = &sites->recent_sources[hint];
    if (*recent == NO_SOURCE || strcmp(source_at(sites, *recent), name) != 0)
        *recent = source_named(sites, name);
    return *recent;
}

/* ---- Places ---- */

static bool add_place(Sites *sites, Place place) {
    if (!buffer_reserve(&sites->places, (sites->place_count + 1) * sizeof place)) return false;
    *place_at(sites, sites->place_count++) = place;
    return true;
}

static uint32_t place_of(Sites *sites, uint32_t callee, const lua_Debug *frame) {
    uint32_t source = source_of(sites, frame);
    uint32_t line = frame->currentline > 0 ? (uint32_t)frame->currentline : 0; /* or stripped */
    uint64_t key = ((uint64_t)callee << PLACE_BITS | source) << LINE_BITS | line;
    uint32_t place = (uint32_t)map_get(&sites->place_by_line, key);
    if (LIKELY(place != NO_PLACE)) return place;
    place = sites->place_count;
    bool added = source != NO_SOURCE && place < MAX_PLACES &&
                 add_place(sites, (Place){.callee = callee, .source = source, .line = line}) &&
                 map_put(&sites->place_by_line, key, place);
    return added ? place : PLACE_OVERFLOW;
}

uint32_t sites_locate(Sites *sites, lua_State *thread, int frames, const void *outermost) {
    uint32_t place = NO_PLACE;
    lua_Debug frame;
    for (int level = 0; frames > 0 && lua_getstack(thread, level, &frame); level++) {
        lua_getinfo(thread, "Sl", &frame);
        if (frame.what[0] != 'C') {
            place = place_of(sites, place, &frame);
            frames--;
        }
        if (place == PLACE_OVERFLOW || frame.i_ci == outermost) break;
    }
    return place;
}

int sites_lines(const Sites *sites, uint32_t place, const Place *lines[MAX_FRAMES]) {
    int count = 0;
    for (uint32_t at = place; at != NO_PLACE; at = place_at(sites, at)->callee) count++;
    for (int i = count; i > 0; place = place_at(sites, place)->callee)
        lines[--i] = place_at(sites, place);
    return count;
}

void sites_name(const Sites *sites, uint32_t place, char name[LONGEST_PLACE_NAME]) {
    const Place *lines[MAX_FRAMES];
    int count = sites_lines(sites, place, lines), length = 0;
    name[0] = '\0';
    for (int i = 0; i < count && length < LONGEST_PLACE_NAME; i++)
        length += snprintf(name + length, (size_t)(LONGEST_PLACE_NAME - length),
                           lines[i]->line ? "%s%s:%" PRIu32 : "%s%s", i ? " < " : "",
                           source_at(sites, lines[i]->source), lines[i]->line);
    for (char *c = name; (c = strpbrk(c, "\r\n")) != NULL;) *c = ' ';
}

/* ---- Sites ---- */

uint32_t sites_find(Sites *sites, uint32_t place, BlockType type) {
    uint32_t *site = &place_at(sites, place)->sites[type];
    if (*site == NO_SITE && buffer_reserve(&sites->sites, (sites->site_count + 1) * sizeof(Site))) {
        *site = sites->site_count++;
        *site_at(sites, *site) = (Site){.place = place, .type = type};
    }
    return *site;
}

bool sites_open(Sites *sites, const char *script) {
    const char *names[] = {[NO_PLACE] = "",
                           [PLACE_EARLIER] = "(earlier blocks)",
                           [PLACE_NO_LINE] = script,
                           [PLACE_OVERFLOW] = "(further lines)"};
    *sites = (Sites){.site_count = SITE_EARLIER};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        add_source(sites, names[i]);
        if (sites->source_count == i || !add_place(sites, (Place){.source = i})) return false;
    }
    return sites_find(sites, PLACE_EARLIER, BLOCK_OTHER) == SITE_EARLIER;
}

void sites_close(Sites *sites) {
    for (uint32_t i = 0; i < sites->source_count; i++) free(((char **)sites->sources.data)[i]);
    buffer_free(&sites->sources);
    buffer_free(&sites->places);
    buffer_free(&sites->sites);
    map_free(&sites->source_by_name);
    map_free(&sites->place_by_line);
    *sites = (Sites){0};
}

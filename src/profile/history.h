/* The live heap over time, by site, in a space that does not grow with the run. */
#ifndef GCSIM_HISTORY_H
#define GCSIM_HISTORY_H

#include "profile/sites.h"

/* Time has two measures. Either alone can hide a part of the run: a few large blocks fill the
 * first, and many small ones the second. */
typedef enum Clock { IN_BYTES, IN_BLOCKS, CLOCKS } Clock;

enum { PERIODS = 128, MAX_POINTS = CLOCKS * PERIODS + 1 };

/* What survived one collection. */
typedef struct Point {
    uint64_t time[CLOCKS], live_bytes;
    Buffer columns; /* of uint64_t: the live bytes of each site that had a column then */
} Point;

/* All zeros is empty. */
typedef struct History {
    Point points[MAX_POINTS]; /* the highest of each period, and then the latest */
    size_t count;
    unsigned period_bits[CLOCKS];
    Buffer sites; /* of uint32_t: the site of each column */
    uint32_t column_count;
} History;

/* These return false when memory is short. */
bool history_follow(History *history, Sites *sites, uint32_t site); /* gives it a column */
bool history_add(History *history, const Sites *sites, const uint64_t time[CLOCKS],
                 uint64_t live_bytes);

void history_free(History *history);

static inline uint64_t live_at(const Point *point, const Site *site) {
    const uint64_t *bytes = point->columns.data;
    bool is_there = site->column > 0 && site->column <= point->columns.size / sizeof *bytes;
    return is_there ? bytes[site->column - 1] : 0;
}

#endif

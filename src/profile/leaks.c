#include "profile/leaks.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_GROWTH = 4000, /* bytes, after the warm-up */
    SIGMAS = 3,          /* by which sampled growth must stand out from chance */
    FEWEST_POINTS = 8,
    FEWEST_RISES = 4,
    EIGHTHS_WITH_GROWTH = 3,
};

/* Shares of the run */
#define WARM_UP 0.25  /* what is built this early is no leak by itself */
#define TEARDOWN 0.05 /* what is dropped this late was still a leak */
#define LONGEST_REST 0.2

/* Shares of the live bytes */
#define DROPPED 0.2 /* a smaller fall at the end is no teardown */
#define NOTICEABLE 0.2

/* Live bytes over one of the clocks. */
typedef struct Series {
    double time[MAX_POINTS], live[MAX_POINTS];
    size_t last;             /* the last point that counts */
    double kept[MAX_POINTS]; /* at each point, the bytes that are never given back after it */
    double growth, deepest_fall;
} Series;

static size_t last_before_teardown(const Series *series, size_t last) {
    double highest = series->live[last];
    for (size_t i = last; i > 0 && series->time[i] >= series->time[last] * (1 - TEARDOWN); i--)
        highest = fmax(highest, series->live[i - 1]);
    while (series->live[last] < (1 - DROPPED) * highest) last--;
    return last;
}

/* Completes a series whose live bytes are filled in. */
static void measure(Series *series, const History *history, Clock clock) {
    for (size_t i = 0; i < history->count; i++)
        series->time[i] = (double)history->points[i].time[clock];
    size_t last = series->last = last_before_teardown(series, history->count - 1);
    double floor = series->live[last], after_warm_up = 0;
    series->deepest_fall = 0;
    for (size_t i = last + 1; i-- > 0;) {
        series->kept[i] = floor = fmin(floor, series->live[i]);
        series->deepest_fall = fmax(series->deepest_fall, series->live[i] - floor);
        if (series->time[i] <= WARM_UP * series->time[last])
            after_warm_up = fmax(after_warm_up, floor);
    }
    series->growth = series->kept[last] - after_warm_up;
}

static double gain_at(const Series *series, size_t point) {
    return series->kept[point] - (point > 0 ? series->kept[point - 1] : 0);
}

/* Whether it grew in several parts of the run, and not in one phase. */
static bool is_spread(const Series *series) {
    double gains[8] = {0};
    int rises = 0, eighths = 0;
    for (size_t i = 0; i <= series->last; i++) {
        gains[(int)(8 * series->time[i] / (series->time[series->last] + 1))] += gain_at(series, i);
        rises += gain_at(series, i) > 0;
    }
    for (size_t i = 0; i < COUNT_OF(gains); i++) eighths += gains[i] >= series->growth / 20;
    return rises >= FEWEST_RISES && eighths >= EIGHTHS_WITH_GROWTH;
}

/* Whether it has not levelled off, as a cache does. A table doubles, so its rests double too. */
static bool goes_on(const Series *series) {
    double rose_at = 0, rest_before = 0, end = series->time[series->last];
    for (size_t i = 0; i <= series->last; i++) {
        if (gain_at(series, i) > 0) {
            rest_before = i > 0 && gain_at(series, i - 1) == 0 ? series->time[i] - rose_at : 0;
            rose_at = series->time[i];
        }
        if (series->kept[i] >= series->kept[series->last] - series->growth / 10) break;
    }
    return end - rose_at <= fmax(2.5 * rest_before, LONGEST_REST * end);
}

/* An estimate from n samples is unsure by the root of n. */
static double least_growth(double live_bytes, uint64_t sample) {
    return fmax(LEAST_GROWTH, sample > 1 ? SIGMAS * sqrt(live_bytes * (double)sample) : 0);
}

uint64_t smallest_leak(uint64_t sample) {
    double samples = SIGMAS * SIGMAS / ((1 - WARM_UP) * (1 - WARM_UP));
    return most(LEAST_GROWTH, (uint64_t)(samples * (double)sample));
}

static bool grows(const Series *series, uint64_t sample) {
    return series->growth >= least_growth(series->live[series->last], sample) &&
           series->growth >= 2 * series->deepest_fall && is_spread(series);
}

/* Data that is loaded once can fill the run by one clock, so a leak must go on by both. It may be a
 * small part of the run by either, so its growth need only show by one. */
static bool is_leak(Series *series, const History *history, uint64_t sample) {
    bool shows_growth = false;
    for (Clock clock = 0; clock < CLOCKS; clock++) {
        measure(series, history, clock);
        if (!goes_on(series)) return false;
        shows_growth |= grows(series, sample);
    }
    return shows_growth;
}

static int largest_first(const void *a, const void *b) {
    const Leak *first = a, *second = b;
    if (first->bytes != second->bytes) return first->bytes < second->bytes ? 1 : -1;
    return first->place < second->place ? -1 : 1;
}

bool leaks_find(Leaks *leaks, const History *history, const Sites *sites, uint64_t sample) {
    leaks->count = 0;
    for (uint32_t number = PLACE_FURTHER; history->count > 0 && number < sites->place_count;
         number++) {
        const Place *place = place_at(sites, number);
        if (place->peak_live_bytes < LEAST_GROWTH) continue;
        Series series = {0};
        for (int type = 0; type < BLOCK_TYPES; type++) {
            const Site *site = site_at(sites, place->sites[type]);
            for (size_t i = 0; site->column > 0 && i < history->count; i++)
                series.live[i] += (double)live_at(&history->points[i], site);
        }
        if (!is_leak(&series, history, sample)) continue;
        if (!buffer_reserve(&leaks->list, (leaks->count + 1) * sizeof(Leak))) return false;
        *leak_at(leaks, leaks->count++) =
            (Leak){number, (uint32_t)series.last, (uint64_t)series.live[series.last]};
    }
    if (leaks->count > 1) qsort(leaks->list.data, leaks->count, sizeof(Leak), largest_first);
    return true;
}

/* Reports that follow each other closely add points, but no evidence. */
bool leaks_can_be_judged(const History *history) {
    if (history->count < FEWEST_POINTS) return false;
    uint64_t end = history->points[history->count - 1].time[IN_BYTES], eighths = 0;
    for (size_t i = 0; i < history->count; i++)
        eighths |= bit_at(8 * history->points[i].time[IN_BYTES] / (end + 1));
    return count_bits(eighths >> (int)(8 * WARM_UP)) >= EIGHTHS_WITH_GROWTH;
}

/* It compares the lowest points of the last quarter and the second, and the end with the peak
 * before the last quarter. */
uint64_t heap_rise(const History *history, uint64_t sample) {
    if (history->count == 0) return 0;
    Series series = {0};
    for (size_t i = 0; i < history->count; i++)
        series.live[i] = (double)history->points[i].live_bytes;
    measure(&series, history, IN_BYTES);
    double floors[4] = {INFINITY, INFINITY, INFINITY, INFINITY}, earlier_peak = 0;
    double live = series.live[series.last];
    for (size_t i = 0; i <= series.last; i++) {
        int quarter = (int)(4 * series.time[i] / (series.time[series.last] + 1));
        floors[quarter] = fmin(floors[quarter], series.live[i]);
        if (quarter < 3) earlier_peak = fmax(earlier_peak, series.live[i]);
    }
    double rise = fmax(fmin(floors[3], live) - floors[1], live - earlier_peak);
    return rise >= fmax(least_growth(2 * live, sample), NOTICEABLE * live) ? (uint64_t)rise : 0;
}

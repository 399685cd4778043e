/* Each clock cuts the run into periods of equal length. When the run outgrows them, each two become
 * one. A period keeps its highest point, so the peak is never lost. */
#include "profile/history.h"

static bool share_period(const History *history, const Point *a, const Point *b) {
    for (Clock clock = 0; clock < CLOCKS; clock++)
        if ((a->time[clock] ^ b->time[clock]) >> history->period_bits[clock]) return false;
    return true;
}

/* Leaves one point in each period. Those before `first` are so already. */
static void thin_out(History *history, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < history->count; i++) {
        Point point = history->points[i];
        if (kept == 0 || !share_period(history, &history->points[kept - 1], &point)) {
            history->points[kept++] = point;
        } else if (point.live_bytes > history->points[kept - 1].live_bytes) {
            buffer_free(&history->points[kept - 1].columns);
            history->points[kept - 1] = point;
        } else {
            buffer_free(&point.columns);
        }
    }
    history->count = kept;
}

bool history_add(History *history, const Sites *sites, const uint64_t time[CLOCKS],
                 uint64_t live_bytes) {
    Point point = {{time[IN_BYTES], time[IN_BLOCKS]}, live_bytes, {0}};
    if (!buffer_resize(&point.columns, history->column_count * sizeof(uint64_t))) return false;
    const uint32_t *site = history->sites.data;
    for (uint32_t i = 0; i < history->column_count; i++)
        ((uint64_t *)point.columns.data)[i] = site_at(sites, site[i])->held_bytes;

    size_t first_to_thin = history->count > 0 ? history->count - 1 : 0;
    for (Clock clock = 0; clock < CLOCKS; clock++)
        for (; time[clock] >> history->period_bits[clock] >= PERIODS; first_to_thin = 0)
            history->period_bits[clock]++;
    thin_out(history, first_to_thin);
    history->points[history->count++] = point;
    return true;
}

bool history_follow(History *history, Sites *sites, uint32_t site) {
    if (!buffer_reserve(&history->sites, (history->column_count + 1) * sizeof site)) return false;
    ((uint32_t *)history->sites.data)[history->column_count++] = site;
    site_at(sites, site)->column = history->column_count;
    return true;
}

void history_free(History *history) {
    while (history->count > 0) buffer_free(&history->points[--history->count].columns);
    buffer_free(&history->sites);
}

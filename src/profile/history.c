/* The run is cut into periods of equal length. When it outgrows them, each two become one. A period
 * keeps its highest sample, so the peak is never lost. */
#include "profile/history.h"

static bool is_higher(uint64_t live_bytes, const Sample *sample) {
    return !sample->by_site.data || live_bytes > sample->live_bytes;
}

static void double_periods(History *history) {
    for (size_t i = 1; i < PERIODS; i++) {
        Sample moved = history->samples[i], *kept = &history->samples[i / 2];
        history->samples[i] = (Sample){0};
        if (moved.by_site.data && is_higher(moved.live_bytes, kept)) {
            buffer_free(&kept->by_site);
            *kept = moved;
        } else {
            buffer_free(&moved.by_site);
        }
    }
    history->period_bits++;
}

static bool take_sample(Sample *sample, const Sites *sites, uint64_t time, uint64_t live_bytes) {
    if (!buffer_resize(&sample->by_site, sites->site_count * sizeof(uint64_t))) return false;
    uint64_t *bytes = sample->by_site.data;
    for (uint32_t i = 0; i < sites->site_count; i++) bytes[i] = site_at(sites, i)->held_bytes;
    sample->time = time;
    sample->live_bytes = live_bytes;
    return true;
}

bool history_add(History *history, const Sites *sites, uint64_t time, uint64_t live_bytes) {
    buffer_free(&history->samples[PERIODS].by_site); /* the run has gone on after all */
    while (time >> history->period_bits >= PERIODS) double_periods(history);
    Sample *sample = &history->samples[time >> history->period_bits];
    return !is_higher(live_bytes, sample) || take_sample(sample, sites, time, live_bytes);
}

bool history_end(History *history, const Sites *sites, uint64_t time, uint64_t live_bytes) {
    return take_sample(&history->samples[PERIODS], sites, time, live_bytes);
}

void history_free(History *history) {
    for (size_t i = 0; i <= PERIODS; i++) buffer_free(&history->samples[i].by_site);
}

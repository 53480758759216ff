#include "scan_meter.h"

#include "duration.h"
#include "progress_line.h"

#include <inttypes.h>

enum { READING_US = G_USEC_PER_SEC / 2 };

// Waits for replies do not count against the rate, or the time left would grow during each.
static double seconds_left(const scan_meter *meter, const ss_progress *progress) {
    uint64_t packets = progress->traffic->packets, submitted = progress->tally->pairs_sent;
    double pairs = progress->pairs_left + (double)(submitted - MIN(packets, submitted));
    int64_t listening_us =
        progress->cooldown_left_us ? progress->cooldown_left_us : meter->cooldown_us;
    return (pairs * (double)meter->sending_us / (double)MAX(1, packets) + (double)listening_us) /
           G_USEC_PER_SEC;
}

void scan_meter_show(scan_meter *meter, const ss_progress *progress) {
    int64_t now = g_get_monotonic_time();
    meter->read_us = meter->read_us ? meter->read_us : now;
    int64_t interval_us = now - meter->read_us;
    if (interval_us < READING_US) {
        progress_line_hide(false);
        return;
    }
    uint64_t packets = progress->traffic->packets;
    double rate = (double)(packets - meter->read_packets) * G_USEC_PER_SEC / (double)interval_us;
    meter->sending_us += rate > 0 ? interval_us : 0;
    meter->read_us = now;
    meter->read_packets = packets;
    g_autofree char *left = format_duration(seconds_left(meter, progress));
    progress_line_set("%s: %" PRIu64 " sent, %.0f/s, %" PRIu64 " hits, about %s left",
                      progress->phase, packets, rate, progress->tally->unique_successes, left);
}

#include "status_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SENT, SUCCESSES, GRACE_US = 5 * G_USEC_PER_SEC };

static const char HEADER[] =
    "real-time,time-elapsed,time-remaining,percent-complete,hit-rate,active-send-threads,"
    "sent-total,sent-last-one-sec,sent-avg-per-sec,"
    "recv-success-total,recv-success-last-one-sec,recv-success-avg-per-sec,"
    "recv-total,recv-total-last-one-sec,recv-total-avg-per-sec,"
    "pcap-drop-total,drop-last-one-sec,drop-avg-per-sec,"
    "sendto-fail-total,sendto-fail-last-one-sec,sendto-fail-avg-per-sec\n";

static void write_row(const status_monitor *monitor, const ss_progress *progress,
                      const uint64_t *totals, int64_t now) {
    double elapsed = (double)(now - monitor->started_us) / G_USEC_PER_SEC;
    double interval = (double)(now - monitor->last_us) / G_USEC_PER_SEC;
    double sent = fmax(1, (double)totals[SENT]);
    double remaining =
        progress->pairs_left * elapsed / sent + (double)progress->cooldown_left_us / G_USEC_PER_SEC;
    g_autoptr(GDateTime) clock = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(clock, "%Y-%m-%d %H:%M:%S");
    g_autoptr(GString) row = g_string_new(time);
    g_string_append_printf(row, ",%.0f,%.0f,%f,%f,%d", elapsed, remaining,
                           100 * elapsed / (elapsed + remaining),
                           100 * (double)totals[SUCCESSES] / sent, progress->cooldown_left_us == 0);
    for (int i = 0; i < STATUS_COUNTERS; i++) {
        g_string_append_printf(row, ",%" PRIu64 ",%.0f,%.0f", totals[i],
                               (double)(totals[i] - monitor->last[i]) / interval,
                               (double)totals[i] / elapsed);
    }
    g_string_append_c(row, '\n');
    ss_output_file_write(monitor->file, row->str, row->len);
}

bool status_monitor_update(status_monitor *monitor, const ss_progress *progress, GError **error) {
    int64_t now = g_get_monotonic_time();
    if (!monitor->started_us) {
        monitor->started_us = monitor->last_us = now;
        monitor->last_good_us = now + GRACE_US;
        if (monitor->file) {
            ss_output_file_write(monitor->file, HEADER, strlen(HEADER));
        }
    }
    if (now - monitor->last_us >= G_USEC_PER_SEC) {
        const ss_traffic *traffic = progress->traffic;
        uint64_t totals[STATUS_COUNTERS] = {
            traffic->packets, progress->tally->unique_successes, traffic->captured,
            traffic->capture_drops + traffic->interface_drops, traffic->send_failures};
        if (monitor->file) {
            write_row(monitor, progress, totals, now);
        }
        if (100 * (double)(totals[SUCCESSES] - monitor->last[SUCCESSES]) >=
            monitor->least_hit_rate * (double)(totals[SENT] - monitor->last[SENT])) {
            monitor->last_good_us = MAX(monitor->last_good_us, now);
        }
        monitor->last_us = now;
        memcpy(monitor->last, totals, sizeof totals);
        if (now - monitor->last_good_us >= GRACE_US) {
            return ss_fail(error, "the hit rate has been below --min-hitrate for 5 seconds");
        }
    }
    return !monitor->file || ss_output_file_flush(monitor->file, error);
}

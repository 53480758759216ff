#include "display.h"

#include <inttypes.h>
#include <math.h>

enum { REDRAW_US = 500000, TABLE_ROWS = 40 };

char *format_duration(double seconds) {
    return seconds < 120      ? g_strdup_printf("%.0f s", seconds)
           : seconds < 7200   ? g_strdup_printf("%.0f min", seconds / 60)
           : seconds < 172800 ? g_strdup_printf("%.1f h", seconds / 3600)
                              : g_strdup_printf("%.1f days", seconds / 86400);
}

void progress_line_show(progress_line *line, const ss_progress *progress) {
    int64_t now = g_get_monotonic_time();
    if (!line->started_us) {
        line->started_us = line->shown_us = now;
    }
    if (now - line->shown_us < REDRAW_US) {
        return;
    }
    uint64_t packets = progress->traffic->packets;
    double rate =
        (double)(packets - line->shown_packets) * G_USEC_PER_SEC / (double)(now - line->shown_us);
    double mean_rate = (double)packets * G_USEC_PER_SEC / (double)(now - line->started_us);
    double left = progress->pairs_left +
                  (double)(progress->tally->pairs_sent - MIN(packets, progress->tally->pairs_sent));
    int64_t listening_us =
        progress->cooldown_left_us ? progress->cooldown_left_us : line->cooldown_us;
    g_autofree char *time_left =
        format_duration(left / fmax(1, mean_rate) + (double)listening_us / G_USEC_PER_SEC);
    fprintf(stderr, "\r%s: %" PRIu64 " sent, %.0f/s, %" PRIu64 " hits, about %s left\033[K",
            progress->phase, packets, rate, progress->tally->unique_successes, time_left);
    line->shown_us = now;
    line->shown_packets = packets;
    line->visible = true;
}

void progress_line_erase(progress_line *line) {
    if (line->visible) {
        fputs("\r\033[K", stderr);
        line->visible = false;
    }
}

// Rounded down, so that a bound is never overstated.
static void print_share(FILE *out, int width, double share) {
    if (isnan(share)) {
        fprintf(out, " %*s", width, "-");
    } else {
        fprintf(out, " %*.2f%%", width - 1, floor(share * 1e4 + 1e-6) / 100);
    }
}

static void print_row(FILE *out, const char *name, const ss_recall *recall, uint64_t probes,
                      uint64_t pairs, const double *true_recall) {
    fprintf(out, "%6s %12" PRIu64, name, probes);
    print_share(out, 8, pairs ? fmax(0, 1 - (double)probes / (double)pairs) : NAN);
    fprintf(out, " %10" PRIu64, recall->found);
    print_share(out, 8, recall->recall_estimate);
    print_share(out, 9, recall->recall_lower_bound);
    if (true_recall) {
        print_share(out, 8, *true_recall);
    }
    fputc('\n', out);
}

void print_summary(FILE *out, const ss_outcome *outcome, uint64_t pairs, const uint64_t *packets,
                   const ss_pairset *responders, const ss_pairset *found) {
    const ss_space *space = found->space;
    uint64_t all_packets = 0;
    fprintf(out, "%6s %12s %8s %10s %8s %9s%s\n", "port", "probes", "saved", "found", "recall",
            "at least", responders ? "     true" : "");
    unsigned rows = 0;
    for (uint32_t i = 0; i < space->port_count; i++) {
        uint32_t port = outcome->port_order ? outcome->port_order[i] : i;
        all_packets += packets[port];
        if (space->port_count > TABLE_ROWS && (!outcome->ports[port].found || rows == TABLE_ROWS)) {
            continue;
        }
        g_autofree char *name = g_strdup_printf("%u", space->ports[port]);
        double truth =
            responders ? (double)found->counts[port] / (double)responders->counts[port] : 0;
        print_row(out, name, &outcome->ports[port], packets[port], pairs / space->port_count,
                  responders ? &truth : NULL);
        rows++;
    }
    if (space->port_count > 1 || isnan(outcome->ports[0].recall_lower_bound)) {
        double truth = responders ? (double)found->total / (double)responders->total : 0;
        print_row(out, "all", &outcome->all, all_packets, pairs, responders ? &truth : NULL);
    }
    if (rows < space->port_count) {
        fprintf(out, "%u more ports are not shown; -m records them all.\n",
                space->port_count - rows);
    }
    if (outcome->all.answers_all) {
        fprintf(
            out,
            "%" PRIu64
            " more rows come from hosts or /24s that answer for everything (field answers_all).\n",
            outcome->all.answers_all);
    }
}

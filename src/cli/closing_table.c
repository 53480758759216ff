#include "closing_table.h"

#include <inttypes.h>
#include <math.h>

enum { TABLE_ROWS = 40 };

// Rounded down, so that a bound is never overstated.
static void print_share(FILE *out, int width, double share) {
    if (isnan(share)) {
        fprintf(out, " %*s", width, "-");
    } else {
        fprintf(out, " %*.2f%%", width - 1, floor(share * 1e4 + 1e-6) / 100);
    }
}

typedef struct {
    FILE *out;
    bool has_recall, has_truth;
} table;

static void print_header(const table *self) {
    if (self->has_recall) {
        fprintf(self->out, "%6s %12s %8s %10s %8s %9s%s\n", "port", "probes", "saved", "found",
                "recall", "at least", self->has_truth ? "     true" : "");
    } else {
        fprintf(self->out, "%6s %12s %10s\n", "port", "probes", "found");
    }
}

static void print_row(const table *self, const char *name, const ss_recall *recall, uint64_t probes,
                      uint64_t pairs, double true_recall) {
    FILE *out = self->out;
    fprintf(out, "%6s %12" PRIu64, name, probes);
    if (self->has_recall) {
        print_share(out, 8, pairs ? fmax(0, 1 - (double)probes / (double)pairs) : NAN);
    }
    fprintf(out, " %10" PRIu64, recall->found);
    if (self->has_recall) {
        print_share(out, 8, recall->recall_estimate);
        print_share(out, 9, recall->recall_lower_bound);
    }
    if (self->has_recall && self->has_truth) {
        print_share(out, 8, true_recall);
    }
    fputc('\n', out);
}

static bool speaks_of_recall(const ss_outcome *outcome, uint32_t port_count, bool has_truth) {
    bool skipped = false, known = has_truth || !isnan(outcome->all.recall_estimate);
    for (uint32_t port = 0; port < port_count; port++) {
        skipped |= !outcome->ports[port].exhaustive;
        known |= !isnan(outcome->ports[port].recall_estimate) ||
                 outcome->ports[port].recall_lower_bound > 0;
    }
    return skipped && known;
}

void print_closing_table(FILE *out, const ss_outcome *outcome, uint64_t pairs,
                         const uint64_t *packets, const ss_pairset *responders,
                         const ss_pairset *found) {
    const ss_space *space = found->space;
    table self = {out, speaks_of_recall(outcome, space->port_count, responders), responders};
    // What an unfinished scan has not sent is no saving.
    pairs = outcome->ending < SS_END_SIGNAL ? pairs : 0;
    print_header(&self);
    uint64_t all_packets = 0;
    unsigned rows = 0;
    for (uint32_t i = 0; i < space->port_count; i++) {
        uint32_t port = outcome->port_order ? outcome->port_order[i] : i;
        all_packets += packets[port];
        if (space->port_count > TABLE_ROWS && (!outcome->ports[port].found || rows == TABLE_ROWS)) {
            continue;
        }
        g_autofree char *name =
            space->ports[port] ? g_strdup_printf("%u", space->ports[port]) : g_strdup("-");
        double truth =
            responders ? (double)found->counts[port] / (double)responders->counts[port] : 0;
        print_row(&self, name, &outcome->ports[port], packets[port], pairs / space->port_count,
                  truth);
        rows++;
    }
    if (space->port_count > 1 || isnan(outcome->ports[0].recall_lower_bound)) {
        double truth = responders ? (double)found->total / (double)responders->total : 0;
        print_row(&self, "all", &outcome->all, all_packets, pairs, truth);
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

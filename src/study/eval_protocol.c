// Sections 21.3.3 and 21.4.2.2: thresholds, masking and equation 21.1.
#include "evaluation.h"

#include <math.h>

static bool probes(const ss_chain *chain, const ss_chain_link *link, const ss_dataset *dataset,
                   const ss_example *example, uint64_t seen, double threshold, uint8_t *row) {
    return ss_chain_score_example(chain, link, dataset, example,
                                  chain->kind == SS_SEQUENTIAL ? seen : example->open_ports,
                                  row) >= threshold;
}

static double mean(const double *values, uint32_t count) {
    double sum = 0;
    double known = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        known += !isnan(values[i]);
    }
    return sum / known;
}

void judge(const ss_chain *chain, const ss_dataset *dataset, double tpr, verdict *result) {
    const ss_example *examples = (const ss_example *)dataset->examples->data;
    g_autofree uint64_t *seen = g_new(uint64_t, dataset->examples->len);
    g_autofree uint8_t *row = g_malloc0(ss_chain_width(chain, chain->length));
    for (guint i = 0; i < dataset->examples->len; i++) {
        seen[i] = examples[i].open_ports;
    }
    for (const ss_chain_link *link = chain->links; link < chain->links + chain->length; link++) {
        uint32_t port = dataset->space->port_indexes[link->port];
        g_autoptr(GArray) points = ss_chain_measure(
            chain, link, dataset, chain->kind == SS_SEQUENTIAL ? seen : NULL, false);
        ss_operating_point point = ss_point_for(points, tpr);
        double active = 0;
        double skipped = 0;
        for (guint i = 0; i < dataset->examples->len; i++) {
            if (examples[i].open_ports && examples[i].held_out > 0) {
                active += examples[i].held_out;
                if (!probes(chain, link, dataset, &examples[i], seen[i], point.threshold, row)) {
                    skipped += examples[i].held_out;
                    seen[i] &= ~(UINT64_C(1) << port);
                }
            }
        }
        result->thresholds[port] = point.threshold;
        result->savings[port] = points->len ? 1 - point.probe_share : NAN;
        result->active_savings[port] = points->len ? skipped / active : NAN;
    }
    result->overall = mean(result->savings, chain->length);
    result->active_overall = mean(result->active_savings, chain->length);
}

void coverage(const ss_chain *chain, const ss_dataset *dataset, const verdict *result,
              double *shares) {
    g_autofree uint8_t *row = g_malloc0(ss_chain_width(chain, chain->length));
    double wanted[SS_CHAIN_PORTS] = {0};
    double found[SS_CHAIN_PORTS] = {0};
    for (guint i = 0; i < dataset->examples->len; i++) {
        const ss_example *example = &g_array_index(dataset->examples, ss_example, i);
        uint64_t seen = 0;
        for (uint32_t rank = 0; example->wanted_ports && rank < chain->length; rank++) {
            uint32_t port = dataset->space->port_indexes[chain->links[rank].port];
            if (example->open_ports >> port & 1 &&
                probes(chain, &chain->links[rank], dataset, example, seen, result->thresholds[port],
                       row)) {
                seen |= UINT64_C(1) << port;
            }
            wanted[port] += example->wanted_ports >> port & 1 ? example->held_out : 0;
            found[port] += (example->wanted_ports & seen) >> port & 1 ? example->held_out : 0;
        }
    }
    for (uint32_t port = 0; port < chain->length; port++) {
        shares[port] = found[port] / wanted[port];
    }
}

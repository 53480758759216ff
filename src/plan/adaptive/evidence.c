#include "evidence.h"

#include "smartscan/base/sort.h"

#include <math.h>

enum {
    ALWAYS_REFINED_PORTS = 64,
    HITS_TO_REFINE = 8,
    PICKS_FOR_BYTE_COUNTS = 20000, // in a round; silent picks beyond that are sampled
};

// An earlier scan may have skipped the block, so it counts as only this many probes.
enum { HISTORY_EXPOSURE = 64 };

static void add_history(evidence *known, const ss_pairset *earlier) {
    const ss_space *space = known->space;
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; earlier->counts[port] && block < space->block_count; block++) {
            if (ss_pairset_any(earlier, block, port)) {
                ss_mask responders = ss_pairset_get(earlier, block, port);
                ss_pairset_add(known->past, block, port, responders);
                ss_pairset_add(known->past_hosts, block, 0, responders);
            }
        }
    }
}

// Counts grow with the root of a block's responders, so that one crowded /24 does not make its
// whole region look full.
static void count_history(evidence *known, uint32_t port) {
    for (uint32_t block = 0; known->past->counts[port] && block < known->space->block_count;
         block++) {
        unsigned count = ss_mask_count(ss_pairset_get(known->past, block, port));
        ledger_add(&known->ports[port].history, known->map, block, HISTORY_EXPOSURE,
                   (unsigned)(sqrt(count) + 0.6));
    }
}

static void refine_busy_ports(evidence *known) {
    uint32_t count = known->space->port_count;
    for (uint32_t port = 0; port < count && known->refined_count < MOST_REFINED_PORTS; port++) {
        if (!known->ports[port].refined &&
            (count <= ALWAYS_REFINED_PORTS || known->hits->counts[port] >= HITS_TO_REFINE)) {
            known->ports[port].refined = true;
            known->refined_count++;
        }
    }
}

// Each byte leans on its neighbours, since low addresses fill first.
static void update_byte_lift(evidence *known) {
    const byte_counts *bytes = &known->bytes;
    region_sum all = {1, 1e-3};
    for (int i = 0; i < SS_BLOCK_SIZE; i++) {
        all = (region_sum){all.tried + bytes->tried[i], all.found + bytes->found[i]};
    }
    double mean = all.found / all.tried;
    for (int i = 0; i < SS_BLOCK_SIZE; i++) {
        region_sum near = {0};
        for (int j = MAX(2, i - 8); j <= MIN(253, i + 8); j++) {
            near = (region_sum){near.tried + bytes->tried[j], near.found + bytes->found[j]};
        }
        // Routers usually take the first or last address; the very ends are seldom assigned.
        double habit = i == 1 ? 4 : i == 2 || i == 254 ? 2 : i == 0 || i == 255 ? 0.3 : 1;
        double expected = habit * (near.found + 20) / (near.tried * mean + 20);
        known->byte_lift[i] =
            (float)((bytes->found[i] + 5) / (bytes->tried[i] * mean + 5 / expected));
    }
}

evidence *evidence_new(const ss_plan_options *options) {
    const ss_space *space = options->space;
    evidence *known = g_new(evidence, 1);
    *known = (evidence){options,
                        space,
                        regions_new(space, options->geo),
                        .ports = g_new0(port_evidence, space->port_count),
                        .port_order = g_new(uint32_t, space->port_count),
                        .hits = ss_pairset_new(space),
                        .hosts = ss_pairset_new(space),
                        .past = ss_pairset_new(space),
                        .past_hosts = ss_pairset_new(space)};
    ledger_init(&known->any_port, known->map);
    for (guint i = 0; options->history && i < options->history->len; i++) {
        add_history(known, options->history->pdata[i]);
    }
    for (uint32_t port = 0; port < space->port_count; port++) {
        ledger_init(&known->ports[port].probes, known->map);
        ledger_init(&known->ports[port].discoveries, known->map);
        ledger_init(&known->ports[port].history, known->map);
        count_history(known, port);
        known->port_order[port] = port;
    }
    refine_busy_ports(known);
    update_byte_lift(known);
    return known;
}

void evidence_free(evidence *known) {
    for (uint32_t port = 0; port < known->space->port_count; port++) {
        ledger_clear(&known->ports[port].probes);
        ledger_clear(&known->ports[port].discoveries);
        ledger_clear(&known->ports[port].history);
    }
    ledger_clear(&known->any_port);
    g_queue_clear_full(&known->in_flight, (GDestroyNotify)ss_pairset_free);
    ss_pairset_free(known->hits);
    ss_pairset_free(known->hosts);
    ss_pairset_free(known->past);
    ss_pairset_free(known->past_hosts);
    regions_free(known->map);
    g_free(known->ports);
    g_free(known->port_order);
    g_free(known);
}

ss_mask evidence_in_flight(const evidence *known, uint32_t block, uint32_t port) {
    ss_mask mask = SS_MASK_EMPTY;
    for (const GList *link = known->in_flight.head; link; link = link->next) {
        mask = ss_mask_or(mask, ss_pairset_get(link->data, block, port));
    }
    return mask;
}

ss_mask evidence_answered(const evidence *known, uint32_t block, uint32_t port) {
    return ss_mask_minus(ss_pairset_get(known->options->reached, block, port),
                         evidence_in_flight(known, block, port));
}

void evidence_start_round(evidence *known, ss_pairset *picks) {
    g_queue_push_tail(&known->in_flight, picks);
}

static void count_bytes(float *counts, ss_mask mask, float weight) {
    SS_MASK_FOR_EACH(bit, mask) {
        counts[bit] += weight;
    }
}

static void count_cold_pick(evidence *known, const ss_pick *pick, ss_mask hits, unsigned weight) {
    unsigned tried = ss_mask_count(pick->mask);
    unsigned found = ss_mask_count(hits);
    ledger_add(&known->ports[pick->port].discoveries, known->map, pick->block, tried, found > 0);
    if (!ss_pairset_any(known->hosts, pick->block, 0)) {
        ledger_add(&known->any_port, known->map, pick->block, tried,
                   found && !known->any_port.found[pick->block]);
        if (weight) {
            count_bytes(known->bytes.tried, pick->mask, (float)weight);
        }
        count_bytes(known->bytes.found, hits, 1.0F / (float)MAX(1, found));
    }
}

// Cold picks are counted first, while their cells still look as they did when they were picked.
void evidence_observe(evidence *known, const ss_round *round, const ss_mask *hits) {
    guint stride = round->picks->len / PICKS_FOR_BYTE_COUNTS + 1;
    for (guint i = 0; i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        port_evidence *own = &known->ports[pick->port];
        if (!evidence_is_warm(known, pick->block, pick->port)) {
            count_cold_pick(known, pick, hits[i], i % stride ? 0 : stride);
        }
        if (ss_mask_any(hits[i]) && own->discoveries.found[pick->block]) {
            own->follow_ups += ss_mask_count(hits[i]) - !own->probes.found[pick->block];
        }
        if (ss_pairset_any(known->hosts, pick->block, 0)) {
            ss_mask hosts = ss_pairset_get(known->hosts, pick->block, 0);
            own->on_hosts.tried += ss_mask_count(ss_mask_and(pick->mask, hosts));
            own->on_hosts.found += ss_mask_count(ss_mask_and(hits[i], hosts));
        }
    }
    for (guint i = 0; i < round->picks->len; i++) {
        const ss_pick *pick = ss_round_pick(round, i);
        ledger_add(&known->ports[pick->port].probes, known->map, pick->block,
                   ss_mask_count(pick->mask), ss_mask_count(hits[i]));
        if (ss_mask_any(hits[i])) {
            ss_pairset_add(known->hits, pick->block, pick->port, hits[i]);
            ss_pairset_add(known->hosts, pick->block, 0, hits[i]);
        }
    }
    ss_pairset_free(g_queue_pop_head(&known->in_flight));
    refine_busy_ports(known);
    update_byte_lift(known);
}

// A port's weight is the sum, over all ports, of the share of their responders that it has too.
void evidence_order_ports(evidence *known) {
    const ss_space *space = known->space;
    const ss_pairset *hits = known->hits;
    g_autofree double *weights = g_new0(double, space->port_count);
    for (uint32_t block = 0; space->port_count > 1 && block < space->block_count; block++) {
        if (!ss_pairset_any(known->hosts, block, 0)) {
            continue;
        }
        double worth[SS_BLOCK_SIZE] = {0};
        for (int pass = 0; pass < 2; pass++) {
            for (uint32_t port = 0; port < space->port_count; port++) {
                ss_mask responders = ss_pairset_get(hits, block, port);
                SS_MASK_FOR_EACH(bit, responders) {
                    worth[bit] += pass ? 0 : 1 / ((double)hits->counts[port] + HITS_TO_REFINE);
                    weights[port] += pass ? worth[bit] : 0;
                }
            }
        }
    }
    ss_sort_by_falling_weight(known->port_order, space->port_count, weights);
}

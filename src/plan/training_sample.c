#include "training_sample.h"

#include <math.h>

// The paper trains on 17.5 million addresses, 0.6% of the routed Internet. A smaller space needs
// a larger share.
static const double FIRST_SHARE = 0.01;
static const double LARGEST_SHARE = 0.07;
static const double MOST_ADDRESSES = 17.5e6;
static const double LEAST_ADDRESSES = 512;
static const double ENOUGH_RESPONDERS = 4000;
static const double PART_OF_BUDGET = 0.2;
static const double HELD_OUT_SHARE = 0.2;
enum { PICKS_PER_ROUND = 1 << 19, SUSPICIOUS_HITS = 2 };

static double largest_share(const ss_plan_options *options) {
    const ss_space *space = options->space;
    double share = fmax(fmin(LARGEST_SHARE, MOST_ADDRESSES / (double)space->address_count),
                        fmin(1, LEAST_ADDRESSES / (double)space->address_count));
    return options->budget
               ? fmin(share, PART_OF_BUDGET * (double)options->budget / (double)space->pair_count)
               : share;
}

training_sample training_sample_make(const ss_plan_options *options, const ss_pairset *hits) {
    const ss_space *space = options->space;
    return (training_sample){
        .options = options,
        .hits = hits,
        .key = ss_derive_key(options->seed, "training sample"),
        .share = fmin(largest_share(options),
                      fmax(FIRST_SHARE, LEAST_ADDRESSES / (double)space->address_count)),
        .parts = (uint32_t)((uint64_t)space->block_count * space->port_count / PICKS_PER_ROUND + 1),
    };
}

void training_sample_plan(training_sample *sample, ss_round *round) {
    const ss_space *space = sample->options->space;
    for (; !round->pair_count && sample->next_part < sample->parts; sample->next_part++) {
        for (uint32_t block = sample->next_part; block < space->block_count;
             block += sample->parts) {
            ss_mask addresses = ss_sample_block(sample->key, space->prefixes[block], sample->share);
            for (uint32_t port = 0; port < space->port_count; port++) {
                ss_round_add(
                    round, block, port,
                    ss_mask_and(addresses, ss_pairset_rest(sample->options->reached, block, port)));
            }
        }
    }
}

bool training_sample_grow(training_sample *sample) {
    uint64_t fewest = UINT64_MAX;
    for (uint32_t port = 0; port < sample->options->space->port_count; port++) {
        fewest = MIN(fewest, sample->hits->counts[port]);
    }
    double share = fmin(sample->share * ENOUGH_RESPONDERS / ((double)fewest + 1),
                        largest_share(sample->options));
    if (share < 1.5 * sample->share) {
        return false;
    }
    sample->share = share;
    sample->next_part = 0;
    return true;
}

void training_sample_plan_checks(const training_sample *sample, ss_round *round) {
    const ss_space *space = sample->options->space;
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            if (!ss_pairset_any(sample->hits, block, port)) {
                continue;
            }
            ss_mask hits = ss_pairset_get(sample->hits, block, port);
            ss_mask rest = ss_pairset_rest(sample->options->reached, block, port);
            unsigned count = ss_mask_count(hits);
            if (count >= SUSPICIOUS_HITS && ss_mask_answers_all(ss_mask_or(hits, rest))) {
                // A few more probes first: most such blocks soon show a silent address.
                unsigned step = MAX(16, 4 * count);
                ss_round_add(round, block, port,
                             step < ss_mask_count(rest)
                                 ? ss_mask_and(rest, ss_mask_below(ss_mask_select(&rest, step)))
                                 : rest);
            }
        }
    }
}

ss_dataset *training_sample_dataset(const training_sample *sample) {
    ss_sampling sampling = {.geo = sample->options->geo,
                            .open = sample->hits,
                            .key = sample->key,
                            .active_share = sample->share,
                            .inactive_share = sample->share,
                            .held_out_share = HELD_OUT_SHARE};
    return ss_dataset_new(&sampling, NULL);
}

#include "smartscan/certify/certifier.h"

#include "smartscan/certify/bounds.h"
#include "smartscan/certify/middleboxes.h"

#include <math.h>

// The opening sample is no larger than a final one is likely to be.
static const double OPENING_SHARE = 0.01;
static const double OPENING_PAIRS = 4e6;
static const double OPENING_PART_OF_BUDGET = 0.1;
// Beyond this, so little can be saved that a port is better probed in full.
static const double LARGEST_SHARE = 0.6;
enum { PICKS_PER_ROUND = 1 << 19 };

typedef struct {
    double share;        // 0 until the opening sample is drawn
    double wanted_share; // what the next draw brings it to
    bool sized, certifiable;
    uint32_t final_draw; // the draw that brought the final share, from 1
    uint64_t found;
    uint64_t unreached;
    uint64_t discounted; // of `found`: possible middleboxes, as of the last count
    double hoped[2];     // responders expected from this round and the one before
} control_group;

struct ss_certifier {
    ss_certify_options options;
    const ss_space *space;
    const ss_pairset *reached, *found;
    control_group *groups;
    uint32_t group_count;
    double opening_share;
    uint32_t draws, answered_draws;
    uint32_t parts, next_part; // of the draw under way
    bool draw_wanted;
    double sampled_hits, expected_sampled_hits;
    ss_middleboxes *middleboxes; // once closed
};

static double group_pairs(const ss_certifier *certifier) {
    return (double)certifier->space->pair_count / certifier->group_count;
}

ss_certifier *ss_certifier_new(const ss_certify_options *options, const ss_pairset *reached,
                               const ss_pairset *found) {
    ss_certifier *certifier = g_new(ss_certifier, 1);
    const ss_space *space = found->space;
    *certifier = (ss_certifier){*options,
                                space,
                                reached,
                                found,
                                .draw_wanted = true,
                                .group_count = options->pooled ? 1 : space->port_count};
    certifier->groups = g_new0(control_group, certifier->group_count);
    double share = fmin(OPENING_SHARE, OPENING_PAIRS / group_pairs(certifier));
    if (options->budget) {
        share = fmin(share,
                     OPENING_PART_OF_BUDGET * (double)options->budget / (double)space->pair_count);
    }
    certifier->opening_share = share;
    for (uint32_t i = 0; i < certifier->group_count; i++) {
        certifier->groups[i].wanted_share = share;
    }
    return certifier;
}

void ss_certifier_free(ss_certifier *certifier) {
    g_clear_pointer(&certifier->middleboxes, ss_middleboxes_free);
    g_free(certifier->groups);
    g_free(certifier);
}

uint32_t ss_certifier_groups(const ss_certifier *certifier) {
    return certifier->group_count;
}

uint32_t ss_certifier_group_of(const ss_certifier *certifier, uint32_t port) {
    return certifier->options.pooled ? 0 : port;
}

static control_group *group_of(const ss_certifier *certifier, uint32_t port) {
    return &certifier->groups[ss_certifier_group_of(certifier, port)];
}

static ss_mask sample_of(const ss_certifier *certifier, uint32_t block, uint32_t port,
                         double share) {
    const ss_space *space = certifier->space;
    return ss_sample_block(ss_hash(certifier->options.key, space->ports[port]),
                           space->prefixes[block], share);
}

ss_mask ss_certifier_sample(const ss_certifier *certifier, uint32_t block, uint32_t port) {
    return sample_of(certifier, block, port, group_of(certifier, port)->share);
}

double ss_certifier_final_share(const ss_certifier *certifier, uint32_t group) {
    const control_group *sized = &certifier->groups[group];
    const double *earlier = certifier->options.earlier_shares;
    return sized->sized ? (sized->certifiable ? sized->wanted_share : 1)
           : earlier    ? earlier[group]
                        : 0;
}

bool ss_certifier_is_sized(const ss_certifier *certifier, uint32_t group) {
    return certifier->groups[group].sized;
}

// Each part takes blocks from all over the space, so that no network gets its share at once.
static ss_round *draw_part(const ss_certifier *certifier, uint32_t part) {
    const ss_space *space = certifier->space;
    ss_round *round = ss_round_new();
    round->patient = true;
    for (uint32_t port = 0; port < space->port_count; port++) {
        const control_group *group = group_of(certifier, port);
        for (uint32_t block = (part + port) % certifier->parts;
             group->wanted_share > group->share && block < space->block_count;
             block += certifier->parts) {
            ss_mask rest = ss_pairset_rest(certifier->reached, block, port);
            if (ss_mask_any(rest)) {
                rest = ss_mask_and(rest, sample_of(certifier, block, port, group->wanted_share));
            }
            if (ss_mask_any(rest)) {
                ss_round_add(round, block, port,
                             ss_mask_minus(rest, sample_of(certifier, block, port, group->share)));
            }
        }
    }
    return round;
}

ss_round *ss_certifier_draw(ss_certifier *certifier) {
    if (!certifier->draw_wanted) {
        return NULL;
    }
    if (!certifier->next_part) {
        uint64_t cells = (uint64_t)certifier->space->block_count * certifier->space->port_count;
        certifier->parts = (uint32_t)(cells / PICKS_PER_ROUND + 1);
    }
    ss_round *round = draw_part(certifier, certifier->next_part++);
    if (certifier->next_part == certifier->parts) {
        certifier->next_part = 0;
        certifier->draw_wanted = false;
        certifier->draws++;
        for (uint32_t i = 0; i < certifier->group_count; i++) {
            control_group *group = &certifier->groups[i];
            group->final_draw =
                group->wanted_share > group->share ? certifier->draws : group->final_draw;
            group->share = group->wanted_share;
        }
    }
    return round;
}

uint32_t ss_certifier_draws(const ss_certifier *certifier) {
    return certifier->draws;
}

void ss_certifier_answered(ss_certifier *certifier, uint32_t draws) {
    certifier->answered_draws = draws;
}

static double share_after(const ss_certifier *certifier, const control_group *group,
                          uint32_t draws) {
    return !draws ? 0 : draws >= group->final_draw ? group->share : certifier->opening_share;
}

// Only the sample is probed before the planner reaches it, so what is found and not reached is
// the sample's.
void ss_certifier_note_found(ss_certifier *certifier, uint32_t block, uint32_t port, unsigned bit) {
    control_group *group = group_of(certifier, port);
    ss_mask reached = ss_pairset_get(certifier->reached, block, port);
    group->found++;
    group->unreached += !ss_mask_has(&reached, bit);
}

bool ss_certifier_note_reached(ss_certifier *certifier, const ss_pick *pick) {
    if (!ss_pairset_any(certifier->found, pick->block, pick->port)) {
        return false;
    }
    control_group *group = group_of(certifier, pick->port);
    unsigned count = ss_mask_count(
        ss_mask_and(pick->mask, ss_pairset_get(certifier->found, pick->block, pick->port)));
    group->unreached -= count;
    group->hoped[0] += count * (1 - group->share) / group->share;
    return count > 0;
}

void ss_certifier_note_lesson(ss_certifier *certifier, const ss_pick *pick, ss_mask hits,
                              uint32_t draws) {
    double share = share_after(certifier, group_of(certifier, pick->port), draws);
    certifier->expected_sampled_hits += share * ss_mask_count(hits);
    certifier->sampled_hits +=
        ss_mask_count(ss_mask_and(hits, sample_of(certifier, pick->block, pick->port, share)));
}

bool ss_certifier_sees_loss(const ss_certifier *certifier) {
    // On the square-root scale a count's deviation is at most a half: this is five of them.
    return sqrt(certifier->sampled_hits) > sqrt(certifier->expected_sampled_hits) + 2.5;
}

// The responders of a block that count towards a promise: not those of middleboxes, nor those of
// a /24 in which no probe has yet gone unanswered.
static ss_mask sure_responders(const ss_certifier *certifier, const ss_middleboxes *middleboxes,
                               uint32_t block, uint32_t port) {
    ss_mask found = ss_pairset_get(certifier->found, block, port);
    ss_mask unpicked = ss_pairset_rest(certifier->reached, block, port);
    if (ss_mask_answers_all(ss_mask_or(found, unpicked))) {
        ss_mask unprobed = ss_mask_minus(unpicked, ss_certifier_sample(certifier, block, port));
        if (ss_mask_answers_all(ss_mask_or(found, unprobed))) {
            return SS_MASK_EMPTY;
        }
    }
    return ss_mask_minus(found, ss_middleboxes_in(middleboxes, block, port));
}

static uint64_t count_sure(const ss_certifier *certifier, uint32_t group, bool sample_only) {
    // Finding them walks every port, which is too slow to repeat for each port's final figures.
    g_autoptr(ss_middleboxes) current =
        certifier->middleboxes ? NULL : ss_middleboxes_find(certifier->found, certifier->reached);
    const ss_middleboxes *middleboxes = current ? current : certifier->middleboxes;
    const ss_space *space = certifier->space;
    uint64_t count = 0;
    for (uint32_t port = group; port < (certifier->options.pooled ? space->port_count : group + 1);
         port++) {
        for (uint32_t block = 0; certifier->found->counts[port] && block < space->block_count;
             block++) {
            if (ss_pairset_any(certifier->found, block, port)) {
                ss_mask sure = sure_responders(certifier, middleboxes, block, port);
                count += ss_mask_count(
                    sample_only ? ss_mask_and(sure, ss_certifier_sample(certifier, block, port))
                                : sure);
            }
        }
    }
    return count;
}

void ss_certifier_size(ss_certifier *certifier, uint32_t group, const ss_forecast *forecast,
                       double spare_pairs) {
    control_group *sizing = &certifier->groups[group];
    // A stale model can miss most responders, and would then ask for far too large a sample.
    double opening_hits = (double)count_sure(certifier, group, true);
    double at_least = (opening_hits - 3 * sqrt(opening_hits)) / sizing->share;
    ss_forecast checked = *forecast;
    checked.responders = fmax(checked.responders, at_least);
    checked.responders_at_least =
        fmax(checked.responders_at_least, at_least * certifier->options.tpr);

    double pairs = group_pairs(certifier);
    double share = ss_best_share(&checked, pairs, certifier->options.tpr, sizing->share,
                                 fmin(LARGEST_SHARE, sizing->share + spare_pairs / pairs));
    double earlier = ss_certifier_final_share(certifier, group);
    if (earlier > 0) {
        share = earlier < 1 ? earlier : 0;
    }
    sizing->sized = true;
    sizing->certifiable = share > 0;
    if (share > sizing->share) {
        sizing->wanted_share = share;
        certifier->draw_wanted = true;
    }
}

void ss_certifier_note_round(ss_certifier *certifier) {
    for (uint32_t i = 0; i < certifier->group_count; i++) {
        control_group *group = &certifier->groups[i];
        group->hoped[1] = group->hoped[0];
        group->hoped[0] = 0;
        // Doubtful blocks may clear, so an old count must not put off the next test for long.
        group->discounted -= (group->discounted + 3) / 4;
    }
}

static bool passes(const ss_certifier *certifier, const control_group *group, double extra_found) {
    return group->certifiable && !certifier->draw_wanted &&
           ss_may_stop((double)(group->found - group->discounted) + extra_found, group->unreached,
                       group->share, certifier->options.tpr);
}

bool ss_certifier_worth_testing(const ss_certifier *certifier, uint32_t group) {
    const control_group *tested = &certifier->groups[group];
    return passes(certifier, tested, tested->hoped[0] + tested->hoped[1]);
}

bool ss_certifier_test(ss_certifier *certifier, uint32_t group) {
    control_group *tested = &certifier->groups[group];
    tested->hoped[0] = tested->hoped[1] = 0;
    if (!passes(certifier, tested, (double)tested->discounted)) {
        return false;
    }
    tested->discounted = tested->found - count_sure(certifier, group, false);
    return passes(certifier, tested, 0);
}

void ss_certifier_close(ss_certifier *certifier) {
    for (uint32_t i = 0; i < certifier->group_count; i++) {
        control_group *group = &certifier->groups[i];
        group->share = share_after(certifier, group, certifier->answered_draws);
    }
    certifier->middleboxes = ss_middleboxes_find(certifier->found, certifier->reached);
}

static void count_port(const ss_certifier *certifier, uint32_t port, ss_recall *recall) {
    const ss_pairset *found = certifier->found;
    for (uint32_t block = 0; found->counts[port] && block < certifier->space->block_count;
         block++) {
        if (!ss_pairset_any(found, block, port)) {
            continue;
        }
        ss_mask responders = ss_pairset_get(found, block, port);
        unsigned middleboxes =
            ss_mask_count(ss_middleboxes_in(certifier->middleboxes, block, port));
        recall->answers_all += middleboxes;
        recall->found += ss_mask_count(responders) - middleboxes;
        ss_mask unreached =
            ss_mask_and(responders, ss_pairset_rest(certifier->reached, block, port));
        if (ss_mask_any(unreached)) {
            recall->unreached +=
                ss_mask_count(ss_mask_and(unreached, ss_certifier_sample(certifier, block, port)));
        }
    }
    recall->exhaustive &= certifier->reached->counts[port] == certifier->space->address_count;
}

static void estimate(const ss_certifier *certifier, uint32_t group, ss_recall *recall) {
    double found = (double)recall->found;
    double share = recall->control_fraction;
    if (recall->exhaustive) {
        recall->responders_estimate = found;
        recall->recall_estimate = recall->recall_lower_bound = 1;
    } else if (share > 0) {
        double sure = (double)count_sure(certifier, group, false);
        recall->responders_estimate = found + (double)recall->unreached * (1 - share) / share;
        recall->recall_estimate = found / recall->responders_estimate;
        recall->recall_lower_bound =
            sure / (sure + (double)ss_missing_bound(recall->unreached, share));
    } else {
        recall->recall_lower_bound = 0;
    }
}

ss_recall ss_certifier_recall(const ss_certifier *certifier, uint32_t port) {
    bool all = port == SS_NONE;
    uint32_t first = all ? 0 : port;
    ss_recall recall = {.control_fraction = group_of(certifier, first)->share,
                        .exhaustive = true,
                        .responders_estimate = NAN,
                        .recall_estimate = NAN,
                        .recall_lower_bound = NAN};
    for (uint32_t i = first; i < (all ? certifier->space->port_count : port + 1); i++) {
        count_port(certifier, i, &recall);
    }
    if (all == certifier->options.pooled) {
        estimate(certifier, ss_certifier_group_of(certifier, first), &recall);
    }
    return recall;
}

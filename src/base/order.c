// The order in which a round's probes go out.
#include "smartscan/base/round.h"

enum { PREFETCH_PICKS = 64 };

struct ss_order {
    const ss_round *round;
    const ss_space *space;
    ss_permutation permutation;
    uint64_t position;
    uint64_t *offsets; // by pick, and one more: the pairs before it
    uint32_t *guide;   // by rank >> guide_shift: the pick where the search for that rank starts
    unsigned guide_shift;
};

ss_order *ss_order_new(const ss_round *round, const ss_space *space) {
    ss_order *order = g_new0(ss_order, 1);
    order->round = round;
    order->space = space;
    guint picks = round->picks->len;
    if (round->shuffled || !picks) {
        return order;
    }
    order->permutation = ss_permutation_make(round->pair_count, round->order_key);
    order->guide_shift = g_bit_storage(round->pair_count / picks);
    order->offsets = g_new0(uint64_t, (size_t)picks + 1);
    order->guide = g_new(uint32_t, (round->pair_count >> order->guide_shift) + 1);
    uint64_t slot = 0;
    for (guint i = 0; i < picks; i++) {
        order->offsets[i + 1] = order->offsets[i] + ss_mask_count(ss_round_pick(round, i)->mask);
        for (; slot << order->guide_shift < order->offsets[i + 1]; slot++) {
            order->guide[slot] = i;
        }
    }
    return order;
}

void ss_order_free(ss_order *order) {
    g_free(order->offsets);
    g_free(order->guide);
    g_free(order);
}

static ss_probe probe_of(const ss_space *space, const ss_pick *pick, unsigned bit) {
    return (ss_probe){space->prefixes[pick->block] << 8 | bit, space->ports[pick->port]};
}

// Without branches, since the word that holds the member cannot be predicted.
static unsigned only_member(const ss_mask *mask) {
    const uint64_t *words = mask->words;
    unsigned word = (words[1] != 0) + 2U * (words[2] != 0) + 3U * (words[3] != 0);
    return word * 64 + (unsigned)__builtin_ctzll(words[0] | words[1] | words[2] | words[3]);
}

static ss_probe listed_probe(const ss_order *order, uint64_t position) {
    // The picks were written on another core, and a batch is too short for the hardware to notice.
    __builtin_prefetch(
        ss_round_pick(order->round, MIN(position + PREFETCH_PICKS, order->round->picks->len - 1)));
    const ss_pick *pick = ss_round_pick(order->round, position);
    return probe_of(order->space, pick, only_member(&pick->mask));
}

static ss_probe permuted_probe(const ss_order *order, uint64_t position) {
    uint64_t rank = ss_permutation_at(&order->permutation, position);
    size_t index = order->guide[rank >> order->guide_shift];
    while (order->offsets[index + 1] <= rank) {
        index++;
    }
    const ss_pick *pick = ss_round_pick(order->round, index);
    return probe_of(order->space, pick,
                    ss_mask_select(&pick->mask, (unsigned)(rank - order->offsets[index])));
}

size_t ss_order_next(ss_order *order, ss_probe *probes, size_t limit) {
    size_t count = MIN(limit, order->round->pair_count - order->position);
    for (size_t i = 0; i < count; i++) {
        uint64_t position = order->position++;
        probes[i] = order->guide ? permuted_probe(order, position) : listed_probe(order, position);
    }
    return count;
}

#include "smartscan/base/round.h"

ss_round *ss_round_new(void) {
    ss_round *round = g_new0(ss_round, 1);
    round->picks = g_array_new(FALSE, FALSE, sizeof(ss_pick));
    return round;
}

void ss_round_free(ss_round *round) {
    g_array_unref(round->picks);
    g_free(round);
}

void ss_round_add(ss_round *round, uint32_t block, uint32_t port, ss_mask mask) {
    if (ss_mask_any(mask)) {
        ss_pick pick = {block, port, mask};
        g_array_append_val(round->picks, pick);
        round->pair_count += ss_mask_count(mask);
    }
}

#include "watchdog.h"

enum { TRIES = 3 };

static bool same_pair(const ss_pick *a, const ss_pick *b) {
    return a->block == b->block && a->port == b->port && ss_mask_any(ss_mask_and(a->mask, b->mask));
}

void watchdog_keep_witness(watchdog *dog, const ss_pick *pair) {
    for (unsigned i = 0; dog->witness_count == WITNESSES && i < WITNESSES; i++) {
        if (dog->witnesses[i].block == pair->block) {
            return;
        }
    }
    if (!dog->asked[dog->next_witness]) {
        dog->witnesses[dog->next_witness] = *pair;
    }
    dog->next_witness = (dog->next_witness + 1) % WITNESSES;
    dog->witness_count = MIN(WITNESSES, dog->witness_count + 1);
}

bool watchdog_note_success(watchdog *dog, const ss_pick *pair, bool repeat, uint64_t packets) {
    dog->packets_at_success = packets;
    dog->tries = 0;
    if (!repeat) {
        dog->successes++;
        return false;
    }
    for (unsigned i = 0; i < dog->witness_count; i++) {
        if (dog->asked[i] && same_pair(&dog->witnesses[i], pair)) {
            dog->asked[i] = false;
            return true;
        }
    }
    return false;
}

bool watchdog_is_uneasy(const watchdog *dog, uint64_t packets, double doubt) {
    double overdue = (double)(packets - MIN(packets, dog->packets_at_success)) *
                     (double)dog->successes / (double)MAX(1, dog->packets_at_success);
    return dog->witness_count && overdue > doubt;
}

ss_round *watchdog_next_try(watchdog *dog) {
    if (dog->tries == TRIES) {
        return NULL;
    }
    ss_round *round = ss_round_new();
    round->shuffled = round->is_check = true;
    round->patient = ++dog->tries == TRIES;
    for (unsigned i = 0; i < dog->witness_count; i++) {
        dog->asked[i] = true;
        ss_round_add(round, dog->witnesses[i].block, dog->witnesses[i].port,
                     dog->witnesses[i].mask);
    }
    return round;
}
